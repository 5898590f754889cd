/* Rader's algorithm, for a prime p with the primitive root g:
 *
 *   X[g^q] = x[0] + DFT(DFT(x[g^j]) * spectrum)[q],   X[0] = x[0] + DFT(x[g^j])[0].
 *
 * The two DFTs of length p - 1 are ordinary passes between the three steps here. Meanwhile element 0 stays in reserved
 * local memory, and the barriers of those passes' exchanges order the accesses to it. */
#include "kernels/tile/exchange.h"
#include "kernels/tile/table_loads.h"

/* The index in local memory of element 0 of the transform that an element belongs to. */
static ir_value get_reserved_index(struct tile *tile, int step_index, const struct element *element) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  ir_value index = ir_mod(ir, element->position[step->axis], step->inner_size);
  int64_t stride = step->inner_size;
  for (int a = 0; a < tile->program->rank; a++)
    if (a != step->axis) {
      index = ir_imad(ir, element->position[a], stride, index);
      stride *= tile->extent[step_index][a];
    }
  return ir_add_constant(ir, index, tile->reserved_offset[step_index]);
}

/* A predicate: whether the element is active and has index 0. */
static ir_value is_active_first(struct tile *tile, int step_index, const struct element *element) {
  const ir_value is_first = equals_constant(tile->ir, tile_get_element_index(tile, step_index, element), 0);
  return ir_and(tile->ir, element->is_active, is_first);
}

/* For each requested element, the input whose index a table gives. The list has capacity for as many more. */
static struct element_list permute_indices(struct tile *tile, int step_index, const struct element_list *requested,
                                           enum table_kind kind, int64_t prime) {
  const struct step *const step = &tile->step[step_index];
  const struct element_list inputs = element_list_copy(tile, requested, 2 * requested->count);
  for (struct element *input = inputs.element; input < inputs.element + inputs.count; input++) {
    const ir_value index = table_load_integer(tile, kind, prime, tile_get_element_index(tile, step_index, input));
    ir_value *const position = &input->position[step->axis];
    *position = ir_imad(tile->ir, index, step->inner_size, ir_mod(tile->ir, *position, step->inner_size));
  }
  return inputs;
}

/* STEP_RADER_GATHER: from p elements to the p - 1 elements x[g^j]. */
static void emit_gather(struct tile *tile, int step_index, struct element_list *requested) {
  const struct step *const step = &tile->step[step_index];
  struct element_list inputs =
      permute_indices(tile, step_index, requested, TABLE_POWERS, tile_count_indices(tile, step_index));
  for (int e = 0; e < requested->count; e++) {
    struct element first = requested->element[e];
    first.is_active = is_active_first(tile, step_index, &first);
    first.position[step->axis] = ir_mod(tile->ir, first.position[step->axis], step->inner_size);
    if (!ir_is_false(tile->ir, first.is_active))
      inputs.element[inputs.count++] = first;
  }
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < inputs.count; e++) {
    const struct element *const input = &inputs.element[e];
    if (e < requested->count)
      requested->element[e].value = input->value;
    else
      local_store(tile, get_reserved_index(tile, step_index, input), input->is_active, input->value);
  }
}

const struct step_traits step_rader_gather_traits = {
    .name = "gather",
    .extent_rule = EXTENT_ONE_INDEX_LESS,
    .cost = {.integer = 19, .table_loads = 0.38},
    .dataflow = {.permutes = true, .reserves_local = true, .local_reads = 1.8},
    .emit = emit_gather};

/* STEP_RADER_PRODUCT: multiplies by the spectrum, and adds x[0] to element 0, which adds it to every output. The
 * reserved element becomes X[0]. */
static void emit_product(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int64_t count = tile_count_indices(tile, step_index);
  const struct table spectrum = {.kind = TABLE_RADER, .length = count + 1, .count = count};
  tile_request(tile, step_index, requested);
  for (struct element *element = requested->element; element < requested->element + requested->count; element++) {
    const ir_value is_first = is_active_first(tile, step_index, element);
    const ir_value reserved_index = get_reserved_index(tile, step_index, element);
    const struct ir_complex first_input = local_load(tile, reserved_index, is_first);
    local_store(tile, reserved_index, is_first, complex_add(ir, first_input, element->value));
    const struct ir_complex factor =
        table_load_complex(tile, spectrum, tile_get_element_index(tile, step_index, element));
    element->value = complex_add(ir, first_input, complex_mul(ir, element->value, factor));
  }
}

const struct step_traits step_rader_product_traits = {.name = "rader",
                                                      .cost = {.arithmetic = 8.2, .table_loads = 0.57},
                                                      .dataflow.is_product = true,
                                                      .emit = emit_product};

/* STEP_RADER_SCATTER: back to p elements, in natural order. */
static void emit_scatter(struct tile *tile, int step_index, struct element_list *requested) {
  struct element_list inputs =
      permute_indices(tile, step_index, requested, TABLE_LOGARITHMS, tile_count_indices(tile, step_index) + 1);
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++) {
    struct element *const element = &requested->element[e];
    const ir_value is_first = is_active_first(tile, step_index, element);
    const struct ir_complex first_output = local_load(tile, get_reserved_index(tile, step_index, element), is_first);
    element->value = complex_select(tile->ir, is_first, first_output, inputs.element[e].value);
  }
}

const struct step_traits step_rader_scatter_traits = {
    .name = "scatter",
    .extent_rule = EXTENT_ONE_INDEX_MORE,
    .cost = {.integer = 14, .table_loads = 0.37},
    .dataflow = {.permutes = true, .needs_next_pass = true, .local_reads = 1.9},
    .emit = emit_scatter};
