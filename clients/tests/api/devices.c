/* The selection of a plan's device. The back ends are mocks, so that a GPU's refusals can be tested without one. */
#include "clients/tests/assertions.h"
#include "library/api/check.h"
#include "shared/support/error.h"

static const struct backend gpu = {.name = "cuda"}, cpu = {.name = "cpu"};
static struct device current_device, cpu_variant;

treefft_status device_get_current(const struct device **device) {
  *device = &current_device;
  return TREEFFT_SUCCESS;
}

treefft_status cpu_device(const char *profile, bool checked, const struct device **device) {
  cpu_variant = (struct device){.backend = &cpu, .profile = *profile_find(profile), .checked = checked};
  *device = &cpu_variant;
  return TREEFFT_SUCCESS;
}

static void test_check_device_refuses_unsupported_features(void **) {
  const treefft_problem plain = {0};
  const treefft_problem with_callback = {.output = {.callback = true}};
  const struct device *device = nullptr;
  current_device = (struct device){.backend = &gpu};
  assert_fails(check_device(&plain, &(treefft_options){.profile = "gfx90a"}, &device), TREEFFT_UNSUPPORTED,
               error_get_message(), "options.profile");
  assert_fails(check_device(&plain, &(treefft_options){.checked = true}, &device), TREEFFT_UNSUPPORTED,
               error_get_message(), "options.checked");
  assert_fails(check_device(&with_callback, &(treefft_options){0}, &device), TREEFFT_UNSUPPORTED, error_get_message(),
               "callback");
  current_device.supports_function_pointers = true;
  assert_int_equal(check_device(&with_callback, &(treefft_options){0}, &device), TREEFFT_SUCCESS);
  assert_ptr_equal(device, &current_device);
}

static void test_check_device_defaults_to_current_device(void **) {
  const treefft_problem problem = {0};
  const struct device *device = nullptr;
  current_device = (struct device){.backend = &cpu, .profile = *profile_find("gfx90a")};
  assert_int_equal(check_device(&problem, &(treefft_options){.checked = true}, &device), TREEFFT_SUCCESS);
  assert_string_equal(device->profile.name, "gfx90a");
  assert_true(device->checked);

  current_device.checked = true;
  assert_int_equal(check_device(&problem, &(treefft_options){.profile = "sm_90"}, &device), TREEFFT_SUCCESS);
  assert_string_equal(device->profile.name, "sm_90");
  assert_true(device->checked);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_check_device_refuses_unsupported_features),
      cmocka_unit_test(test_check_device_defaults_to_current_device),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
