/* The search for the vendors' libraries, and the choice of back end. A driver is initialized once per process, so each
 * scenario runs in a child. The linker wraps glob() and dlopen(), so that the test's directory replaces the machine's
 * root directory, and its subdirectory system/ replaces the system's library path. */
#include <dlfcn.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "library/backend/device.h"
#include "library/backend/gpu/library_loader.h"
#include "shared/support/error.h"

static char root[PATH_MAX / 2];
static char last_opened[PATH_MAX]; /* the last file that dlopen() loaded */

/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker requires these names. */
typedef int glob_function(const char *, int, int (*)(const char *, int), glob_t *);
typedef void *dlopen_function(const char *, int);
glob_function __real_glob, __wrap_glob;
dlopen_function __real_dlopen, __wrap_dlopen;

int __wrap_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *matches) {
  char redirected[PATH_MAX];
  snprintf(redirected, sizeof redirected, "%s%s", pattern[0] == '/' ? "." : "", pattern);
  return __real_glob(redirected, flags, on_error, matches);
}

void *__wrap_dlopen(const char *name, int flags) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s%s", strchr(name, '/') ? "" : "system/", name);
  void *const handle = flags & RTLD_NOLOAD ? nullptr : __real_dlopen(path, flags);
  if (handle)
    memcpy(last_opened, path, sizeof path);
  return handle;
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */

