/* The index permutations, signs and twiddles of each real-to-real type. */
#include "kernels/tile/r2r_maps.h"

#include <math.h>

#include "kernels/tile/twiddle.h"

static ir_value subtract_from(struct ir *ir, int64_t constant, ir_value a) {
  return ir_imad(ir, a, -1, ir_int(ir, constant));
}
static ir_value is_below(struct ir *ir, ir_value a, int64_t constant) { return ir_less(ir, a, ir_int(ir, constant)); }
static ir_value is_above(struct ir *ir, ir_value a, int64_t constant) { return ir_less(ir, ir_int(ir, constant), a); }
static ir_value clamp_to(struct ir *ir, ir_value a, int64_t constant) { return ir_min(ir, a, ir_int(ir, constant)); }

static ir_value negate_if(struct ir *ir, ir_value condition, ir_value value) {
  return ir_select(ir, condition, ir_neg(ir, value), value);
}

/* The index in x of v[j], where v = x[0], x[2], ..., x[3], x[1]. */
static ir_value get_even_odd_index(struct ir *ir, int64_t n, ir_value j) {
  const ir_value doubled = ir_imad(ir, j, 2, 0);
  return ir_min(ir, doubled, subtract_from(ir, 2 * n - 1, doubled));
}

/* Whether v[j] has an odd index in x. */
static ir_value is_in_second_half(struct ir *ir, int64_t n, ir_value j) { return is_above(ir, j, (n - 1) / 2); }

/* An inactive thread's index may be past the end of the DFT. */
static ir_value clamp_to_dft(struct ir *ir, const struct r2r_transform *transform, enum io_side side, ir_value j) {
  return clamp_to(ir, j, dft_get_extent(r2r_get_dft(transform->variant, transform->length), side) - 1);
}

static struct real_indices make_single_index(ir_value index, ir_value exists) {
  return (struct real_indices){1, {index}, {exists}};
}

/* Element m of a DST-I's odd extension is real m - 1. Elements 0 and n + 1 are zero. */
static struct real_indices get_odd_extension_index(struct ir *ir, int64_t n, ir_value m) {
  const ir_value is_after_first = is_above(ir, m, 0), index = ir_add_constant(ir, m, -1);
  return make_single_index(index, ir_and(ir, is_after_first, is_below(ir, m, n + 1)));
}

static struct real_indices get_input_indices(struct ir *ir, struct r2r_variant variant, int64_t n, ir_value j) {
  switch (r2r_get_cosine_type(variant)) {
  case TREEFFT_DCT1:
    return r2r_is_sine(variant) ? get_odd_extension_index(ir, n, ir_min(ir, j, subtract_from(ir, 2 * n + 2, j)))
                                : make_single_index(ir_min(ir, j, subtract_from(ir, 2 * n - 2, j)), 0);
  case TREEFFT_DCT2:
    return make_single_index(get_even_odd_index(ir, n, j), 0);
  case TREEFFT_DCT3: {
    const ir_value mirror = subtract_from(ir, n, j);
    return (struct real_indices){2, {j, mirror}, {0, is_above(ir, j, 0)}};
  }
  default: {
    if (n % 2)
      return make_single_index(get_even_odd_index(ir, n, j), 0);
    const ir_value doubled = ir_imad(ir, j, 2, 0);
    return (struct real_indices){.count = 2, .index = {doubled, subtract_from(ir, n - 1, doubled)}};
  }
  }
}

static struct real_indices get_output_indices(struct ir *ir, struct r2r_variant variant, int64_t n, ir_value k) {
  switch (r2r_get_cosine_type(variant)) {
  case TREEFFT_DCT1:
    return r2r_is_sine(variant) ? get_odd_extension_index(ir, n, k) : make_single_index(k, 0);
  case TREEFFT_DCT2: {
    const ir_value mirror = subtract_from(ir, n, k), is_after_first = is_above(ir, k, 0);
    return (struct real_indices){2, {k, mirror}, {0, ir_and(ir, is_after_first, is_below(ir, k, (n + 1) / 2))}};
  }
  case TREEFFT_DCT3:
    return make_single_index(get_even_odd_index(ir, n, k), 0);
  default:
    return n % 2 ? make_single_index(k, 0) : get_input_indices(ir, variant, n, k);
  }
}

struct real_indices r2r_get_real_indices(struct ir *ir, const struct r2r_transform *transform, enum io_side side,
                                         ir_value j) {
  const int type = transform->variant.type;
  const int64_t n = transform->length;
  struct real_indices indices = (side == LOAD ? get_input_indices : get_output_indices)(
      ir, transform->variant, n, clamp_to_dft(ir, transform, side, j));
  const bool is_reversed = side == LOAD ? type == TREEFFT_DST3 || type == TREEFFT_DST4 : type == TREEFFT_DST2;
  for (int i = 0; i < indices.count; i++) {
    const ir_value clamped = ir_max(ir, clamp_to(ir, indices.index[i], n - 1), 0);
    indices.index[i] = is_reversed ? subtract_from(ir, n - 1, clamped) : clamped;
  }
  return indices;
}

