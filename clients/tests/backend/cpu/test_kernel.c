/* A test harness that builds a small kernel and runs it on the CPU back end. */
#include "clients/tests/backend/cpu/test_kernel.h"

#include <stdlib.h>
#include <string.h>

#include "library/backend/cpu/module.h"
#include "shared/support/error.h"

int count_execution_modes(void) {
  struct module module;
  int count = 0;
  while (module_use_instruction_set(&module, (size_t)count))
    count++;
  return MODE_FASTEST + count;
}

const struct device *get_test_device(const struct test_kernel *test_kernel, int mode) {
  const struct device *device = nullptr;
  assert_int_equal(cpu_device(test_kernel->profile ? test_kernel->profile : "sm_90", mode == MODE_CHECKED, &device),
                   TREEFFT_SUCCESS);
  return device;
}

void bind_buffer(struct test_kernel *test_kernel, int slot, void *memory, size_t bytes) {
  test_kernel->arguments[slot].pointer = memory;
  test_kernel->bounds[slot] = (struct byte_range){0, (int64_t)bytes};
}

struct build_context {
  const struct test_kernel *test_kernel;
  struct ir_kernel kernel;
};

static void build(struct arena *arena, void *context) {
  struct build_context *const build_context = context;
  const struct test_kernel *const test_kernel = build_context->test_kernel;
  struct ir *const ir = ir_begin(arena, "test", test_kernel->threads);
  ir->config.local_bytes = test_kernel->local_bytes;
  ir->config.cluster = test_kernel->cluster ? test_kernel->cluster : 1;
  test_kernel->build(ir, test_kernel->context);
  build_context->kernel = ir_finish(ir);
}

static void assert_success(treefft_status status) {
  if (status != TREEFFT_SUCCESS)
    fail_msg("status %d: %s", status, error_get_message());
}

struct module *load_test_kernel(const struct test_kernel *test_kernel, int mode) {
  const struct device *const device = get_test_device(test_kernel, mode);
  struct arena arena = {0};
  struct build_context build_context = {.test_kernel = test_kernel};
  struct binary binary = {0};
  struct module *module = nullptr;
  assert_success(arena_run(&arena, build, &build_context));
  assert_success(device->backend->compile(device, &build_context.kernel, &binary));
  arena_free(&arena);
  assert_success(device->backend->load(device, &build_context.kernel.config, &binary, &module));
  free(binary.data);
  if (mode != MODE_CHECKED)
    assert_true(module_use_instruction_set(module, (size_t)(mode - MODE_FASTEST)));
  return module;
}

treefft_status launch_test_kernel(const struct test_kernel *test_kernel, int mode, const struct module *module) {
  const struct device *const device = get_test_device(test_kernel, mode);
  const struct launch launch = {test_kernel->workgroup_count ? test_kernel->workgroup_count : 1, nullptr,
                                test_kernel->arguments, test_kernel->bounds};
  return device->backend->launch(device, module, &launch);
}

treefft_status run_test_kernel(const struct test_kernel *test_kernel, int mode) {
  const struct device *const device = get_test_device(test_kernel, mode);
  struct module *const module = load_test_kernel(test_kernel, mode);
  const treefft_status status = launch_test_kernel(test_kernel, mode, module);
  device->backend->unload(device, module);
  return status;
}

void assert_kernel_succeeds(const struct test_kernel *test_kernel, int mode) {
  assert_success(run_test_kernel(test_kernel, mode));
}

void assert_error_contains(const char *text) {
  if (!strstr(error_get_message(), text))
    fail_msg("\"%s\" is not in \"%s\"", text, error_get_message());
}

ir_value emit_global_thread_index(struct ir *ir) {
  return ir_imad(ir, ir_workgroup_index(ir), ir->config.threads, ir_thread_index(ir));
}

struct ir_access make_scalar_access(struct ir *ir, int slot, enum ir_storage storage, ir_value index) {
  return (struct ir_access){.storage = storage,
                            .width = 1,
                            .local = slot == LOCAL,
                            .pointer = slot == LOCAL ? 0 : ir_argument(ir, slot, IR_POINTER),
                            .index = index};
}

ir_value emit_scalar_load(struct ir *ir, int slot, enum ir_storage storage, ir_value index) {
  const struct ir_access access = make_scalar_access(ir, slot, storage, index);
  ir_value value = 0;
  ir_load(ir, &access, &value);
  return value;
}

void emit_scalar_store(struct ir *ir, int slot, enum ir_storage storage, ir_value index, ir_value value) {
  const struct ir_access access = make_scalar_access(ir, slot, storage, index);
  ir_store(ir, &access, &value);
}
