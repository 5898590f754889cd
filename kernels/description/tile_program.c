/* Queries on a tile program's operands. */
#include "kernels/description/tile_program.h"

static int find_axis(const struct tile_program *program, enum axis_kind kind) {
  for (int a = 0; a < program->rank; a++)
    if (program->axis[a].kind == kind)
      return a;
  return -1;
}

int tile_find_component_axis(const struct tile_program *program) { return find_axis(program, AXIS_COMPONENT); }

int tile_find_serial_axis(const struct tile_program *program) { return find_axis(program, AXIS_SERIAL); }

static bool continues_pass(const struct step *step) {
  const struct step *const previous = step - 1;
  return step_is_pass(previous) && step_is_pass(step) && previous->axis == step->axis &&
         previous->inner_size * previous->size == step->inner_size;
}

/* Consecutive passes that finish a DFT are decimated in time, so that their twiddles fuse into the butterflies. Those
 * that leave a large prime factor to other steps are decimated in frequency, so that those steps need no twiddles. */
struct pass_twiddles pass_get_twiddles(const struct tiling *tiling, int index, int32_t extent,
                                       bool may_decimate_in_time) {
  const struct step *const pass = &tiling->step[index], *first = pass, *last = pass;
  while (first > tiling->step && continues_pass(first))
    first--;
  while (last + 1 < tiling->step + tiling->step_count && continues_pass(last + 1))
    last++;
  if (!may_decimate_in_time || last->inner_size * last->size < extent)
    return (struct pass_twiddles){STORE, extent / pass->inner_size / pass->size, pass->inner_size};
  return (struct pass_twiddles){LOAD, pass->inner_size / first->inner_size, first->inner_size};
}

bool tile_has_adjacent_parts(const struct tile_program *program, int operand_index) {
  const struct operand *const operand = &program->operand[operand_index];
  bool is_adjacent = program->is_paired[operand->role == OPERAND_STORE] &&
                     program->axis[0].map[operand_index].stride == 1 && !operand_is_opaque(operand) &&
                     !operand_moves_elements(operand);
  for (int a = 1; a < program->rank; a++)
    is_adjacent = is_adjacent && program->axis[a].map[operand_index].stride % 2 == 0;
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++)
    is_adjacent = is_adjacent && (op->kind != IO_BOUND || op->bound_origin * op->stride % 2 == 0);
  return operand->format == FORMAT_COMPLEX || is_adjacent;
}
