/* Runs the clients through the shell. */
#include "clients/tests/clients/command.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char directory[] = "/tmp/treefft-clients-XXXXXX";

int enter_temporary_directory(void **) {
  char *path = nullptr;
  if (!mkdtemp(directory) || chdir(directory) || asprintf(&path, "%s:%s", CLIENT_DIRECTORY, getenv("PATH")) < 0)
    return -1;
  const int result = setenv("PATH", path, 1);
  free(path);
  return result;
}

int remove_temporary_directory(void **) {
  run_command(0, "rm -r %s", directory);
  return chdir("/");
}

void write_file(const char *name, const char *text) {
  FILE *file = fopen(name, "w");
  const bool written = file && fputs(text, file) >= 0;
  assert_true(file && fclose(file) == 0 && written);
}

const char *run_command(int status, const char *format, ...) {
  static char output[1 << 16];
  char command[4096] = "exec 2>&1; ";
  const size_t start = sizeof "exec 2>&1; " - 1;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(command + start, sizeof command - start, format, arguments);
  va_end(arguments);
  FILE *pipe = popen(command, "r"); // NOLINT(cert-env33-c,bugprone-command-processor): only tests call this
  if (!pipe)
    abort();
  output[fread(output, 1, sizeof output - 1, pipe)] = 0;
  const int result = pclose(pipe);
  if (!WIFEXITED(result) || WEXITSTATUS(result) != status)
    fail_msg("'%s' should exit with %d, and its wait status is %#x:\n%s", command, status, result, output);
  return output;
}

void assert_matches(const char *text, const char *pattern) {
  regex_t expression;
  assert_int_equal(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
  const int result = regexec(&expression, text, 0, nullptr, 0);
  regfree(&expression);
  if (result)
    fail_msg("no line matches '%s' in:\n%s", pattern, text);
}

double parse_number_after(const char *text, const char *prefix) {
  const char *match = strstr(text, prefix);
  return match ? strtod(match + strlen(prefix), nullptr) : NAN;
}
