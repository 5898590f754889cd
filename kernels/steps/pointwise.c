/* The steps of a pointwise stage. */
#include "generator/expression/evaluate.h"
#include "kernels/io/accessor.h"
#include "kernels/tile/exchange.h"

/* STEP_PRODUCT: multiplies by the entry of the stage's operand. */
static void emit_product(struct tile *tile, int step_index, struct element_list *requested) {
  tile_request(tile, step_index, requested);
  for (struct element *element = requested->element; element < requested->element + requested->count; element++)
    element->value =
        complex_mul(tile->ir, element->value, tile_lookup(tile, tile->program->pointwise.operand, element));
}

const struct step_traits step_product_traits = {.name = "product",
                                                .cost = {.arithmetic = 0.97, .table_loads = 0.11},
                                                .dataflow = {.is_product = true, .reads_operands = true},
                                                .emit = emit_product};

/* STEP_EXPRESSION: evaluates the kernel's stage expression once at each position, in the thread that holds it. If the
 * tile has a component axis, that is the step's axis, and `size` is the number of output components. Otherwise `size`
 * is zero. `inner_size` is 2 if each element is a pair of reals along axis 0, and otherwise 1. */

static int count_components(const struct tile *tile, int state) {
  const int axis = tile_find_component_axis(tile->program);
  return axis < 0 ? 1 : tile->extent[state][axis];
}

/* Lists `component_count` components at each position of the list, those of one position together. An element's
 * component is a constant, because passes give all components to the same thread. */
static struct element_list list_components(struct tile *tile, const struct element_list *resident,
                                           int component_count) {
  const int axis = tile_find_component_axis(tile->program);
  struct element_list list = element_list_create(tile, resident->count * component_count);
  for (int e = 0; e < resident->count; e++) {
    struct element element = resident->element[e];
    if (axis >= 0 && ir_get_node(tile->ir, element.position[axis])->integer)
      continue;
    for (int component = 0; component < component_count; component++) {
      if (axis >= 0)
        element.position[axis] = ir_int(tile->ir, component);
      list.element[list.count++] = element;
    }
  }
  return list;
}

static void replace_resident_components(struct tile *tile, int step_index, struct element_list *resident) {
  *resident = list_components(tile, resident, count_components(tile, step_index + 1));
}

/* The evaluation for the components at one position, or for real number `part` of each of their pairs. */
static struct evaluation make_evaluation(struct tile *tile, int step_index, const struct element *inputs, int part) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  struct element site = *inputs;
  if (tile->step[step_index].inner_size == 2)
    site.position[0] = ir_imad(ir, site.position[0], 2, ir_int(ir, part));
  const struct accessor accessor = accessor_create(tile, program->pointwise.operand, (struct element_list){&site, 1});
  for (int i = accessor.operand->op_count - 1; i >= 0; i--)
    accessor_redirect(&accessor, &accessor.operand->op[i]);

  const int input_count = count_components(tile, step_index);
  ir_value *const scalars = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)input_count);
  for (int c = 0; c < input_count; c++) {
    scalars[2 * c] = part ? inputs[c].value.im : inputs[c].value.re;
    scalars[2 * c + 1] = inputs[c].value.im;
  }
  return (struct evaluation){tile_get_expression(program, STAGE_EXPRESSION), program->type,
                             accessor.address->coordinate, scalars, .predicate = accessor.address->predicate};
}

static void evaluate_position(struct tile *tile, int step_index, struct evaluation evaluation, int part,
                              struct element *outputs) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  const ir_value zero = ir_real(ir, program->type, 0), exists = evaluation.predicate;
  expression_evaluate(ir, &evaluation);
  const ir_value is_kept = tile_find_serial_axis(program) < 0 ? 0 : exists;
  for (int c = 0; c < count_components(tile, step_index + 1); c++) {
    struct ir_complex result = {expression_get_effect(ir, &evaluation, EXPRESSION_RESULT, 2 * c),
                                expression_get_effect(ir, &evaluation, EXPRESSION_RESULT, 2 * c + 1)};
    result = complex_select(ir, is_kept, result, (struct ir_complex){zero, zero});
    outputs[c].value = part ? (struct ir_complex){outputs[c].value.re, result.re} : result;
  }
  for (int s = 0; s < program->pointwise.sum_count; s++) {
    const ir_value term = expression_get_effect(ir, &evaluation, EXPRESSION_TERM, s);
    tile->sums[s] = ir_add(ir, tile->sums[s] ? tile->sums[s] : zero, ir_select(ir, exists, term, zero));
  }
}

static void emit_expression(struct tile *tile, int step_index, struct element_list *requested) {
  const int input_count = count_components(tile, step_index), output_count = count_components(tile, step_index + 1);
  const struct element_list resident = tile_get_resident(tile, step_index);
  struct element_list inputs = list_components(tile, &resident, input_count);
  const struct element_list outputs = list_components(tile, &resident, output_count);
  tile_request(tile, step_index, &inputs);
  tile->sums = ARENA_NEW(tile->ir->arena, ir_value, tile->program->pointwise.sum_count + 1);
  const int part_count = tile->step[step_index].inner_size, evaluation_count = inputs.count / input_count * part_count;
  struct evaluation *const evaluations = ARENA_NEW(tile->ir->arena, struct evaluation, evaluation_count + 1);
  struct emitted_load *loads = nullptr;
  for (int e = 0; e < evaluation_count; e++) {
    evaluations[e] = make_evaluation(tile, step_index, &inputs.element[e / part_count * input_count], e % part_count);
    evaluations[e].loads = &loads;
    expression_preload(tile->ir, &evaluations[e]);
  }
  for (int e = 0; e < evaluation_count; e++)
    evaluate_position(tile, step_index, evaluations[e], e % part_count,
                      &outputs.element[e / part_count * output_count]);
  tile_exchange(tile, step_index, &outputs, requested);
}

const struct step_traits step_expression_traits = {
    .name = "expression",
    .extent_rule = EXTENT_SIZE_ONLY,
    .dataflow = {.is_product = true, .reads_operands = true, .exchanges_results = true, .needs_resident_input = true},
    .emit = emit_expression,
    .update_resident = replace_resident_components,
    .get_write_distance = step_get_unit_distance};
