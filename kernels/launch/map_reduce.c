/* FUSION_MAP_REDUCE: a kernel without tile programs. For each output o and each chunk of its terms, it adds up the
 * results of the load expression at the coordinates (o, term). The store expression gets the totals as its inputs, at
 * the coordinates (o, chunk). Either expression may store, so with one term this is a plain pointwise kernel. */
#include "kernels/launch/map_reduce.h"

#include "generator/expression/evaluate.h"
#include "kernels/tile/workgroup_sum.h"
#include "shared/support/integer_math.h"

/* The terms that a thread loads before it waits for the first. */
constexpr int64_t MAX_UNROLLED_TERMS = 8;
/* Every device has this much local memory for a workgroup. */
constexpr int32_t LOCAL_LIMIT_BYTES = 32768;

struct reduction {
  struct ir *ir;
  const struct reduction_shape *shape;
  const struct expression *term;
  struct thread_matrix threads;
  ir_value output, has_output, chunk;
  int total_count;
};

/* Adds the terms of `round_count` rounds to the totals. In a round, each row of threads takes one term. */
static void add_terms(const struct reduction *reduction, ir_value first_round, int64_t round_count, ir_value *totals) {
  struct ir *const ir = reduction->ir;
  const struct reduction_shape *const shape = reduction->shape;
  struct evaluation evaluations[MAX_UNROLLED_TERMS];
  for (int64_t r = 0; r < round_count; r++) {
    const ir_value round = ir_imad(ir, ir_add_constant(ir, first_round, r), shape->chunk_count, reduction->chunk);
    const ir_value term = ir_imad(ir, round, reduction->threads.row_count, reduction->threads.row);
    const ir_value exists = ir_and(ir, reduction->has_output, ir_less(ir, term, ir_int(ir, shape->term_count)));
    evaluations[r] =
        (struct evaluation){reduction->term, shape->type, (ir_value[]){reduction->output, term}, .predicate = exists};
    expression_evaluate(ir, &evaluations[r]);
  }
  for (const struct evaluation *evaluation = evaluations; evaluation < evaluations + round_count; evaluation++) {
    expression_emit_stores(ir, evaluation);
    for (int t = 0; t < reduction->total_count; t++) {
      const ir_value term = expression_get_effect(ir, evaluation, EXPRESSION_TERM, t);
      totals[t] = ir_add(ir, totals[t], ir_select(ir, evaluation->predicate, term, ir_real(ir, shape->type, 0)));
    }
  }
}

static void add_all_terms(const struct reduction *reduction, ir_value *totals) {
  struct ir *const ir = reduction->ir;
  const struct reduction_shape *const shape = reduction->shape;
  const int64_t round_count = divide_up(shape->term_count, shape->chunk_count * reduction->threads.row_count);
  const int64_t unrolled = minimum(maximum(256 / expression_estimate_cost(reduction->term), 1), MAX_UNROLLED_TERMS);
  for (int t = 0; t < reduction->total_count; t++)
    totals[t] = ir_real(ir, shape->type, 0);
  if (round_count <= unrolled) {
    add_terms(reduction, ir_int(ir, 0), round_count, totals);
    return;
  }
  ir_value *const variables = ARENA_NEW(ir->arena, ir_value, reduction->total_count + 1);
  for (int t = 0; t < reduction->total_count; t++) {
    variables[t] = ir_variable(ir, shape->type);
    ir_set(ir, variables[t], totals[t]);
  }
  const ir_value iteration = ir_loop(ir, ir_int(ir, divide_up(round_count, unrolled)));
  add_terms(reduction, ir_imad(ir, iteration, unrolled, 0), unrolled, totals);
  for (int t = 0; t < reduction->total_count; t++)
    ir_set(ir, variables[t], ir_add(ir, ir_get(ir, variables[t]), totals[t]));
  ir_end(ir);
  for (int t = 0; t < reduction->total_count; t++)
    totals[t] = ir_get(ir, variables[t]);
}

/* The expression of the totals has the role after that of the terms. */
static void emit_reduction(struct ir *ir, const struct kernel_program *program, enum expression_role term_role,
                           ir_value workgroup, int32_t local_limit_bytes) {
  const struct reduction_shape *const shape = &program->config.reduction;
  const struct expression *const finish = kernel_program_get_expression(program, term_role + 1);
  struct reduction reduction = {.ir = ir,
                                .shape = shape,
                                .term = kernel_program_get_expression(program, term_role),
                                .total_count = expression_count_indices(finish, EXPRESSION_INPUT)};
  struct thread_matrix *const threads = &reduction.threads;
  threads->column_count = shape->column_count;
  threads->row_count = program->config.thread_count / shape->column_count;
  const int32_t faster_count = shape->has_adjacent_terms ? threads->row_count : threads->column_count;
  *(shape->has_adjacent_terms ? &threads->row : &threads->column) = ir_mod(ir, ir_thread_index(ir), faster_count);
  *(shape->has_adjacent_terms ? &threads->column : &threads->row) = ir_div(ir, ir_thread_index(ir), faster_count);

  reduction.chunk = ir_mod(ir, workgroup, shape->chunk_count);
  reduction.output = ir_imad(ir, ir_div(ir, workgroup, shape->chunk_count), shape->column_count, threads->column);
  reduction.has_output = ir_less(ir, reduction.output, ir_int(ir, shape->output_count));

  ir_value *const totals = ARENA_NEW(ir->arena, ir_value, reduction.total_count + 1);
  add_all_terms(&reduction, totals);
  workgroup_sum(ir, threads, local_limit_bytes, reduction.total_count, totals);
  const ir_value has_totals = ir_and(ir, reduction.has_output, ir_equal(ir, threads->row, ir_int(ir, 0)));
  struct evaluation evaluation = {finish, shape->type, (ir_value[]){reduction.output, reduction.chunk},
                                  .inputs = totals, .predicate = has_totals};
  expression_evaluate(ir, &evaluation);
  expression_emit_stores(ir, &evaluation);
}

static void emit_map_reduce(struct ir *ir, const struct kernel_program *program, struct table_list *) {
  const int64_t last_workgroup = reduction_count_workgroups(&program->config.reduction) - 1;
  const ir_value first_workgroup = ir_int_argument(ir, ARGUMENT_FIRST_WORKGROUP, 0, last_workgroup);
  const ir_value workgroup = ir_min(ir, ir_workgroup_index(ir), ir_int(ir, last_workgroup));
  emit_reduction(ir, program, LOAD_EXPRESSION, ir_iadd(ir, workgroup, first_workgroup), LOCAL_LIMIT_BYTES);
}

void emit_attached_reduction(struct ir *ir, const struct kernel_program *program, ir_value workgroup) {
  const ir_value last_workgroup = ir_int(ir, kernel_count_attached_workgroups(&program->config) - 1);
  emit_reduction(ir, program, TERM_EXPRESSION, ir_min(ir, workgroup, last_workgroup), program->tile->local_limit_bytes);
}

const struct fusion_traits fusion_map_reduce_traits = {.emit = emit_map_reduce};
