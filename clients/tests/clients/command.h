/* Runs the clients through the shell in a temporary directory, and checks their output. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Group setup and teardown for cmocka. The setup puts the clients on the PATH. */
int enter_temporary_directory(void **state);
int remove_temporary_directory(void **state);

void write_file(const char *name, const char *text);

/* Asserts the exit status. Returns stdout and stderr together, in a buffer that the next call overwrites. */
[[gnu::format(printf, 2, 3)]] const char *run_command(int status, const char *format, ...);

/* Asserts that a line of the text matches the extended regular expression. */
void assert_matches(const char *text, const char *pattern);
/* Returns the number that follows `prefix`, or NaN if the text does not contain it. */
double parse_number_after(const char *text, const char *prefix);
