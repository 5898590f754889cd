/* The order of a pipeline's tasks, for random counts of tiles and items. The linker replaces tile_emit() by a mock that
 * records the task index. On one thread the workgroups run in order, so a workgroup's index is its task index, and a
 * wait for a later task fails the launch. */
#include "kernels/launch/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "kernels/tile/tile.h"
#include "shared/support/error.h"

struct record {
  int32_t run_count, task_index, slot;
};
constexpr int RECORD_WORDS = sizeof(struct record) / sizeof(int32_t);

static struct kernel_program *pipeline;

/* An item's records are contiguous, in the order of its passes. */
static int64_t get_first_tile(int pass) {
  return pass ? get_first_tile(pass - 1) + pipeline->config.workgroups_per_item[pass - 1] : 0;
}

typeof(tile_emit) emit_recording_tile __asm__("__wrap_tile_emit");

void emit_recording_tile(struct ir *ir, const struct tile_program *program, struct table_list *,
                         const struct tile_assignment *assignment) {
  if (assignment->awaited_counter)
    ir_wait(ir, assignment->counters, assignment->awaited_counter, assignment->awaited_count);
  const ir_value tile = ir_add_constant(ir, assignment->workgroup, get_first_tile((int)(program - pipeline->tile)));
  const ir_value record =
      ir_imad(ir, ir_imad(ir, assignment->item, pipeline_count_item_tasks(&pipeline->config), tile), RECORD_WORDS, 0);
  ir_signal(ir, ir_argument(ir, ARGUMENT_POINTER, IR_POINTER), record);
  emit_scalar_store(ir, ARGUMENT_POINTER, IR_STORAGE_I32, ir_add_constant(ir, record, 1), ir_workgroup_index(ir));
  emit_scalar_store(ir, ARGUMENT_POINTER, IR_STORAGE_I32, ir_add_constant(ir, record, 2),
                    ir_add_constant(ir, assignment->intermediate_offset, 0));
}

static void build_pipeline(struct ir *ir, void *) { fusion_pipeline_traits.emit(ir, pipeline, nullptr); }

/* From 1 up, with small numbers as likely as large ones. */
static int64_t draw_count(uint64_t seed, uint64_t index, int max_bits) {
  return 1 + (int64_t)(random_bits(seed, 2 * index) >> (63 - random_bits(seed, 2 * index + 1) % (uint64_t)max_bits));
}

static void assert_task_order(uint64_t seed, const struct record *records, int64_t item_count) {
  const struct kernel_config *const config = &pipeline->config;
  const int64_t item_tasks = pipeline_count_item_tasks(config), slot_count = config->ring_slot_count;
  for (int64_t item = 0; item < item_count; item++) {
    /* The last task that the pass depends on. For the first pass, that is the last to use its slot. */
    int64_t awaited =
        slot_count && item >= slot_count ? records[(item - slot_count + 1) * item_tasks - 1].task_index : -1;
    const struct record *record = &records[item * item_tasks];
    for (int pass = 0; pass < config->pass_count; pass++, awaited = record[-1].task_index)
      for (int32_t tile = 0; tile < config->workgroups_per_item[pass]; tile++, record++)
        if (record->run_count != 1 || record->task_index <= (tile ? record[-1].task_index : awaited) ||
            record->slot != (slot_count ? item % slot_count : 0))
          fail_msg("seed %" PRIu64 ": item %" PRId64 ", pass %d, tile %d ran %d times, with task index %d and slot %d",
                   seed, item, pass, tile, record->run_count, record->task_index, record->slot);
  }
}

static void check_pipeline(uint64_t seed) {
  struct kernel_config *const config = &pipeline->config;
  *config = (struct kernel_config){FUSION_PIPELINE, .pass_count = (int8_t)(2 + seed % 2), .thread_count = 1,
                                   .ring_stride = 1};
  for (int pass = 0; pass < config->pass_count; pass++)
    config->workgroups_per_item[pass] = (int32_t)draw_count(seed, (uint64_t)pass, 7);
  const int64_t item_count = draw_count(seed, MAX_FUSED_PASSES, 8);
  pipeline_set_distance(config, item_count, draw_count(seed, MAX_FUSED_PASSES + 1, 10) - 1, seed / 2 % 2);

  const size_t tile_count = (size_t)(item_count * pipeline_count_item_tasks(config));
  const size_t counter_count = (size_t)pipeline_count_counters(config, item_count);
  struct record *const records = test_calloc(tile_count, sizeof *records);
  int32_t *const counters = test_calloc(counter_count, sizeof *counters);
  struct test_kernel test_kernel = {build_pipeline, .threads = 1,
                                    .workgroup_count = fusion_pipeline_traits.count_workgroups(config, item_count)};
  bind_buffer(&test_kernel, ARGUMENT_POINTER, records, tile_count * sizeof *records);
  bind_buffer(&test_kernel, ARGUMENT_COUNTERS, counters, counter_count * sizeof *counters);
  test_kernel.arguments[ARGUMENT_LENGTH].integer = item_count;
  if (run_test_kernel(&test_kernel, MODE_FASTEST))
    fail_msg("seed %" PRIu64 ": %s", seed, error_get_message());
  assert_task_order(seed, records, item_count);
  test_free(records);
  test_free(counters);
}

static void test_pipeline_runs_each_tile_once_after_its_dependencies(void **) {
  pipeline = test_calloc(1, sizeof *pipeline + MAX_FUSED_PASSES * sizeof *pipeline->tile);
  for (uint64_t seed = 0; seed < 3000; seed++)
    check_pipeline(seed);
  test_free(pipeline);
}

int main(void) {
  setenv("TREEFFT_THREADS", "1", 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_pipeline_runs_each_tile_once_after_its_dependencies)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
