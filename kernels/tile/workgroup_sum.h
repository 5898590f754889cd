/* Sums over the threads of a workgroup, through local memory and in a fixed order. */
#pragma once

#include "generator/ir/builder.h"

/* The threads as a matrix, each of whose columns is summed. */
struct thread_matrix {
  ir_value row, column;
  int32_t row_count, column_count;
};

/* Replaces each of a thread's `count` values by the total of its column, in the threads of row 0. It uses at most
 * `limit_bytes` of local memory, which must hold a value for each thread. */
void workgroup_sum(struct ir *ir, const struct thread_matrix *threads, int32_t limit_bytes, int count,
                   ir_value *values);
