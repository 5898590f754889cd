/* The DFT of an even or odd real sequence of length R L, with about half the work of a general real DFT and the same
 * accuracy. Its steps are HALVE, a pass of even radix R, PACK, the passes of length L, UNPACK, and STEP_R2R_SCATTER.
 *
 * The first pass gives y_i[q], the sum of x[j] exp(-2 pi i j i / (R L)) over j = q modulo L. The DFT of y_i over q is
 * X[i], X[i + R], and so on. Since x is real, only i <= R / 2 is needed. Since x is also even, y_i is Hermitian. So the
 * pass needs only q <= L / 2, and the DFT of y_i is real, so two of them share one complex DFT as its two parts. That
 * leaves C = R / 4 + 1 DFTs of length L. For odd x, all of this holds for y_i times the imaginary unit. */
#include "kernels/steps/symmetric.h"

#include "generator/codelets/butterfly.h"
#include "kernels/description/r2r.h"
#include "kernels/tile/exchange.h"
#include "kernels/tile/hermitian.h"
#include "kernels/tile/twiddle.h"

/* STEP_SYMMETRIC_HALVE: keeps the first inner_size elements of each of the `size` = R runs of length L. */
static void emit_halve(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  struct element_list inputs = element_list_copy(tile, requested, requested->count);
  for (int e = 0; e < inputs.count; e++) {
    ir_value *const position = &inputs.element[e].position[step->axis];
    const ir_value q = ir_mod(ir, *position, step->inner_size), run = ir_div(ir, *position, step->inner_size);
    *position = ir_imad(ir, run, tile->extent[step_index][step->axis] / step->size, q);
  }
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value = inputs.element[e].value;
}

const struct step_traits step_symmetric_halve_traits = {
    .extent_rule = EXTENT_FROM_SIZE, .dataflow.makes_next_pass_real = true, .emit = emit_halve};

/* Each butterfly gives the elements q and L - q of each of the C sequences. */
static void get_packed_elements(struct tile *tile, int step_index, struct element_list *resident) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  const int radix = step[-1].size;
  struct element_list packed = element_list_create(tile, resident->count / radix * 2 * step->inner_size);
  for (const struct element *first = resident->element; first < resident->element + resident->count; first += radix) {
    const ir_value q = first->position[step->axis], length = ir_int(ir, step->size);
    const ir_value negated = ir_isub(ir, length, q), mirror = ir_min(ir, negated, ir_int(ir, step->size - 1));
    const ir_value is_distinct = ir_not(ir, hermitian_is_real(ir, step->size, q));
    for (int e = 0; e < 2 * step->inner_size; e++) {
      struct element *const element = &packed.element[packed.count++];
      *element = *first;
      element->position[step->axis] = ir_imad(ir, e % 2 ? mirror : q, step->inner_size, ir_int(ir, e / 2));
      element->is_active = e % 2 ? ir_and(ir, first->is_active, is_distinct) : first->is_active;
    }
  }
  *resident = packed;
}

/* STEP_SYMMETRIC_PACK: from the first pass's outputs to inner_size = C interleaved sequences of length `size` = L. */
static void emit_pack(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  const int radix = step[-1].size;
  struct element_list inputs = tile_get_resident(tile, step_index);
  tile_request(tile, step_index, &inputs);
  struct element_list packed = inputs;
  get_packed_elements(tile, step_index, &packed);
  struct element *output = packed.element;
  for (const struct element *first = inputs.element; first < inputs.element + inputs.count; first += radix) {
    struct ir_complex y[MAX_RADIX];
    for (int i = 0; i < radix; i++) {
      const struct ir_complex value = 2 * i <= radix ? first[i].value : complex_zero(ir, tile->program->type);
      y[i] = r2r_is_sine(step->r2r) ? complex_times_i(ir, value) : value;
    }
    twiddle_butterfly(tile, radix, step->size, first->position[step->axis], y);
    for (int sequence = 0; sequence < step->inner_size; sequence++) {
      const struct ir_complex second = complex_times_i(ir, y[sequence + step->inner_size]);
      output++->value = complex_add(ir, y[sequence], second);
      output++->value = complex_conjugate(ir, complex_sub(ir, y[sequence], second));
    }
  }
  tile_exchange(tile, step_index, &packed, requested);
}

