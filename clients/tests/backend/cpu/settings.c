/* TREEFFT_THREADS and TREEFFT_CPU_DEVICES. A process reads them once, so each case runs in a child process. */
#include "library/backend/cpu/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "shared/support/error.h"

static const char threads_variable[] = "TREEFFT_THREADS", devices_variable[] = "TREEFFT_CPU_DEVICES";
/* A child's exit status is the value that it read, or one of these. */
enum { REJECTED = 200, UNEXPECTED_ERROR };

static int read_setting(const char *variable, const char *text) {
  const struct device *device = nullptr;
  const treefft_status status = cpu_device(nullptr, false, &device);
  if (status == TREEFFT_SUCCESS)
    return variable == threads_variable ? cpu_get_settings()->max_thread_count % REJECTED : device->count;
  const bool names_cause = strstr(error_get_message(), variable) && strstr(error_get_message(), text);
  return status == TREEFFT_INVALID_ARGUMENT && names_cause ? REJECTED : UNEXPECTED_ERROR;
}

static int read_setting_in_child(const char *variable, const char *text) {
  const pid_t child = fork();
  if (child == 0) {
    unsetenv(threads_variable);
    unsetenv(devices_variable);
    setenv(variable, text, 1);
    _exit(read_setting(variable, text));
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFEXITED(status));
  return WEXITSTATUS(status);
}

static void test_settings_accept_valid_values(void **) {
  assert_int_equal(read_setting_in_child(threads_variable, "7"), 7);
  assert_int_equal(read_setting_in_child(threads_variable, "0"), read_setting_in_child(threads_variable, ""));
  assert_in_range(read_setting_in_child(threads_variable, ""), 0, REJECTED - 1);
  assert_int_equal(read_setting_in_child(devices_variable, "16"), 16);
  assert_int_equal(read_setting_in_child(devices_variable, ""), 1);
}

static void test_settings_reject_invalid_values(void **) {
  static const char *const texts[] = {"four", "1O", "2.5", "4,2", "0x4", "-1", " ", "99999999999999999999"};
  for (int i = 0; i < COUNT(texts); i++) {
    assert_int_equal(read_setting_in_child(threads_variable, texts[i]), REJECTED);
    assert_int_equal(read_setting_in_child(devices_variable, texts[i]), REJECTED);
  }
  assert_int_equal(read_setting_in_child(devices_variable, "0"), REJECTED);
  assert_int_equal(read_setting_in_child(devices_variable, "17"), REJECTED);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_settings_accept_valid_values),
                                     cmocka_unit_test(test_settings_reject_invalid_values)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
