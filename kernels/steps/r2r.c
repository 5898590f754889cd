/* The steps between a tile of reals and the elements of a DFT. A real is an element whose imaginary part is known to be
 * zero, so an exchange moves only its real part.
 *
 *   STEP_R2R_GATHER    from the reals of a cosine or sine transform to the `size` inputs of its DFT
 *   STEP_R2R_SCATTER   from the outputs of that DFT to the `size` reals
 *   STEP_PACK_REALS    the reals 2 m and 2 m + 1 become the parts of element m, of `size`
 *   STEP_UNPACK_REALS  the reverse, to `size` reals */
#include "kernels/tile/exchange.h"
#include "kernels/tile/r2r_maps.h"

static bool is_packing(const struct step *step) {
  return step->kind == STEP_PACK_REALS || step->kind == STEP_UNPACK_REALS;
}

/* The transform on one side of the DFT: its length is the tile's extent in reals. */
static struct r2r_transform get_transform(const struct tile *tile, int step_index, enum io_side side) {
  const struct step *const step = &tile->step[step_index];
  return (struct r2r_transform){step->r2r, tile->extent[step_index + side][step->axis]};
}

static struct real_indices get_packed_indices(struct ir *ir, int64_t real_count, ir_value m) {
  const ir_value even = ir_imad(ir, ir_min(ir, m, ir_int(ir, real_count / 2 - 1)), 2, 0);
  return (struct real_indices){.count = 2, .index = {even, ir_add_constant(ir, even, 1)}};
}

/* Lists the reals of each element in turn, and writes each element's indices. */
static struct element_list list_reals(struct tile *tile, int step_index, enum io_side side,
                                      const struct element_list *elements, struct real_indices *indices) {
  const struct step *const step = &tile->step[step_index];
  const struct r2r_transform transform = get_transform(tile, step_index, side);
  struct element_list reals = element_list_create(tile, 2 * elements->count);
  for (int e = 0; e < elements->count; e++) {
    const ir_value position = elements->element[e].position[step->axis];
    indices[e] = is_packing(step) ? get_packed_indices(tile->ir, transform.length, position)
                                  : r2r_get_real_indices(tile->ir, &transform, side, position);
    for (int i = 0; i < indices[e].count; i++) {
      struct element *const real = &reals.element[reals.count++];
      *real = elements->element[e];
      real->position[step->axis] = indices[e].index[i];
      real->is_active = ir_and(tile->ir, real->is_active, indices[e].exists[i]);
    }
  }
  return reals;
}

static void emit_from_reals(struct tile *tile, int step_index, struct element_list *requested) {
  const struct step *const step = &tile->step[step_index];
  const struct r2r_transform transform = get_transform(tile, step_index, LOAD);
  struct real_indices *const indices = ARENA_NEW(tile->ir->arena, struct real_indices, requested->count);
  struct element_list reals = list_reals(tile, step_index, LOAD, requested, indices);
  tile_request(tile, step_index, &reals);
  const struct element *real = reals.element;
  for (int e = 0; e < requested->count; real += indices[e++].count) {
    struct element *const element = &requested->element[e];
    element->value = reals_combine(tile, &indices[e], real);
    if (!is_packing(step))
      element->value = r2r_compute_input(tile, &transform, element->position[step->axis], element->value);
  }
}

static void emit_to_reals(struct tile *tile, int step_index, struct element_list *requested) {
  const struct step *const step = &tile->step[step_index];
  const struct r2r_transform transform = get_transform(tile, step_index, STORE);
  struct element_list inputs = tile_get_resident(tile, step_index);
  tile_request(tile, step_index, &inputs);
  struct real_indices *const indices = ARENA_NEW(tile->ir->arena, struct real_indices, inputs.count);
  const struct element_list reals = list_reals(tile, step_index, STORE, &inputs, indices);
  struct element *real = reals.element;
  for (int e = 0; e < inputs.count; real += indices[e++].count) {
    struct ir_complex value = inputs.element[e].value;
    if (!is_packing(step))
      value = r2r_compute_output(tile, &transform, inputs.element[e].position[step->axis], value);
    reals_separate(tile, &indices[e], value, real);
  }
  tile_exchange(tile, step_index, &reals, requested);
}

static void replace_resident_by_reals(struct tile *tile, int step_index, struct element_list *resident) {
  *resident =
      list_reals(tile, step_index, STORE, resident, ARENA_NEW(tile->ir->arena, struct real_indices, resident->count));
}

/* After STEP_SYMMETRIC_UNPACK, adjacent threads hold outputs that are its radix apart. */
static int64_t get_real_write_distance(const struct step *step) {
  return step[-1].kind == STEP_SYMMETRIC_UNPACK ? step[-1].inner_size : 1;
}

static void refine_gather_dataflow(const struct step *step, int32_t input_extent, struct step_dataflow *dataflow) {
  dataflow->real_spacing = r2r_get_real_spacing(step->r2r, input_extent, LOAD);
  dataflow->reads_twice = r2r_reads_twice(step->r2r);
  dataflow->result = r2r_get_dft(step->r2r, input_extent).kind == AXIS_R2C ? RESULT_REAL : RESULT_COMPLEX;
}

static void refine_scatter_dataflow(const struct step *step, int32_t, struct step_dataflow *dataflow) {
  dataflow->real_spacing = r2r_get_real_spacing(step->r2r, step->size, STORE);
}

#define FROM_REALS_TRAITS                                                                                              \
  .name = "from-reals", .extent_rule = EXTENT_FROM_SIZE, .cost = {.arithmetic = 1, .integer = 0.5},                    \
  .emit = emit_from_reals
#define TO_REALS_TRAITS                                                                                                \
  .name = "to-reals", .extent_rule = EXTENT_FROM_SIZE, .cost = {.arithmetic = 4, .integer = 1},                        \
  .dataflow = {.exchanges_results = true, .needs_resident_input = true, .result = RESULT_REAL}, .emit = emit_to_reals, \
  .update_resident = replace_resident_by_reals, .get_write_distance = get_real_write_distance

const struct step_traits step_r2r_gather_traits = {FROM_REALS_TRAITS, .refine_dataflow = refine_gather_dataflow};
const struct step_traits step_r2r_scatter_traits = {TO_REALS_TRAITS, .refine_dataflow = refine_scatter_dataflow};
const struct step_traits step_pack_reals_traits = {FROM_REALS_TRAITS, .dataflow.result = RESULT_COMPLEX};
const struct step_traits step_unpack_reals_traits = {TO_REALS_TRAITS};
