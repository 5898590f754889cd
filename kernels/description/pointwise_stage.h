/* A pointwise stage: what a tile program does at each position after its first transform. */
#pragma once

#include <stdint.h>

#include "shared/support/plain_data.h"

enum pointwise_kind : int8_t {
  POINTWISE_NONE,
  POINTWISE_PRODUCT,   /* multiplies by the entry of a lookup operand */
  POINTWISE_EXPRESSION /* evaluates the kernel's STAGE_EXPRESSION */
};

/* A zeroed stage is absent. An expression's nodes are not here, because the planner needs only this summary. */
struct pointwise_stage {
  enum pointwise_kind kind;
  /* The factor of a product. For an expression, this operand is never accessed: its coordinates are the expression's,
   * and its strides are those of the largest array that the expression reads. */
  int8_t operand;
  bool reads_array;
  /* With sums, each workgroup stores its total of each to this pointer argument of the expression: at the index of the
   * batch item, the sum and the workgroup, from the slowest. */
  int8_t sum_argument;
  int32_t sum_count;
  int32_t cost; /* the instructions of one evaluation of the expression */
  /* With an AXIS_SERIAL, the results of its iterations are added up. Each starts this many positions of axis 0 after
   * the one before. */
  int32_t overlap_shift;
};
ASSERT_NO_PADDING(struct pointwise_stage, kind, operand, reads_array, sum_argument, sum_count, cost, overlap_shift);

static inline struct pointwise_stage pointwise_make_product(int operand) {
  return (struct pointwise_stage){.kind = POINTWISE_PRODUCT, .operand = (int8_t)operand, .reads_array = true};
}

/* A bit for the stage's operand. */
static inline uint32_t pointwise_get_operand_mask(const struct pointwise_stage *stage) {
  return (uint32_t)(stage->kind != POINTWISE_NONE) << stage->operand;
}
