/* The I/O operations that change only an element's value. */
#include "kernels/io/transfer.h"
#include "kernels/tile/table_loads.h"
#include "kernels/tile/twiddle.h"

static struct ir_complex conjugate_value(const struct accessor *accessor, const struct io_op *, ir_value,
                                         struct ir_complex value) {
  return complex_conjugate(accessor->tile->ir, value);
}

const struct io_op_traits io_conjugate_traits = {.name = "conjugate", .map_value = conjugate_value};

static struct ir_complex multiply_by_i(const struct accessor *accessor, const struct io_op *, ir_value,
                                       struct ir_complex value) {
  return complex_times_i(accessor->tile->ir, value);
}

const struct io_op_traits io_times_i_traits = {.name = "turn", .map_value = multiply_by_i};

static ir_value multiply_by_argument(const struct accessor *accessor, ir_value value, int argument) {
  struct ir *const ir = accessor->tile->ir;
  return ir_mul(ir, value, ir_argument(ir, argument, accessor->tile->program->type));
}

/* Multiplies the imaginary part by an argument, 1 or -1, so that one kernel serves both directions. */
static struct ir_complex apply_sign(const struct accessor *accessor, const struct io_op *, ir_value,
                                    struct ir_complex value) {
  return (struct ir_complex){value.re, multiply_by_argument(accessor, value.im, ARGUMENT_SIGN)};
}

const struct io_op_traits io_sign_traits = {.name = "sign", .cost.arithmetic = 0.4, .map_value = apply_sign};

/* Multiplies each part by an argument. */
static struct ir_complex apply_scale(const struct accessor *accessor, const struct io_op *, ir_value,
                                     struct ir_complex value) {
  const bool is_external = accessor->operand->space == SPACE_EXTERNAL;
  const int argument = is_external ? ARGUMENT_SCALE : ARGUMENT_INTERMEDIATE_SCALE;
  value.re = multiply_by_argument(accessor, value.re, argument);
  value.im = multiply_by_argument(accessor, value.im, argument + is_external);
  return value;
}

const struct io_op_traits io_scale_traits = {.name = "scale", .cost.arithmetic = 0.4, .map_value = apply_scale};

/* Multiplies by exp(-2 pi i j (k + twiddle_k_origin) / length). */
static void apply_twiddles(const struct accessor *accessor, const struct io_op *op) {
  struct ir *const ir = accessor->tile->ir;
  ir_value *const j = ARENA_NEW(ir->arena, ir_value, accessor->elements.count);
  ir_value *const k = ARENA_NEW(ir->arena, ir_value, accessor->elements.count);
  for (int e = 0; e < accessor->elements.count; e++) {
    j[e] = accessor->address[e].coordinate[op->coordinate];
    k[e] = ir_add_constant(ir, accessor->address[e].coordinate[op->coordinate + 1], op->twiddle_k_origin);
  }
  twiddle_elements(accessor->tile, op->length, &accessor->elements, j, k);
}

const struct io_op_traits io_twiddle_traits = {.name = "twiddle",
                                               .is_in_plan_text = true,
                                               .coordinate_count = 2,
                                               .cost.arithmetic = 3.6,
                                               .map_all_values = apply_twiddles};

/* Multiplies by exp(-pi i (j - chirp_origin)^2 / length). */
static struct ir_complex multiply_by_chirp(const struct accessor *accessor, const struct io_op *op, ir_value j,
                                           struct ir_complex value) {
  const struct table chirp = {.kind = TABLE_CHIRP, .length = op->length, .count = op->length};
  struct ir *const ir = accessor->tile->ir;
  const ir_value offset = ir_add_constant(ir, j, -op->chirp_origin), negated = ir_imad(ir, offset, -1, 0);
  const ir_value is_negative = ir_less(ir, offset, ir_int(ir, 0));
  const ir_value distance = ir_max(ir, ir_select(ir, is_negative, negated, offset), 0);
  return complex_mul(ir, value, table_load_complex(accessor->tile, chirp, distance));
}

const struct io_op_traits io_chirp_traits = {.name = "chirp",
                                             .is_in_plan_text = true,
                                             .coordinate_count = 1,
                                             .cost = {.arithmetic = 0.39, .integer = 1.4, .table_loads = 0.041},
                                             .streamed_table_loads = 0.5,
                                             .map_value = multiply_by_chirp};

/* Weights half of a Hermitian sequence of odd length, so that the real part of its DFT is the DFT of the whole. */
static struct ir_complex weight_one_sided(const struct accessor *accessor, const struct io_op *, ir_value j,
                                          struct ir_complex value) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value is_first = equals_constant(ir, j, 0);
  const struct ir_complex doubled = complex_scale(ir, value, 2);
  return complex_select(ir, is_first, complex_zero_imaginary_if(ir, is_first, value), doubled);
}

const struct io_op_traits io_one_sided_traits = {
    .name = "one-sided", .coordinate_count = 1, .cost = {.arithmetic = 1, .integer = 1}, .map_value = weight_one_sided};

/* Multiplies by entry j of a lookup operand, such as a window. */
static struct ir_complex multiply_by_entry(const struct accessor *accessor, const struct io_op *op, ir_value j,
                                           struct ir_complex value) {
  return complex_mul(accessor->tile->ir, value, lookup_entry(accessor->tile, op->operand, j));
}

const struct io_op_traits io_multiply_traits = {.name = "window",
                                                .is_in_plan_text = true,
                                                .coordinate_count = 1,
                                                .reads_operand = true,
                                                .cost = {.arithmetic = 2, .table_loads = 1},
                                                .map_value = multiply_by_entry};

/* Takes the squared modulus. */
static struct ir_complex compute_power(const struct accessor *accessor, const struct io_op *, ir_value,
                                       struct ir_complex value) {
  struct ir *const ir = accessor->tile->ir;
  const ir_value real_squared = ir_mul(ir, value.re, value.re);
  const ir_value power = ir_add(ir, real_squared, ir_mul(ir, value.im, value.im));
  return (struct ir_complex){power, ir_real(ir, accessor->tile->program->type, 0)};
}

const struct io_op_traits io_power_traits = {
    .name = "power", .is_in_plan_text = true, .cost.arithmetic = 2, .map_value = compute_power};
