/* Index and value arithmetic on Hermitian sequences. */
#include "kernels/tile/hermitian.h"

#include "kernels/tile/twiddle.h"

/* The first and the last minimum only tell the IR the range of the result. */
ir_value hermitian_get_stored_index(struct ir *ir, int64_t length, ir_value k) {
  k = ir_min(ir, k, ir_int(ir, length));
  const ir_value stored_index = ir_min(ir, k, ir_isub(ir, ir_int(ir, length), k));
  return ir_min(ir, stored_index, ir_int(ir, length / 2));
}

struct ir_complex hermitian_get_value(struct ir *ir, int64_t length, ir_value k, struct ir_complex stored) {
  const ir_value is_mirrored = ir_less(ir, ir_int(ir, length / 2), k);
  stored.im = ir_select(ir, is_mirrored, ir_neg(ir, stored.im), stored.im);
  return complex_zero_imaginary_if(ir, hermitian_is_real(ir, length, k), stored);
}

ir_value hermitian_is_real(struct ir *ir, int64_t length, ir_value k) {
  const ir_value is_first = equals_constant(ir, k, 0);
  return length % 2 ? is_first : ir_or(ir, is_first, equals_constant(ir, k, length / 2));
}

ir_value hermitian_wrap_index(struct ir *ir, int64_t n, ir_value k) {
  const ir_value is_past_end = equals_constant(ir, k, n), clamped = ir_min(ir, k, ir_int(ir, n - 1));
  return ir_select(ir, is_past_end, ir_int(ir, 0), clamped);
}

struct element_list hermitian_request_with_mirrors(struct tile *tile, int step_index,
                                                   const struct element_list *requested, int64_t n) {
  struct ir *const ir = tile->ir;
  const int axis = tile->step[step_index].axis;
  struct element_list inputs = element_list_copy(tile, requested, 2 * requested->count);
  for (int e = 0; e < requested->count; e++) {
    inputs.element[inputs.count] = requested->element[e];
    const ir_value end = ir_int(ir, n);
    inputs.element[inputs.count++].position[axis] =
        ir_isub(ir, end, ir_min(ir, requested->element[e].position[axis], end));
  }
  for (int e = 0; tile->extent[step_index][axis] == n && e < inputs.count; e++)
    inputs.element[e].position[axis] = hermitian_wrap_index(ir, n, inputs.element[e].position[axis]);
  tile_request(tile, step_index, &inputs);
  return inputs;
}

struct hermitian_terms hermitian_compute_terms(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                               struct ir_complex mirror) {
  struct ir *const ir = tile->ir;
  const struct ir_complex c = complex_conjugate(ir, mirror), sum = complex_add(ir, value, c);
  return (struct hermitian_terms){sum,
                                  complex_times_i(ir, twiddle_half_circle(tile, 2 * n, k, complex_sub(ir, value, c)))};
}

struct ir_complex hermitian_split(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                  struct ir_complex mirror) {
  struct ir *const ir = tile->ir;
  const struct hermitian_terms terms = hermitian_compute_terms(tile, n, k, value, mirror);
  value = complex_scale(ir, complex_sub(ir, terms.sum, terms.difference), 0.5L);
  return complex_zero_imaginary_if(ir, equals_constant(ir, k, n), value);
}

struct ir_complex hermitian_merge(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                  struct ir_complex mirror) {
  struct ir *const ir = tile->ir;
  const ir_value is_first = equals_constant(ir, k, 0);
  value = complex_zero_imaginary_if(ir, is_first, value);
  const struct hermitian_terms terms =
      hermitian_compute_terms(tile, n, k, value, complex_zero_imaginary_if(ir, is_first, mirror));
  return complex_add(ir, terms.sum, terms.difference);
}
