/* A test harness that builds a small kernel and runs it on the CPU back end. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "clients/common/random.h"
#include "generator/ir/builder.h"
#include "library/backend/device.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

struct test_kernel {
  void (*build)(struct ir *ir, void *context);
  void *context;
  const char *profile; /* null means sm_90, which has clusters and 1024 threads */
  int32_t threads, local_bytes;
  int32_t cluster; /* zero means 1, as it does for the workgroup count */
  int64_t workgroup_count;
  union ir_argument arguments[IR_MAX_ARGUMENTS];
  struct byte_range bounds[IR_MAX_ARGUMENTS];
};

/* Mode 0 is the checked mode. The others are the instruction sets that this processor supports, fastest first. */
enum { MODE_CHECKED, MODE_FASTEST };
int count_execution_modes(void);

const struct device *get_test_device(const struct test_kernel *test_kernel, int mode);
void bind_buffer(struct test_kernel *test_kernel, int slot, void *memory, size_t bytes);
struct module *load_test_kernel(const struct test_kernel *test_kernel, int mode);
treefft_status launch_test_kernel(const struct test_kernel *test_kernel, int mode, const struct module *module);
/* Loads, launches and unloads. */
treefft_status run_test_kernel(const struct test_kernel *test_kernel, int mode);
void assert_kernel_succeeds(const struct test_kernel *test_kernel, int mode);
/* Asserts that the last error message contains `text`. */
void assert_error_contains(const char *text);

/* Returns the thread's index in the whole launch. */
ir_value emit_global_thread_index(struct ir *ir);
/* These access one scalar of pointer argument `slot`, or of local memory if `slot` is LOCAL. */
enum { LOCAL = -1 };
struct ir_access make_scalar_access(struct ir *ir, int slot, enum ir_storage storage, ir_value index);
ir_value emit_scalar_load(struct ir *ir, int slot, enum ir_storage storage, ir_value index);
void emit_scalar_store(struct ir *ir, int slot, enum ir_storage storage, ir_value index, ir_value value);