static int enter_root(void **) {
  snprintf(root, sizeof root, "%s/discovery-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
  return !mkdtemp(root) || chdir(root);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

static int remove_root(void **) { return chdir("/") || nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

/* Creates a symbolic link, and its parent directories. */
static void install_file(const char *path, const char *target) {
  char directory[PATH_MAX];
  for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    snprintf(directory, sizeof directory, "%.*s", (int)(slash - path), path);
    mkdir(directory, S_IRWXU);
  }
  assert_int_equal(symlink(target, path), 0);
}

struct scenario {
  char *environment[5]; /* ending with null */
  treefft_vendor preference;
  const char *target; /* for the HIP mock's device 0 */
  /* A substring of "BACKEND CHECKED POINTERS LAST_OPENED", or of "status N: MESSAGE". */
  const char *expected;
};

static bool run_scenario(struct scenario *scenario) {
  environ = scenario->environment;
  device_prefer_vendor(scenario->preference);
  if (scenario->target) {
    void *const symbol = dlsym(dlopen(HIP_MOCK, RTLD_LAZY), "mock_set_target");
    void (*set_target)(const char *) = nullptr;
    memcpy(&set_target, &symbol, sizeof symbol);
    set_target(scenario->target);
  }
  const struct device *device = nullptr;
  const treefft_status status = device_get_current(&device);
  char actual[ERROR_MESSAGE_BYTES + PATH_MAX];
  if (status == TREEFFT_SUCCESS)
    snprintf(actual, sizeof actual, "%s %s %s %s", device->backend->name, device->checked ? "checked" : "unchecked",
             device->supports_function_pointers ? "pointers" : "no-pointers", last_opened);
  else
    snprintf(actual, sizeof actual, "status %d: %s", status, error_get_message());
  const bool matches = strstr(actual, scenario->expected) != nullptr;
  if (!matches)
    fprintf(stderr, "expected \"%s\" in \"%s\"\n", scenario->expected, actual);
  return matches;
}

static void assert_scenario_passes(struct scenario scenario) {
  const pid_t child = fork();
  if (child == 0)
    _exit(run_scenario(&scenario) ? EXIT_SUCCESS : EXIT_FAILURE);
  int wait_status = -1;
  assert_int_equal(waitpid(child, &wait_status, 0), child);
  assert_int_equal(wait_status, 0);
}

#define ASSERT_SCENARIO(...) assert_scenario_passes((struct scenario){__VA_ARGS__})

/* Each installation takes priority over those before it. */
static void test_search_follows_documented_order(void **) {
  static const char *const paths[] = {"usr/local/lib/python3.12/dist-packages/_rocm_sdk_core/lib/libamdhip64.so.7",
                                      "opt/rocm/core-7.14/lib/libamdhip64.so.7",
                                      "opt/rocm/core-10.1/lib/libamdhip64.so.7",
                                      "opt/rocm/lib/libamdhip64.so.7",
                                      "system/libamdhip64.so.5",
                                      "conda/lib/python3.11/site-packages/_rocm_sdk_core/lib/libamdhip64.so.7",
                                      "venv/lib/python3.13/site-packages/_rocm_sdk_core/lib/libamdhip64.so.7",
                                      "home/lib/libamdhip64.so.6",
                                      "path/_rocm_sdk_core/lib/libamdhip64.so.7",
                                      "path/core-10.0/lib/libamdhip64.so.7",
                                      "path/lib/libamdhip64.so.6"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    install_file(paths[i], HIP_MOCK);
    ASSERT_SCENARIO({"ROCM_PATH=path", "ROCM_HOME=home", "VIRTUAL_ENV=venv", "CONDA_PREFIX=conda"},
                    .expected = paths[i]);
  }
}

static void test_search_reports_broken_library_in_rocm_path(void **) {
  install_file("dev/kfd", "/dev/null");
  install_file("system/libamdhip64.so.5", HIP_MOCK);
  install_file("path/lib/libamdhip64.so.7", "/dev/null");
  ASSERT_SCENARIO({"ROCM_PATH=path"}, .expected = "cannot open the HIP runtime (path/lib/libamdhip64.so.7)");
}

static void test_search_skips_nvrtc_without_the_target(void **) {
  unsetenv("TREEFFT_NVRTC_LIBRARY");
  unsetenv("CUDA_HOME");
  unsetenv("CUDA_PATH");
  install_file("system/libnvrtc.so.13", NVRTC_MOCK_120);
  install_file("usr/local/cuda/lib64/libnvrtc.so.13", NVRTC_MOCK_120);
  install_file("usr/local/cuda/lib64/libnvrtc.so.12", NVRTC_MOCK_70);
  void *handle = nullptr;
  assert_int_equal(library_open(&nvrtc_library, nullptr, "sm_120", &handle), TREEFFT_SUCCESS);
  assert_string_equal(last_opened, "system/libnvrtc.so.13");
  assert_int_equal(library_open(&nvrtc_library, nullptr, "sm_70", &handle), TREEFFT_SUCCESS);
  assert_string_equal(last_opened, "./usr/local/cuda/lib64/libnvrtc.so.12");
  assert_int_equal(library_open(&nvrtc_library, nullptr, "sm_90", &handle), TREEFFT_NO_DEVICE);
  assert_non_null(strstr(error_get_message(), "cannot find NVRTC (a version that supports sm_90)"));
}

static void test_selection_uses_cpu_without_gpu(void **) {
  ASSERT_SCENARIO(.expected = "cpu unchecked");
  install_file("system/libamdhip64.so.5", HIP_MOCK);
  ASSERT_SCENARIO({"MOCK_NO_DEVICES=1"}, .expected = "cpu unchecked");
}

static void test_selection_reports_unusable_amd_gpu(void **) {
  install_file("dev/kfd", "/dev/null");
  ASSERT_SCENARIO(.expected = "status 5: an AMD GPU is present (/dev/kfd), but cannot find the HIP runtime");
  install_file("system/libamdhip64.so.5", HIP_MOCK);
  ASSERT_SCENARIO({"MOCK_NO_DEVICES=1", "HIP_VISIBLE_DEVICES=0"},
                  .expected = "status 5: an AMD GPU is present (/dev/kfd), but the HIP runtime reports no device");
  ASSERT_SCENARIO({"MOCK_NO_DEVICES=1", "HIP_VISIBLE_DEVICES=-1"}, .expected = "cpu unchecked");
  ASSERT_SCENARIO({"MOCK_NO_DEVICES=1", "TREEFFT_BACKEND=cpu"}, .expected = "cpu unchecked");
}

static void test_selection_reports_unusable_nvidia_gpu(void **) {
  install_file("dev/nvidia3", "/dev/null");
  ASSERT_SCENARIO(.expected = "NVIDIA GPU");
  ASSERT_SCENARIO({"CUDA_VISIBLE_DEVICES="}, .expected = "cpu unchecked");
}

static void test_selection_follows_vendor_preference(void **) {
#ifdef CUDA_MOCK
  install_file("dev/kfd", "/dev/null");
  install_file("system/libcuda.so.1", CUDA_MOCK);
  /* An integrated AMD GPU without ROCm must not prevent the use of an NVIDIA GPU. */
  ASSERT_SCENARIO(.preference = TREEFFT_VENDOR_AMD, .expected = "cuda unchecked no-pointers");
  install_file("system/libamdhip64.so.7", HIP_MOCK);
  ASSERT_SCENARIO(.expected = "hip unchecked");
  ASSERT_SCENARIO(.preference = TREEFFT_VENDOR_AMD, .expected = "hip unchecked");
  ASSERT_SCENARIO(.preference = TREEFFT_VENDOR_NVIDIA, .expected = "cuda unchecked");
  ASSERT_SCENARIO({"TREEFFT_BACKEND=hip"}, TREEFFT_VENDOR_NVIDIA, .expected = "hip unchecked");
  ASSERT_SCENARIO({"TREEFFT_BACKEND=hip"}, TREEFFT_VENDOR_HOST, .expected = "cpu unchecked");
  assert_int_equal(unlink("system/libcuda.so.1"), 0);
  ASSERT_SCENARIO(.preference = TREEFFT_VENDOR_NVIDIA, .expected = "hip unchecked");
#else
  skip();
#endif
}

static void test_device_refuses_function_pointers_on_gfx1250(void **) {
  install_file("system/libamdhip64.so.7", HIP_MOCK);
  ASSERT_SCENARIO(.target = "gfx1201", .expected = "hip unchecked pointers");
  ASSERT_SCENARIO(.target = "gfx1250", .expected = "hip unchecked no-pointers");
  ASSERT_SCENARIO(.target = "gfx1250-strict", .expected = "hip unchecked no-pointers");
}

static void test_checked_variable_accepts_boolean_spellings(void **) {
  static char *const settings[][2] = {{"TREEFFT_CHECKED=0", "TREEFFT_CHECKED=1"},
                                      {"TREEFFT_CHECKED=False", "TREEFFT_CHECKED=true"},
                                      {"TREEFFT_CHECKED=no", "TREEFFT_CHECKED=Yes"},
                                      {"TREEFFT_CHECKED=off", "TREEFFT_CHECKED=ON"}};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
    ASSERT_SCENARIO({settings[i][0]}, .expected = "cpu unchecked");
    ASSERT_SCENARIO({settings[i][1]}, .expected = "cpu checked");
  }
  ASSERT_SCENARIO({"TREEFFT_CHECKED="}, .expected = "cpu unchecked");
  ASSERT_SCENARIO({"TREEFFT_CHECKED=ture"}, .expected = "status 1: TREEFFT_CHECKED is \"ture\"");
}

#define DISCOVERY_TEST(test) cmocka_unit_test_setup_teardown(test, enter_root, remove_root)

int main(void) {
  const struct CMUnitTest tests[] = {
      DISCOVERY_TEST(test_search_follows_documented_order),
      DISCOVERY_TEST(test_search_reports_broken_library_in_rocm_path),
      DISCOVERY_TEST(test_search_skips_nvrtc_without_the_target),
      DISCOVERY_TEST(test_selection_uses_cpu_without_gpu),
      DISCOVERY_TEST(test_selection_reports_unusable_amd_gpu),
      DISCOVERY_TEST(test_selection_reports_unusable_nvidia_gpu),
      DISCOVERY_TEST(test_selection_follows_vendor_preference),
      DISCOVERY_TEST(test_device_refuses_function_pointers_on_gfx1250),
      DISCOVERY_TEST(test_checked_variable_accepts_boolean_spellings),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
