/* The I/O operations that evaluate the expression of their side. Its inputs 0 and 1 are an element's parts before the
 * operation, its results 0 and 1 are those after it, and its coordinates are the operand's. If it has effects for
 * several components, coordinate 0 is the element's component.
 *
 *   IO_EXPRESSION         changes the value of an element that the operand loads or stores
 *   IO_EXPRESSION_ACCESS  does its own loads or stores. The operand's strides serve only the planner */
#include "generator/expression/evaluate.h"
#include "kernels/io/accessor.h"

/* Evaluates the effects of one component for the elements that may have it, and writes their results. */
static void evaluate_component(const struct accessor *accessor, const struct io_op *op, int component, bool is_certain,
                               struct ir_complex *results) {
  struct ir *const ir = accessor->tile->ir;
  const struct tile_program *const program = accessor->tile->program;
  const struct expression *const expression = expression_extract_component(
      ir->arena, tile_get_expression(program, (enum expression_role)accessor->side), component);
  struct evaluation *const evaluations = ARENA_NEW(ir->arena, struct evaluation, accessor->elements.count + 1);
  struct evaluation *end = evaluations;
  for (int e = 0; e < accessor->elements.count; e++) {
    const struct address *const address = &accessor->address[e];
    const ir_value has_component = is_certain ? 0 : equals_constant(ir, address->coordinate[op->coordinate], component);
    if (ir_is_false(ir, has_component))
      continue;
    const struct ir_complex value = accessor->elements.element[e].value;
    *end = (struct evaluation){expression, program->type, address->coordinate, (ir_value[]){value.re, value.im},
                               .predicate = ir_and(ir, address->predicate, has_component)};
    expression_evaluate(ir, end);
    struct ir_complex result = {expression_get_effect(ir, end, EXPRESSION_RESULT, 0), 0};
    result.im = expression_get_effect(ir, end++, EXPRESSION_RESULT, 1);
    results[e] = results[e].re && !is_certain ? complex_select(ir, has_component, result, results[e]) : result;
  }
  for (const struct evaluation *evaluation = evaluations; evaluation < end; evaluation++)
    expression_emit_stores(ir, evaluation);
}

/* Whether all elements of the workgroup have the same component, which is known only at run time. */
static bool has_uniform_component(const struct accessor *accessor, const struct io_op *op) {
  const ir_value component = accessor->address->coordinate[op->coordinate];
  for (int e = 1; e < accessor->elements.count; e++)
    if (accessor->address[e].coordinate[op->coordinate] != component)
      return false;
  const enum ir_varies varies = ir_get_node(accessor->tile->ir, component)->varies;
  return varies && !(varies & IR_BY_THREAD);
}

/* Unlike selections, branches keep the loads of the other components from taking registers. */
static void branch_on_component(const struct accessor *accessor, const struct io_op *op, struct ir_complex *results) {
  struct ir *const ir = accessor->tile->ir;
  const int count = accessor->elements.count;
  const ir_value zero = ir_real(ir, accessor->tile->program->type, 0);
  ir_value *const variables = ARENA_NEW(ir->arena, ir_value, 2 * (size_t)count);
  for (int v = 0; v < 2 * count; v++) {
    variables[v] = ir_variable(ir, accessor->tile->program->type);
    ir_set(ir, variables[v], zero);
  }
  bool is_real = true;
  for (int component = 0; component < op->component_count; component++) {
    ir_if(ir, equals_constant(ir, accessor->address->coordinate[op->coordinate], component));
    evaluate_component(accessor, op, component, true, results);
    for (int e = 0; e < count; e++) {
      ir_set(ir, variables[2 * e], results[e].re);
      ir_set(ir, variables[2 * e + 1], results[e].im);
      is_real = is_real && results[e].im == zero;
    }
    ir_end(ir);
  }
  for (int e = 0; e < count; e++) {
    results[e].re = ir_get(ir, variables[2 * e]);
    results[e].im = is_real ? zero : ir_get(ir, variables[2 * e + 1]);
  }
}

static void map_elements(const struct accessor *accessor, const struct io_op *op) {
  struct ir *const ir = accessor->tile->ir;
  const struct ir_complex zero = complex_zero(ir, accessor->tile->program->type);
  struct ir_complex *const results = ARENA_NEW(ir->arena, struct ir_complex, accessor->elements.count + 1);
  if (op->component_count > 1 && accessor->elements.count && has_uniform_component(accessor, op))
    branch_on_component(accessor, op, results);
  else
    for (int component = 0; component < op->component_count; component++)
      evaluate_component(accessor, op, component, op->component_count == 1, results);
  /* Padding stays zero, whatever the expression makes of a zero. */
  for (int e = 0; e < accessor->elements.count; e++) {
    const ir_value exists = accessor->side == LOAD && !op->preserves_zero ? accessor->address[e].predicate : 0;
    accessor->elements.element[e].value = results[e].re ? complex_select(ir, exists, results[e], zero) : zero;
  }
}

static void access_elements(const struct accessor *accessor, int op_index) {
  map_elements(accessor, &accessor->operand->op[op_index]);
}

const struct io_op_traits io_expression_traits = {
    .name = "expression", .is_in_plan_text = true, .has_expression = true, .map_all_values = map_elements};

const struct io_op_traits io_expression_access_traits = {.name = "expression-access",
                                                         .is_in_plan_text = true,
                                                         .has_expression = true,
                                                         .moves_elements = true,
                                                         .defeats_prefetch = true,
                                                         .expand = access_elements};
