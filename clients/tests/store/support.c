/* The fixture and helpers of the store's tests. */
#include "clients/tests/store/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ends a test that hangs. */
enum { TIMEOUT_SECONDS = 300 };

char test_directory[PATH_MAX];

void use_cache(const char *path) { ASSERT_SUCCESS(treefft_cache_configure(&(treefft_cache_settings){.path = path})); }

int enter_test_directory(void **) {
  static const char *const variables[] = {"TREEFFT_CACHE_PATH", "TREEFFT_SYSTEM_CACHE_PATH", "TREEFFT_CACHE_MEGABYTES",
                                          "TREEFFT_PROFILE",    "ROCFFT_RTC_CACHE_PATH",     "XDG_CACHE_HOME"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    unsetenv(variables[i]);
  char name[] = P_tmpdir "/treefft-test-XXXXXX";
  assert_non_null(mkdtemp(name));
  assert_non_null(realpath(name, test_directory));
  assert_int_equal(chdir(test_directory), 0);
  setenv("HOME", test_directory, 1);
  setenv("TMPDIR", test_directory, 1);
  setenv("TREEFFT_BACKEND", "cpu", 1);
  alarm(TIMEOUT_SECONDS);
  use_cache(CACHE);
  return 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

int leave_test_directory(void **) {
  use_cache(":memory:");
  return chdir("/") || nftw(test_directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void count_kernel(void *counter, const char *, const char *) { ++*(atomic_int *)counter; }

/* An impulse at 1 becomes the roots of unity. */
static bool has_correct_output(const treefft_plan *plan, size_t length) {
  enum { MAX_LENGTH = 512 };
  float data[MAX_LENGTH][2] = {{0}, {1}};
  void *memory = nullptr;
  bool is_correct = length <= MAX_LENGTH && !treefft_allocate(&memory, sizeof data) &&
                    !treefft_copy(memory, data, sizeof data) && !treefft_execute(plan, memory, nullptr, nullptr) &&
                    !treefft_copy(data, memory, sizeof data);
  treefft_free(memory);
  for (size_t k = 0; k < length && is_correct; k++) {
    const double angle = 2 * M_PI * (double)k / (double)length;
    is_correct = hypot(data[k][0] - cos(angle), data[k][1] + sin(angle)) < 1e-5;
  }
  return is_correct;
}

int transform_and_count_kernels(size_t length) {
  atomic_int generated = 0;
  treefft_plan *plan = nullptr;
  const bool is_correct =
      !treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {length}, .in_place = true},
                           &(treefft_options){.on_source = count_kernel, .context = &generated}) &&
      has_correct_output(plan, length);
  treefft_plan_destroy(plan);
  treefft_trim();
  return is_correct ? generated : -1;
}

struct file_contents file_read(const char *path) {
  struct stat file_info;
  assert_int_equal(stat(path, &file_info), 0);
  const struct file_contents file = {calloc((size_t)file_info.st_size + 1, 1), (size_t)file_info.st_size};
  const int descriptor = open(path, O_RDONLY);
  assert_true(descriptor >= 0 && read(descriptor, file.data, file.bytes) == (ssize_t)file.bytes);
  assert_true(descriptor >= 0 && close(descriptor) == 0);
  return file;
}

void file_write(const char *path, const void *data, size_t bytes) {
  const int descriptor = creat(path, DEFFILEMODE);
  assert_true(descriptor >= 0 && write(descriptor, data, bytes) == (ssize_t)bytes);
  assert_true(descriptor >= 0 && close(descriptor) == 0);
}

void assert_file_holds(const char *path, const void *data, size_t bytes) {
  const struct file_contents file = file_read(path);
  assert_int_equal(file.bytes, bytes);
  assert_int_equal(memcmp(file.data, data, bytes), 0);
  free(file.data);
}

pid_t start_child(bool (*work)(int argument), int argument) {
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    alarm(TIMEOUT_SECONDS);
    _exit(work(argument) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  return child;
}

void assert_child_succeeds(pid_t child) {
  int wait_status = -1;
  assert_int_equal(waitpid(child, &wait_status, 0), child);
  assert_int_equal(wait_status, 0);
}
