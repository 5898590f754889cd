/* FUSION_CLEAR_COUNTERS: a kernel without tile programs, which zeroes the counters of the pipeline that follows it. */
#include "kernels/description/kernel_program.h"
#include "shared/layout/layout.h"

static void emit_clear_counters(struct ir *ir, const struct kernel_program *program, struct table_list *) {
  struct ir_access access = {
      .storage = IR_STORAGE_I32, .width = 1, .pointer = ir_argument(ir, ARGUMENT_POINTER + SLOT_OUTPUT, IR_POINTER)};
  const ir_value thread = ir_thread_index(ir);
  access.index = ir_imad(ir, ir_workgroup_index(ir), program->config.thread_count, thread);
  access.predicate = ir_less(ir, access.index, ir_int_argument(ir, ARGUMENT_LENGTH, 1, LAYOUT_LIMIT));
  ir_store(ir, &access, (ir_value[]){ir_int(ir, 0)});
}

const struct fusion_traits fusion_clear_counters_traits = {.emit = emit_clear_counters};
