/* Emits the IR of an expression whose arrays and positions have been substituted. */
#pragma once

#include "generator/expression/expression.h"
#include "generator/ir/builder.h"

/* An expression's arguments are the kernel's last ones, so that they leave the others in their slots. */
static inline int expression_get_argument_slot(int index) { return IR_MAX_ARGUMENTS - 1 - index; }

/* One evaluation, in each thread. */
struct evaluation {
  const struct expression *expression;
  enum ir_type type;
  const ir_value *coordinates, *inputs;
  ir_value predicate;          /* none, or the threads that may access memory */
  ir_value *values;            /* by node: expression_evaluate() sets them */
  struct emitted_load **loads; /* null, or the head of a list in which evaluations share the loads of constant data */
};

/* Emits only the loads, and adds them to `loads`. Arithmetic that precedes a later evaluation's loads would hold its
 * results in registers until those have arrived. */
void expression_preload(struct ir *ir, struct evaluation *evaluation);
/* Emits all but the stores, so that the loads of several evaluations can precede any store. */
void expression_evaluate(struct ir *ir, struct evaluation *evaluation);
void expression_emit_stores(struct ir *ir, const struct evaluation *evaluation);
/* The value of an EXPRESSION_RESULT or an EXPRESSION_TERM. One that the expression lacks is zero. */
ir_value expression_get_effect(struct ir *ir, const struct evaluation *evaluation, enum expression_op op, int index);
/* The part of an expression that has the effects of one component. */
const struct expression *expression_extract_component(struct arena *arena, const struct expression *expression,
                                                      int64_t component);