/* An orthogonal transform multiplies boundary inputs by sqrt(2), and divides boundary outputs by it. These are both
 * ends of a DCT-I, the input of type III at j = 0, and the output of type II at j = 0. The real part carries each of
 * them. */
static struct ir_complex weight_boundary(struct tile *tile, const struct r2r_transform *transform, enum io_side side,
                                         ir_value j, struct ir_complex value) {
  struct ir *const ir = tile->ir;
  const bool is_dct1 = transform->variant.type == TREEFFT_DCT1;
  const bool has_boundary =
      is_dct1 || r2r_get_cosine_type(transform->variant) == (side == LOAD ? TREEFFT_DCT3 : TREEFFT_DCT2);
  if (!transform->variant.is_orthogonal || !has_boundary)
    return value;
  ir_value is_boundary = equals_constant(ir, j, 0);
  if (is_dct1)
    is_boundary = ir_or(ir, is_boundary, equals_constant(ir, j, transform->length - 1));
  const ir_value weight = ir_real(ir, tile->program->type, side == LOAD ? M_SQRT2 : M_SQRT1_2);
  value.re = ir_select(ir, is_boundary, ir_mul(ir, value.re, weight), value.re);
  return value;
}

struct ir_complex r2r_compute_input(struct tile *tile, const struct r2r_transform *transform, ir_value j,
                                    struct ir_complex reals) {
  struct ir *const ir = tile->ir;
  const int64_t n = transform->length;
  const treefft_r2r_type cosine_type = r2r_get_cosine_type(transform->variant);
  j = clamp_to_dft(ir, transform, LOAD, j);
  reals = weight_boundary(tile, transform, LOAD, j, reals);
  if (transform->variant.type == TREEFFT_DST1)
    reals.re = negate_if(ir, is_above(ir, j, n + 1), reals.re);
  if (transform->variant.type == TREEFFT_DST2 || (cosine_type == TREEFFT_DCT4 && n % 2))
    reals.re = negate_if(ir, is_in_second_half(ir, n, j), reals.re);
  if (cosine_type == TREEFFT_DCT3 || cosine_type == TREEFFT_DCT4)
    return twiddle_half_circle(tile, (cosine_type == TREEFFT_DCT3 ? 4 : 2) * n, j, reals);
  return reals;
}

struct ir_complex r2r_compute_output(struct tile *tile, const struct r2r_transform *transform, ir_value k,
                                     struct ir_complex value) {
  struct ir *const ir = tile->ir;
  const int64_t n = transform->length;
  const bool is_sine = r2r_is_sine(transform->variant);
  k = clamp_to_dft(ir, transform, STORE, k);
  value = weight_boundary(tile, transform, STORE, k, value);
  switch (r2r_get_cosine_type(transform->variant)) {
  case TREEFFT_DCT1:
    return is_sine ? complex_times_i(ir, value) : value;
  case TREEFFT_DCT2:
    return complex_conjugate(ir, twiddle_half_circle(tile, 4 * n, k, complex_scale(ir, value, 2)));
  case TREEFFT_DCT3:
    return (struct ir_complex){is_sine ? negate_if(ir, is_in_second_half(ir, n, k), value.re) : value.re, value.im};
  default: {
    const struct root root = compute_unit_root(1, 8 * n);
    value = twiddle_half_circle(tile, (n % 2 ? 4 : 2) * n, k,
                                complex_rotate(ir, value, (struct root){2 * root.re, 2 * root.im}));
    if (is_sine && n % 2) {
      const ir_value parity = ir_mod(ir, k, 2);
      value.re = negate_if(ir, is_above(ir, parity, 0), value.re);
    }
    return is_sine ? value : complex_conjugate(ir, value);
  }
  }
}

struct ir_complex reals_combine(struct tile *tile, const struct real_indices *indices, const struct element *reals) {
  const ir_value zero = ir_real(tile->ir, tile->program->type, 0);
  ir_value parts[2] = {zero, zero};
  for (int i = 0; i < indices->count; i++)
    parts[i] = ir_select(tile->ir, indices->exists[i], reals[i].value.re, zero);
  return (struct ir_complex){parts[0], parts[1]};
}

void reals_separate(struct tile *tile, const struct real_indices *indices, struct ir_complex value,
                    struct element *reals) {
  for (int i = 0; i < indices->count; i++)
    reals[i].value = (struct ir_complex){i ? value.im : value.re, ir_real(tile->ir, tile->program->type, 0)};
}
