/* The IR's real functions. Only pointwise stages use them, so they are evaluated one thread at a time. */
#include <math.h>

#include "library/backend/cpu/interpreter/workgroup_state.h"

/* A quotient or a root that is rounded to double and then to float is correctly rounded. */
static double evaluate_in_double(enum ir_op op, enum ir_type type, double a, double b) {
  const int max_exponent = type == IR_F32 ? 127 : 1023;
  switch (op) {
  case IR_QUOTIENT:
    return a / b;
  case IR_SQRT:
    return sqrt(a);
  case IR_FLOOR:
    return floor(a);
  case IR_POWER_OF_TWO:
    return ldexp(1, (int)fmin(fmax(a, -max_exponent), max_exponent));
  default:
    return fmax(fmin(logb(a), max_exponent + 1), -max_exponent);
  }
}

union ir_argument evaluate_real_function(const struct ir_node *node, enum ir_type operand_type, union ir_argument a,
                                         union ir_argument b) {
  if (node->op == IR_TO_REAL)
    return node->type == IR_F32 ? (union ir_argument){.f32 = (float)a.integer}
                                : (union ir_argument){.f64 = (double)a.integer};
  const double x = operand_type == IR_F32 ? a.f32 : a.f64, y = operand_type == IR_F32 ? b.f32 : b.f64;
  if (node->type == IR_BOOL)
    return (union ir_argument){.integer = node->op == IR_REAL_LESS ? x < y : x == y};
  const double result = evaluate_in_double(node->op, node->type, x, y);
  return node->type == IR_F32 ? (union ir_argument){.f32 = (float)result} : (union ir_argument){.f64 = result};
}

void execute_real_function(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  const struct ir_node *const node = get_node(workgroup, instruction->immediate);
  const enum ir_type operand_type = get_node(workgroup, node->operand[0])->type;
  char *const results = workgroup->frame + instruction->operands[0];
  for (size_t thread = 0; thread < instruction->thread_count; thread++) {
    union ir_argument operands[2] = {};
    for (int i = 0; i < 2; i++) {
      const char *const slot = workgroup->frame + instruction->operands[1 + i];
      if (operand_type == IR_F32)
        operands[i].f32 = ((const float *)slot)[thread];
      else
        operands[i].integer = ((const int64_t *)slot)[thread];
    }
    const union ir_argument result = evaluate_real_function(node, operand_type, operands[0], operands[1]);
    if (node->type == IR_F32)
      ((float *)results)[thread] = result.f32;
    else
      ((int64_t *)results)[thread] = result.integer;
  }
}
