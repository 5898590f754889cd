/* STEP_REAL_PRODUCT: a real split, a pointwise stage that is a plain product, a conjugation and a real merge along axis
 * 0, multiplied out into one step.
 *
 * Z, C and w are as in real_split.c. With H entry k of the factor, G the conjugate of its entry n - k, and
 * w^k = c - i s, the result is the conjugate of
 *
 *   (H + G) C - i (H - G) (c Z + i s C). */
#include "kernels/io/accessor.h"
#include "kernels/tile/hermitian.h"
#include "kernels/tile/twiddle.h"

static void emit_real_product(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const int64_t n = tile->extent[step_index][0];
  const int factor = tile->program->pointwise.operand;
  const struct element_list inputs = hermitian_request_with_mirrors(tile, step_index, requested, n);
  const ir_value zero = ir_real(ir, tile->program->type, 0);
  const struct ir_complex one = {ir_real(ir, tile->program->type, 1), zero};
  for (int e = 0; e < requested->count; e++) {
    struct element *const element = &requested->element[e];
    const ir_value k = element->position[0], is_first = equals_constant(ir, k, 0);
    struct element mirror = *element;
    mirror.position[0] = ir_isub(ir, ir_int(ir, n), k);
    const struct ir_complex h = complex_zero_imaginary_if(ir, is_first, tile_lookup(tile, factor, element));
    const struct ir_complex g =
        complex_conjugate(ir, complex_zero_imaginary_if(ir, is_first, tile_lookup(tile, factor, &mirror)));
    const struct ir_complex z = inputs.element[e].value;
    const struct ir_complex c = complex_conjugate(ir, inputs.element[requested->count + e].value);
    const struct ir_complex root = twiddle_half_circle(tile, 2 * n, k, one);
    const struct ir_complex cosine_term = complex_mul(ir, z, (struct ir_complex){root.re, zero});
    const struct ir_complex mixed =
        complex_sub(ir, cosine_term, complex_mul(ir, c, (struct ir_complex){zero, root.im}));
    const struct ir_complex difference_term = complex_times_i(ir, complex_mul(ir, mixed, complex_sub(ir, h, g)));
    const struct ir_complex sum_term = complex_mul(ir, c, complex_add(ir, h, g));
    element->value = complex_conjugate(ir, complex_sub(ir, sum_term, difference_term));
  }
}

const struct step_traits step_real_product_traits = {
    .name = "real-product",
    .cost = {.arithmetic = 14, .integer = 1, .table_loads = 1},
    .dataflow = {.reads_mirrors = true, .reads_operands = true, .local_reads = 2},
    .emit = emit_real_product};
