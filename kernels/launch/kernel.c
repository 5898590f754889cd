/* Generates a kernel through the emitter of its fusion mode. */
#include "kernels/launch/kernel.h"

#include "kernels/launch/map_reduce.h"

struct ir_kernel kernel_generate(struct arena *arena, const struct kernel_program *program, const char *name,
                                 struct table_list *tables) {
  struct ir *const ir = ir_begin(arena, name, program->config.thread_count);
  ir->config.resident_workgroups = program->config.resident_workgroups;
  *tables = (struct table_list){};
  const bool has_attached_reduction = kernel_count_attached_workgroups(&program->config) > 0;
  if (has_attached_reduction) {
    const ir_value workgroup = ir_workgroup_index(ir);
    const ir_value last = ir_int_argument(ir, ARGUMENT_LAST_WORKGROUP, 0, ir_get_node(ir, workgroup)->high);
    ir_if(ir, ir_less(ir, last, workgroup));
    emit_attached_reduction(ir, program, ir_max(ir, ir_add_constant(ir, ir_isub(ir, workgroup, last), -1), 0));
    ir_else(ir);
  }
  fusion_get_traits(program->config.mode)->emit(ir, program, tables);
  if (has_attached_reduction)
    ir_end(ir);
  struct ir_kernel kernel = ir_finish(ir);
  for (int side = LOAD; side <= STORE; side++) {
    kernel.source[side] = kernel_program_get_source(program, side);
    kernel.linked[side] = kernel_program_get_linked_callback(program, side);
  }
  return kernel;
}

ir_value kernel_get_prefetched_workgroup(struct ir *ir, const struct kernel_program *program, ir_value workgroup) {
  const ir_value last = ir_int_argument(ir, ARGUMENT_LAST_WORKGROUP, 0, ir_get_node(ir, workgroup)->high);
  return ir_min(ir, ir_add_constant(ir, workgroup, program->tile[0].prefetch_distance), last);
}
