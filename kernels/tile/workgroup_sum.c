/* A tree of sums in local memory, which holds a matrix of terms for each of a group of values. */
#include "kernels/tile/workgroup_sum.h"

#include "shared/support/integer_math.h"

/* Of the tree. A greater one needs fewer barriers. */
constexpr int FAN_IN = 8;

struct term_matrices {
  struct ir *ir;
  const struct thread_matrix *threads;
  enum ir_type type;
};

static struct ir_access make_access(const struct term_matrices *terms, ir_value matrix, ir_value row,
                                    ir_value predicate) {
  struct ir *const ir = terms->ir;
  const ir_value line = ir_imad(ir, matrix, terms->threads->row_count, row);
  return (struct ir_access){.storage = terms->type == IR_F64 ? IR_STORAGE_F64 : IR_STORAGE_F32,
                            .width = 1,
                            .local = true,
                            .index = ir_imad(ir, line, terms->threads->column_count, terms->threads->column),
                            .predicate = predicate};
}

/* Adds the rows first_row, first_row + spacing, ... that are below `row_count`. */
static ir_value add_rows(const struct term_matrices *terms, ir_value matrix, ir_value first_row, int64_t spacing,
                         int64_t row_count, ir_value predicate) {
  struct ir *const ir = terms->ir;
  ir_value total = ir_real(ir, terms->type, 0);
  for (int64_t offset = 0; offset < row_count; offset += spacing) {
    const ir_value row = ir_add_constant(ir, first_row, offset);
    const ir_value exists = ir_and(ir, predicate, ir_less(ir, row, ir_int(ir, row_count)));
    const struct ir_access access = make_access(terms, matrix, row, exists);
    ir_value term = 0;
    ir_load(ir, &access, &term);
    total = ir_add(ir, total, term);
  }
  return total;
}

/* The rows of threads share the sums of all matrices. Returns the number of rows that remain in each. */
static int64_t reduce_level(const struct term_matrices *terms, int matrix_count, int64_t row_count) {
  struct ir *const ir = terms->ir;
  const int64_t remaining = divide_up(row_count, FAN_IN), task_count = matrix_count * remaining;
  for (int64_t first = 0; first < task_count; first += terms->threads->row_count) {
    const ir_value task = ir_add_constant(ir, terms->threads->row, first);
    const ir_value has_task = ir_less(ir, task, ir_int(ir, task_count));
    const ir_value matrix = ir_div(ir, task, remaining), row = ir_mod(ir, task, remaining);
    const ir_value total = add_rows(terms, matrix, row, remaining, row_count, has_task);
    const struct ir_access access = make_access(terms, matrix, row, has_task);
    ir_store(ir, &access, &total);
  }
  ir_barrier(ir);
  return remaining;
}

void workgroup_sum(struct ir *ir, const struct thread_matrix *threads, int32_t limit_bytes, int count,
                   ir_value *values) {
  if (threads->row_count == 1 || !count)
    return;
  const struct term_matrices terms = {ir, threads, ir_get_node(ir, values[0])->type};
  const int64_t matrix_bytes = (int64_t)threads->row_count * threads->column_count * (terms.type == IR_F64 ? 8 : 4);
  const int group_size = (int)minimum(count, maximum(limit_bytes / matrix_bytes, 1));
  ir->config.local_bytes = (int32_t)maximum(ir->config.local_bytes, group_size * matrix_bytes);
  const ir_value first_row = ir_int(ir, 0), has_result = ir_equal(ir, threads->row, first_row);
  for (int first = 0; first < count; first += group_size) {
    const int matrix_count = (int)minimum(group_size, count - first);
    ir_barrier(ir);
    for (int m = 0; m < matrix_count; m++) {
      const struct ir_access access = make_access(&terms, ir_int(ir, m), threads->row, 0);
      ir_store(ir, &access, &values[first + m]);
    }
    ir_barrier(ir);
    int64_t row_count = threads->row_count;
    while (row_count * matrix_count > 2 * FAN_IN && row_count > 1)
      row_count = reduce_level(&terms, matrix_count, row_count);
    for (int m = 0; m < matrix_count; m++)
      values[first + m] = add_rows(&terms, ir_int(ir, m), first_row, 1, row_count, has_result);
  }
}