static int64_t get_pack_write_distance(const struct step *step) { return step->inner_size; }

const struct step_traits step_symmetric_pack_traits = {
    .name = "pack",
    .extent_rule = EXTENT_FROM_SIZE,
    .cost = {.arithmetic = 8, .integer = 1, .table_loads = 0.4},
    .dataflow = {.exchanges_results = true, .resizes_exchange = true, .result = RESULT_COMPLEX},
    .emit = emit_pack,
    .update_resident = get_packed_elements,
    .get_write_distance = get_pack_write_distance};

/* One part of a transformed element is X[k], from the DFT of y_i. */
struct unpacked_index {
  ir_value i, k;
  ir_value is_mirrored; /* k is past the middle */
};

static struct unpacked_index get_unpacked_index(struct ir *ir, const struct step *step, const struct element *element,
                                                int part) {
  const int sequence_count = symmetric_count_sequences(step->inner_size);
  const ir_value position = element->position[step->axis];
  const ir_value i = ir_add_constant(ir, ir_mod(ir, position, sequence_count), (int64_t)part * sequence_count);
  const ir_value k = ir_imad(ir, ir_div(ir, position, sequence_count), step->inner_size, i);
  return (struct unpacked_index){i, k, ir_less(ir, ir_int(ir, step->size - 1), k)};
}

/* The DFTs of y_0 and y_(R/2) hold both X[k] and its mirror, and the last part may belong to no y_i. */
static void get_unpacked_elements(struct tile *tile, int step_index, struct element_list *resident) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  struct element_list parts = element_list_create(tile, 2 * resident->count);
  for (; parts.count < 2 * resident->count; parts.count++) {
    struct element *const part = &parts.element[parts.count];
    *part = resident->element[parts.count / 2];
    const struct unpacked_index index = get_unpacked_index(ir, step, part, parts.count % 2);
    const ir_value exists = ir_less(ir, index.i, ir_int(ir, step->inner_size / 2 + 1));
    const ir_value is_duplicate = ir_and(ir, index.is_mirrored, hermitian_is_real(ir, step->inner_size, index.i));
    part->is_active = ir_and(ir, part->is_active, ir_and(ir, exists, ir_not(ir, is_duplicate)));
    part->position[step->axis] = hermitian_get_stored_index(ir, 2 * ((int64_t)step->size - 1), index.k);
  }
  *resident = parts;
}

/* STEP_SYMMETRIC_UNPACK: from the DFTs of the sequences to the `size` distinct elements of X. inner_size is R. The next
 * step requests exactly the resident elements. */
static void emit_unpack(struct tile *tile, int step_index, struct element_list *requested) {
  struct ir *const ir = tile->ir;
  const struct step *const step = &tile->step[step_index];
  const ir_value zero = ir_real(ir, tile->program->type, 0);
  struct element_list inputs = tile_get_resident(tile, step_index);
  tile_request(tile, step_index, &inputs);
  for (int e = 0; e < requested->count; e++) {
    const struct element *const input = &inputs.element[e / 2];
    const ir_value part = e % 2 ? input->value.im : input->value.re;
    const ir_value is_mirrored = get_unpacked_index(ir, step, input, e % 2).is_mirrored;
    requested->element[e].value = r2r_is_sine(step->r2r)
                                      ? (struct ir_complex){zero, ir_select(ir, is_mirrored, part, ir_neg(ir, part))}
                                      : (struct ir_complex){part, zero};
  }
}

const struct step_traits step_symmetric_unpack_traits = {.extent_rule = EXTENT_SIZE_ONLY,
                                                         .cost.integer = 1,
                                                         .dataflow = {.scatters_stores = true, .result = RESULT_REAL},
                                                         .emit = emit_unpack,
                                                         .update_resident = get_unpacked_elements};
