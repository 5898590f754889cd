/* The split and the merge of real_split.c, without an exchange and with half the arithmetic. The pass before the split,
 * or after the merge, gives each thread a butterfly together with its mirror. Its radix r and its number s of
 * butterflies along the axis must be even.
 *
 * A thread holds the butterflies A = j and B = s - j, so element t of A is the mirror of element r - 1 - t of B. The
 * thread with j = 0 holds B = s / 2 instead, and there each butterfly is its own mirror. In both cases the thread works
 * on r pairs of elements (k, n - k). The thread with j = 0 also has element n / 2, which has no partner. */
#include "kernels/tile/exchange.h"
#include "kernels/tile/hermitian.h"

struct butterfly_pair {
  struct element *a, *b;
  ir_value is_first; /* j = 0 */
};

static struct butterfly_pair get_butterfly_pair(struct tile *tile, const struct step *pass,
                                                const struct element_list *elements, int pair_index) {
  struct element *const a = &elements->element[2 * pair_index * pass->size];
  return (struct butterfly_pair){a, a + pass->size, equals_constant(tile->ir, a->position[pass->axis], 0)};
}

/* The elements of X that belong to a list of elements of Z. Each pair of butterflies has 2 r + 1: the r pairs, and then
 * element n / 2. */
static struct element_list list_hermitian_elements(struct tile *tile, const struct step *pass, int64_t n,
                                                   const struct element_list *z) {
  struct ir *const ir = tile->ir;
  const int radix = pass->size, pair_count = z->count / (2 * radix);
  const int64_t s = n / radix;
  struct element_list x = element_list_create(tile, pair_count * (2 * radix + 1));
  for (int pair_index = 0; pair_index < pair_count; pair_index++) {
    const struct butterfly_pair pair = get_butterfly_pair(tile, pass, z, pair_index);
    struct element element = *pair.a;
    const ir_value j = element.position[pass->axis], upper_j = ir_select(ir, pair.is_first, ir_int(ir, s / 2), j);
    for (int t = 0; t < radix; t++) {
      const ir_value k = ir_add_constant(ir, 2 * t < radix ? j : upper_j, t * s);
      element.position[pass->axis] = k;
      x.element[x.count++] = element;
      element.position[pass->axis] = ir_isub(ir, ir_int(ir, n), k);
      x.element[x.count++] = element;
    }
    element.position[pass->axis] = ir_int(ir, n / 2);
    element.is_active = ir_and(ir, element.is_active, pair.is_first);
    x.element[x.count++] = element;
  }
  return x;
}

static void get_split_outputs(struct tile *tile, int step_index, struct element_list *resident) {
  const struct step *const pass = &tile->step[step_index - 1];
  *resident = list_hermitian_elements(tile, pass, tile->extent[step_index][pass->axis], resident);
}

/* STEP_PAIRED_SPLIT */
static void emit_paired_split(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const pass = &tile->step[step_index - 1];
  const int radix = pass->size;
  const int64_t n = tile->extent[step_index][pass->axis];
  struct element_list z = tile_get_resident(tile, step_index);
  tile_request(tile, step_index, &z);
  const struct element_list x = list_hermitian_elements(tile, pass, n, &z);
  struct element *output = x.element;
  for (int pair_index = 0; output < x.element + x.count; pair_index++) {
    const struct butterfly_pair pair = get_butterfly_pair(tile, pass, &z, pair_index);
    for (int t = 0; t < radix; t++, output += 2) {
      struct ir_complex value = pair.a[t].value, mirror = pair.b[radix - 1 - t].value;
      if (2 * t < radix)
        mirror = complex_select(ir, pair.is_first, pair.a[(radix - t) % radix].value, mirror);
      else
        value = complex_select(ir, pair.is_first, pair.b[t].value, value);
      struct hermitian_terms terms = hermitian_compute_terms(tile, n, output->position[pass->axis], value, mirror);
      terms.difference = complex_scale(ir, terms.difference, 0.5L);
      terms.sum = complex_scale(ir, terms.sum, 0.5L);
      output[0].value = complex_sub(ir, terms.sum, terms.difference);
      output[1].value = complex_conjugate(ir, complex_add(ir, terms.sum, terms.difference));
    }
    output++->value = complex_conjugate(ir, pair.a[radix / 2].value);
  }
  tile_exchange(tile, step_index, &x, requested);
}

const struct step_traits step_paired_split_traits = {
    .name = "split-pairs",
    .extent_rule = EXTENT_ONE_INDEX_MORE,
    .cost = {.arithmetic = 21, .integer = 1.6},
    .dataflow = {.exchanges_results = true, .pairs_previous_pass = true},
    .emit = emit_paired_split,
    .update_resident = get_split_outputs};

/* STEP_PAIRED_MERGE */
static void emit_paired_merge(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const pass = &tile->step[step_index + 1];
  const int radix = pass->size;
  const int64_t n = tile->extent[step_index + 1][pass->axis];
  struct element_list x = list_hermitian_elements(tile, pass, n, requested);
  tile_request(tile, step_index, &x);
  for (int pair_index = 0; pair_index * (2 * radix + 1) < x.count; pair_index++) {
    const struct butterfly_pair pair = get_butterfly_pair(tile, pass, requested, pair_index);
    struct element *const merged = &x.element[pair_index * (2 * radix + 1)];
    for (int e = 0; e < 2; e++)
      merged[e].value = complex_zero_imaginary_if(ir, pair.is_first, merged[e].value);
    for (struct element *input = merged; input < merged + 2 * radix; input += 2) {
      const struct hermitian_terms terms =
          hermitian_compute_terms(tile, n, input->position[pass->axis], input[0].value, input[1].value);
      input[0].value = complex_add(ir, terms.sum, terms.difference);
      input[1].value = complex_conjugate(ir, complex_sub(ir, terms.sum, terms.difference));
    }
    for (int upper = radix / 2; upper < radix; upper++) {
      const int lower = radix - 1 - upper;
      const struct ir_complex value = merged[2 * upper].value;
      const struct ir_complex value_if_first =
          2 * upper == radix ? complex_scale(ir, merged[2 * radix].value, 2) : merged[2 * (radix - upper) + 1].value;
      pair.a[lower].value = merged[2 * lower].value;
      pair.a[upper].value = complex_select(ir, pair.is_first, value_if_first, value);
      pair.b[lower].value = merged[2 * upper + 1].value;
      pair.b[upper].value = complex_select(ir, pair.is_first, value, merged[2 * lower + 1].value);
    }
  }
}

const struct step_traits step_paired_merge_traits = {.name = "merge-pairs",
                                                     .extent_rule = EXTENT_ONE_INDEX_LESS,
                                                     .cost = {.arithmetic = 34, .integer = 2},
                                                     .dataflow.pairs_next_pass = true,
                                                     .emit = emit_paired_merge};
