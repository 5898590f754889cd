/* cmocka, with the headers that it needs first, and the assertions that the interface tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static inline void check_contains(const char *text, const char *part, const char *file, int line) {
  if (text && strstr(text, part))
    return;
  print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
  _fail(file, line);
}

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* Asserts that the call returns `status`, and that `message` then contains `cause`. */
#define assert_fails(call, status, message, cause) (assert_int_equal(call, status), assert_contains(message, cause))
#define assert_refused(call, status, cause) assert_fails(call, status, treefft_last_error(), cause)
#define assert_invalid(call, cause) assert_refused(call, TREEFFT_INVALID_ARGUMENT, cause)
