/* Two real DFTs of odd length n, along axis 0, as one complex DFT. The lines p and p + h along the step's axis are a
 * pair, where h is half of their number, rounded up. That axis is transformed too, so batch items do not mix.
 *
 * With Z the DFT of a + i b for real a and b, and C[k] the conjugate of Z[n - k]:
 *
 *   A = (Z + C) / 2,   B = (Z - C) / 2 i
 *
 * For Hermitian A and B, the DFT of A + i B has the two real results as its parts. */
#include "kernels/tile/hermitian.h"

/* STEP_JOIN_LINES: from the lines a and b to a + i b. The last line of an odd number has no partner. */
static void emit_join_lines(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  const int32_t line_count = tile->extent[step_index][step->axis];
  struct element_list inputs = element_list_copy(tile, requested, 2 * requested->count);
  ir_value *const has_partner = ARENA_NEW(ir->arena, ir_value, requested->count);
  for (int e = 0; e < requested->count; e++) {
    struct element *const partner = &inputs.element[inputs.count++];
    *partner = requested->element[e];
    const ir_value line = ir_add_constant(ir, partner->position[step->axis], step->size);
    has_partner[e] = ir_less(ir, line, ir_int(ir, line_count));
    partner->is_active = ir_and(ir, partner->is_active, has_partner[e]);
    partner->position[step->axis] = ir_min(ir, line, ir_int(ir, line_count - 1));
  }
  tile_request(tile, step_index, &inputs);
  const struct ir_complex zero = complex_zero(ir, tile->program->type);
  for (int e = 0; e < requested->count; e++) {
    const struct ir_complex b = complex_select(ir, has_partner[e], inputs.element[requested->count + e].value, zero);
    requested->element[e].value = complex_add(ir, inputs.element[e].value, complex_times_i(ir, b));
  }
}

const struct step_traits step_join_lines_traits = {
    .name = "join-lines",
    .wisdom_name = "line-pairs",
    .extent_rule = EXTENT_SIZE_ONLY,
    .cost = {.arithmetic = 1, .integer = 1},
    .dataflow = {.shifts = true, .needs_next_pass = true, .local_reads = 1},
    .emit = emit_join_lines};

/* Moves each element to the joined line that it is a part of. Returns predicates: whether it is the first part. */
static ir_value *move_to_joined_lines(struct tile *tile, int step_index, const struct element_list *elements) {
  struct ir *const ir = tile->ir;
  const int axis = tile->step[step_index].axis;
  const int32_t pair_count = tile->extent[step_index][axis];
  ir_value *const is_first = ARENA_NEW(ir->arena, ir_value, elements->count);
  for (int e = 0; e < elements->count; e++) {
    ir_value *const line = &elements->element[e].position[axis];
    is_first[e] = ir_less(ir, *line, ir_int(ir, pair_count));
    *line = ir_mod(ir, *line, pair_count);
  }
  return is_first;
}

/* STEP_SEPARATE_SPECTRA: from Z to the `size` lines A and B. */
static void emit_separate_spectra(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int32_t length = tile->extent[step_index][0];
  struct element_list inputs = element_list_copy(tile, requested, 2 * requested->count);
  const ir_value *const is_first = move_to_joined_lines(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++) {
    struct element *const mirror = &inputs.element[inputs.count++];
    *mirror = inputs.element[e];
    mirror->position[0] = hermitian_wrap_index(ir, length, ir_isub(ir, ir_int(ir, length), mirror->position[0]));
  }
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++) {
    const struct ir_complex z = inputs.element[e].value;
    const struct ir_complex c = complex_conjugate(ir, inputs.element[requested->count + e].value);
    const struct ir_complex a = complex_add(ir, z, c), b = complex_times_i(ir, complex_sub(ir, c, z));
    requested->element[e].value = complex_scale(ir, complex_select(ir, is_first[e], a, b), 0.5L);
  }
}

const struct step_traits step_separate_spectra_traits = {
    .name = "separate",
    .extent_rule = EXTENT_SIZE_ONLY,
    .cost = {.arithmetic = 4, .integer = 2},
    .dataflow = {.reads_mirrors = true, .needs_next_pass = true, .local_reads = 1},
    .emit = emit_separate_spectra};

/* STEP_SEPARATE_REALS: from a + i b to the `size` real lines a and b. */
static void emit_separate_reals(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  struct element_list inputs = element_list_copy(tile, requested, requested->count);
  const ir_value *const is_first = move_to_joined_lines(tile, step_index, &inputs);
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++) {
    const ir_value part = ir_select(ir, is_first[e], inputs.element[e].value.re, inputs.element[e].value.im);
    requested->element[e].value = (struct ir_complex){part, ir_real(ir, tile->program->type, 0)};
  }
}

/* The missing partner of an odd number of lines keeps its position, as in resize.c. */
static void append_second_lines(struct tile *tile, int step_index, struct element_list *resident) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  struct element_list outputs = element_list_copy(tile, resident, 2 * resident->count);
  for (int e = 0; e < resident->count; e++) {
    struct element second = resident->element[e];
    ir_value *const line = &second.position[step->axis];
    *line = ir_add_constant(ir, *line, tile->extent[step_index][step->axis]);
    second.is_active = ir_and(ir, second.is_active, ir_less(ir, *line, ir_int(ir, step->size)));
    if (!ir_is_false(ir, second.is_active))
      outputs.element[outputs.count++] = second;
  }
  *resident = outputs;
}

const struct step_traits step_separate_reals_traits = {.name = "separate",
                                                       .extent_rule = EXTENT_SIZE_ONLY,
                                                       .dataflow.result = RESULT_REAL,
                                                       .emit = emit_separate_reals,
                                                       .update_resident = append_second_lines};
