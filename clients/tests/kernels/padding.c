/* Padding removes the bank conflicts from the exchanges of powers of two, as the checked mode counts them, wherever the
 * first radix is at least the number of lanes that the banks serve together. The tiles are written out here, so that
 * the cost model does not affect them. */
#include <inttypes.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "library/backend/cpu/sanitizer/counters.h"
#include "library/runtime/compile/loaded_kernel.h"
#include "library/runtime/resources/registry.h"
#include "shared/support/error.h"

enum { MAX_PASS_COUNT = 4, MAX_ELEMENT_COUNT = 4096 };

static const struct example {
  enum ir_storage storage;
  bool splits_exchange;
  int rows;
  int radices[MAX_PASS_COUNT];
} examples[] = {{IR_STORAGE_F32, false, 4, {16, 16}},     {IR_STORAGE_F32, false, 2, {16, 16, 2}},
                {IR_STORAGE_F32, false, 1, {16, 8, 8}},   {IR_STORAGE_F32, false, 1, {16, 16, 8}},
                {IR_STORAGE_F32, false, 1, {16, 16, 16}}, {IR_STORAGE_F32, true, 2, {32, 32}},
                {IR_STORAGE_F64, false, 8, {8, 8}},       {IR_STORAGE_F64, false, 1, {8, 8, 8}},
                {IR_STORAGE_F64, false, 1, {8, 8, 8, 4}}, {IR_STORAGE_F64, true, 4, {16, 16}},
                {IR_STORAGE_F64, true, 1, {16, 16, 16}}};

static void write_tile(struct tile_program *tile, const struct example *example, const struct profile *profile) {
  struct tiling *const tiling = &tile->tiling;
  int32_t length = 1;
  for (const int *radix = example->radices; radix < example->radices + MAX_PASS_COUNT && *radix; length *= *radix++)
    tiling->step[tiling->step_count++] = (struct step){.kind = STEP_PASS, .inner_size = length, .size = *radix};
  tile->rank = 2;
  tile->axis[0] = (struct axis){AXIS_DFT, .length = length, .map = {{.stride = 1}, {.stride = 1}}};
  tile->axis[1] = (struct axis){AXIS_LOOP, .length = example->rows, .map = {{.stride = length}, {.stride = length}}};
  tile->operand[LOAD] = (struct operand){OPERAND_LOAD, SLOT_INPUT, .storage = example->storage};
  tile->operand[STORE] = (struct operand){OPERAND_STORE, SLOT_OUTPUT, .storage = example->storage};
  tiling->extent[0] = length;
  tiling->extent[1] = example->rows;
  tiling->thread_count = example->rows;
  for (int s = 1; s < tiling->step_count; s++) /* a thread for each butterfly of the first pass */
    tiling->thread_count *= tiling->step[s].size;
  tiling->splits_exchange = example->splits_exchange;
  tile->local_limit_bytes = profile->workgroup_local_bytes;
  tile->type = example->storage == IR_STORAGE_F64 ? IR_F64 : IR_F32;
}

/* The padding is chosen for `bank_count` banks. With zero there is none. */
static int64_t count_conflicts(const struct device *device, const struct example *example, int32_t bank_count) {
  static alignas(16) double data[2 * MAX_ELEMENT_COUNT];
  struct kernel_program *const program = test_calloc(1, sizeof *program + sizeof *program->tile);
  write_tile(program->tile, example, &device->profile);
  program->tile->bank_count = (int16_t)bank_count;
  program->config = (struct kernel_config){
      .pass_count = 1, .thread_count = program->tile->tiling.thread_count, .resident_workgroups = 1};
  const struct epoch epoch = {.device = device};
  const struct loaded_kernel *kernel = nullptr;
  assert_int_equal(
      loaded_kernel_acquire(&epoch, program, &(struct compile_request){.options = &(treefft_options){}}, &kernel),
      TREEFFT_SUCCESS);
  test_free(program);
  struct test_kernel test_kernel = {.profile = device->profile.name,
                                    .arguments[ARGUMENT_LENGTH].integer = example->rows};
  for (int d = LOAD; d <= STORE; d++)
    bind_buffer(&test_kernel, ARGUMENT_POINTER + d, data, sizeof data);
  for (int t = 0; t < kernel->table_count; t++)
    bind_buffer(&test_kernel, ARGUMENT_TABLE + t, kernel->table[t]->memory, kernel->table[t]->bytes);
  struct cpu_counters counters = {};
  cpu_set_counters(&counters);
  const treefft_status status = launch_test_kernel(&test_kernel, MODE_CHECKED, kernel->module);
  cpu_set_counters(nullptr);
  registry_release(kernel);
  if (status)
    fail_msg("%s", error_get_message());
  return counters.local_loads.conflicts + counters.local_stores.conflicts;
}

static void test_padding_removes_bank_conflicts(void **) {
  static const char *const profiles[] = {"gfx90a", "gfx1100", "sm_90"};
  for (int p = 0; p < COUNT(profiles); p++)
    for (int e = 0; e < COUNT(examples); e++) {
      const struct device *const device = get_test_device(&(struct test_kernel){.profile = profiles[p]}, MODE_CHECKED);
      assert_true(count_conflicts(device, &examples[e], 0) > 0);
      const int64_t conflicts = count_conflicts(device, &examples[e], device->profile.bank_count);
      if (conflicts)
        fail_msg("example %d has %" PRId64 " conflicts on %s", e, conflicts, profiles[p]);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_padding_removes_bank_conflicts)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
