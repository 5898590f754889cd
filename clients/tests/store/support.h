/* The fixture and helpers of the store's tests. Each test runs in a new, private working directory. */
#pragma once

#include <limits.h>
#include <stdlib.h>
#include <sys/types.h>

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define CACHE "cache.db"

extern char test_directory[PATH_MAX];

int enter_test_directory(void **state);
int leave_test_directory(void **state);

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_test_directory, leave_test_directory)

#define ASSERT_SUCCESS(call)                                                                                           \
  do {                                                                                                                 \
    if (call)                                                                                                          \
      fail_msg("%s", treefft_last_error());                                                                            \
  } while (0)

/* Reconfigures the store with that path, as a new process would. */
void use_cache(const char *path);

/* An `on_source` that counts in an atomic_int. */
void count_kernel(void *counter, const char *kernel_name, const char *source);

/* Plans, runs and checks a transform, and leaves nothing of it on the device. Returns the number of kernels that were
 * generated, or -1 on any failure. It asserts nothing, so children and threads may call it. */
int transform_and_count_kernels(size_t length);

struct file_contents {
  char *data; /* to be freed */
  size_t bytes;
};

struct file_contents file_read(const char *path);
void file_write(const char *path, const void *data, size_t bytes);
void assert_file_holds(const char *path, const void *data, size_t bytes);

/* Runs `work` in a child, which exits with success if `work` returns true. */
pid_t start_child(bool (*work)(int argument), int argument);
void assert_child_succeeds(pid_t child);
