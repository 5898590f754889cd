/* Complex arithmetic. Nodes are created in separate statements because C leaves the evaluation order of arguments
 * unspecified, and the kernel must not depend on the compiler that built the library. */
#include "generator/codelets/complex.h"

#include <math.h>

struct ir_complex complex_zero(struct ir *ir, enum ir_type type) {
  const ir_value zero = ir_real(ir, type, 0);
  return (struct ir_complex){zero, zero};
}

struct ir_complex complex_add(struct ir *ir, struct ir_complex a, struct ir_complex b) {
  const ir_value re = ir_add(ir, a.re, b.re);
  return (struct ir_complex){re, ir_add(ir, a.im, b.im)};
}

struct ir_complex complex_sub(struct ir *ir, struct ir_complex a, struct ir_complex b) {
  const ir_value re = ir_sub(ir, a.re, b.re);
  return (struct ir_complex){re, ir_sub(ir, a.im, b.im)};
}

static struct ir_complex multiply_by_real(struct ir *ir, struct ir_complex a, ir_value factor) {
  const ir_value re = ir_mul(ir, a.re, factor);
  return (struct ir_complex){re, ir_mul(ir, a.im, factor)};
}

struct ir_complex complex_mul(struct ir *ir, struct ir_complex a, struct ir_complex b) {
  const struct ir_complex real_product = multiply_by_real(ir, a, b.re);
  return complex_add(ir, real_product, multiply_by_real(ir, complex_times_i(ir, a), b.im));
}

/* If b is a complex product, both of its terms fuse into the sum, and the difference is 2 a minus the sum. That takes
 * six instructions in place of eight. */
void complex_add_and_sub(struct ir *ir, struct ir_complex *a, struct ir_complex *b) {
  ir_value re[2], im[2];
  struct ir_complex sum = *a;
  if (ir_match_product_sum(ir, b->re, re) && ir_match_product_sum(ir, b->im, im)) {
    for (int term = 0; term < 2; term++)
      sum = complex_add(ir, sum, (struct ir_complex){re[term], im[term]});
    *b = complex_sub(ir, complex_scale(ir, *a, 2), sum);
  } else {
    sum = complex_add(ir, sum, *b);
    *b = complex_sub(ir, *a, *b);
  }
  *a = sum;
}

struct ir_complex complex_conjugate(struct ir *ir, struct ir_complex a) {
  return (struct ir_complex){a.re, ir_neg(ir, a.im)};
}
struct ir_complex complex_times_i(struct ir *ir, struct ir_complex a) {
  return (struct ir_complex){ir_neg(ir, a.im), a.re};
}

struct ir_complex complex_scale(struct ir *ir, struct ir_complex a, long double factor) {
  return multiply_by_real(ir, a, ir_real(ir, ir_get_node(ir, a.re)->type, (double)factor));
}

/* a (c + i s) = c (a + i a s / c). The multiplication by c is free, because it is fused into the next addition. */
struct ir_complex complex_rotate(struct ir *ir, struct ir_complex a, struct root factor) {
  if (fabsl(factor.im) > fabsl(factor.re))
    return complex_rotate(ir, complex_times_i(ir, a), (struct root){factor.im, -factor.re});
  if (factor.im == 0)
    return complex_scale(ir, a, factor.re);
  return complex_scale(ir, complex_add(ir, a, complex_scale(ir, complex_times_i(ir, a), factor.im / factor.re)),
                       factor.re);
}

struct ir_complex complex_select(struct ir *ir, ir_value condition, struct ir_complex a, struct ir_complex b) {
  const ir_value re = ir_select(ir, condition, a.re, b.re);
  return (struct ir_complex){re, ir_select(ir, condition, a.im, b.im)};
}

struct ir_complex complex_zero_imaginary_if(struct ir *ir, ir_value condition, struct ir_complex a) {
  return (struct ir_complex){a.re, ir_select(ir, condition, ir_real(ir, ir_get_node(ir, a.im)->type, 0), a.im)};
}
