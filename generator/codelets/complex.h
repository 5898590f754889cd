/* Complex arithmetic on pairs of IR values. */
#pragma once

#include "generator/ir/builder.h"
#include "shared/support/roots.h"

struct ir_complex {
  ir_value re, im;
};

struct ir_complex complex_zero(struct ir *ir, enum ir_type type);
struct ir_complex complex_add(struct ir *ir, struct ir_complex a, struct ir_complex b);
struct ir_complex complex_sub(struct ir *ir, struct ir_complex a, struct ir_complex b);
struct ir_complex complex_mul(struct ir *ir, struct ir_complex a, struct ir_complex b);
/* Replaces a and b by a + b and a - b. */
void complex_add_and_sub(struct ir *ir, struct ir_complex *a, struct ir_complex *b);
struct ir_complex complex_conjugate(struct ir *ir, struct ir_complex a);
struct ir_complex complex_times_i(struct ir *ir, struct ir_complex a);
struct ir_complex complex_scale(struct ir *ir, struct ir_complex a, long double factor);
struct ir_complex complex_rotate(struct ir *ir, struct ir_complex a, struct root factor);
struct ir_complex complex_select(struct ir *ir, ir_value condition, struct ir_complex a, struct ir_complex b);
/* Returns a, with a zero imaginary part where the condition holds. */
struct ir_complex complex_zero_imaginary_if(struct ir *ir, ir_value condition, struct ir_complex a);
