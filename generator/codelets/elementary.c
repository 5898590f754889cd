/* Each function reduces its argument to a short interval, and evaluates a polynomial there. The polynomials interpolate
 * the C library's long double functions at Chebyshev nodes. Nodes are created in separate statements, because C leaves
 * the evaluation order of arguments unspecified. */
#include "generator/codelets/elementary.h"

#include <float.h>
#include <math.h>

constexpr int MAX_TERMS = 24;

/* A smooth function on an interval, and the terms that single and double precision need. */
struct approximation {
  long double (*function)(long double);
  long double low, high;
  int term_count[2];
};

static bool is_double(const struct ir *ir, ir_value x) { return ir_get_node(ir, x)->type == IR_F64; }

/* A constant of the type of `x`. */
static ir_value make_constant(struct ir *ir, ir_value x, long double value) {
  return ir_real(ir, ir_get_node(ir, x)->type, (double)value);
}

static ir_value multiply_by(struct ir *ir, ir_value x, long double factor) {
  return ir_mul(ir, x, make_constant(ir, x, factor));
}

static ir_value add_constant(struct ir *ir, ir_value x, long double term) {
  return ir_add(ir, x, make_constant(ir, x, term));
}

static ir_value is_below(struct ir *ir, ir_value x, long double bound) {
  return ir_real_function(ir, IR_REAL_LESS, x, make_constant(ir, x, bound));
}

static ir_value is_above(struct ir *ir, ir_value x, long double bound) {
  return ir_real_function(ir, IR_REAL_LESS, make_constant(ir, x, bound), x);
}

static ir_value negate_if(struct ir *ir, ir_value condition, ir_value x) {
  return ir_select(ir, condition, ir_neg(ir, x), x);
}

static ir_value get_magnitude(struct ir *ir, ir_value x) { return negate_if(ir, is_below(ir, x, 0), x); }

/* A NaN stays a NaN. */
static ir_value limit_above(struct ir *ir, ir_value x, long double bound) {
  const ir_value exceeds = is_above(ir, x, bound);
  return ir_select(ir, exceeds, make_constant(ir, x, bound), x);
}

static ir_value round_to_integer(struct ir *ir, ir_value x) {
  return ir_real_function(ir, IR_FLOOR, add_constant(ir, x, 0.5L), 0);
}

/* Writes the interpolant's coefficients in powers of the distance from the interval's middle. */
static void compute_coefficients(const struct approximation *approximation, int count, long double *coefficients) {
  const long double radius = (approximation->high - approximation->low) / 2, middle = approximation->low + radius;
  long double nodes[MAX_TERMS];
  for (int i = 0; i < count; i++) {
    nodes[i] = radius * cosl(M_PIl * (i + 0.5L) / count);
    coefficients[i] = approximation->function(middle + nodes[i]);
  }
  /* Newton's divided differences, then their expansion. */
  for (int order = 1; order < count; order++)
    for (int i = count - 1; i >= order; i--)
      coefficients[i] = (coefficients[i] - coefficients[i - 1]) / (nodes[i] - nodes[i - order]);
  for (int order = count - 2; order >= 0; order--)
    for (int i = order; i < count - 1; i++)
      coefficients[i] -= nodes[order] * coefficients[i + 1];
}

static ir_value approximate(struct ir *ir, const struct approximation *approximation, ir_value x) {
  const int count = approximation->term_count[is_double(ir, x)];
  long double coefficients[MAX_TERMS] = {};
  compute_coefficients(approximation, count, coefficients);
  const ir_value distance = add_constant(ir, x, -(approximation->low + approximation->high) / 2);
  ir_value sum = make_constant(ir, x, coefficients[count - 1]);
  for (int i = count - 2; i >= 0; i--)
    sum = add_constant(ir, ir_mul(ir, sum, distance), coefficients[i]);
  return sum;
}

/* x + x y p(y), where the polynomial is a small correction. */
static ir_value add_correction(struct ir *ir, const struct approximation *approximation, ir_value x, ir_value y) {
  const ir_value polynomial = approximate(ir, approximation, y);
  return ir_add(ir, x, ir_mul(ir, ir_mul(ir, x, y), polynomial));
}

/* x - n (high + low), with the constant in as many parts as the type needs to hold it. */
static ir_value subtract_multiple(struct ir *ir, ir_value x, ir_value n, long double high, long double low) {
  for (int part = 0; part < 3; part++) {
    const ir_value factor = make_constant(ir, x, high + low);
    high -= ir_get_node(ir, factor)->real;
    x = ir_sub(ir, x, ir_mul(ir, n, factor));
  }
  return x;
}

/* x 2^n in two steps, so that the result may overflow or be subnormal. `n` is an integer. */
static ir_value scale_by_power(struct ir *ir, ir_value x, ir_value n) {
  const ir_value half = ir_real_function(ir, IR_FLOOR, multiply_by(ir, n, 0.5L), 0);
  x = ir_mul(ir, x, ir_real_function(ir, IR_POWER_OF_TWO, half, 0));
  return ir_mul(ir, x, ir_real_function(ir, IR_POWER_OF_TWO, ir_sub(ir, n, half), 0));
}

constexpr long double LN2_HIGH = 0x1.62e42fefa39efp-1L;
constexpr long double LN2_LOW = 0x1.abc9e3b39803fp-56L;

ir_value elementary_exp(struct ir *ir, ir_value x) {
  static const struct approximation exponential = {expl, -0.35L, 0.35L, {7, 13}};
  const long double bound = is_double(ir, x) ? 750 : 110;
  x = ir_neg(ir, limit_above(ir, ir_neg(ir, limit_above(ir, x, bound)), bound));
  const ir_value n = round_to_integer(ir, multiply_by(ir, x, M_LOG2El));
  return scale_by_power(ir, approximate(ir, &exponential, subtract_multiple(ir, x, n, LN2_HIGH, LN2_LOW)), n);
}

static long double get_atanh_correction(long double y) { return (atanhl(sqrtl(y)) / sqrtl(y) - 1) / y; }

/* x = m 2^e with m near 1, and log m = 2 atanh((m - 1) / (m + 1)). */
ir_value elementary_log(struct ir *ir, ir_value x) {
  static const struct approximation correction = {get_atanh_correction, 0, 0.03L, {3, 7}};
  const ir_value is_small = is_below(ir, x, 1);
  const ir_value magnified = multiply_by(ir, x, 0x1p64L * M_SQRT2l), reduced = multiply_by(ir, x, M_SQRT1_2l);
  const ir_value biased = ir_real_function(ir, IR_EXPONENT, ir_select(ir, is_small, magnified, reduced), 0);
  const ir_value exponent_if_small = add_constant(ir, biased, -64);
  const ir_value exponent = ir_select(ir, is_small, exponent_if_small, add_constant(ir, biased, 1));
  const ir_value m = scale_by_power(ir, x, ir_neg(ir, exponent)), numerator = add_constant(ir, m, -1);
  const ir_value s = ir_real_function(ir, IR_QUOTIENT, numerator, add_constant(ir, m, 1));
  const ir_value log_m = multiply_by(ir, add_correction(ir, &correction, s, ir_mul(ir, s, s)), 2);
  const ir_value result = subtract_multiple(ir, log_m, ir_neg(ir, exponent), LN2_HIGH, LN2_LOW);
  /* Zero gives minus infinity, a negative number NaN, and infinity itself. */
  const ir_value is_positive = is_above(ir, x, 0), is_infinite = is_above(ir, x, is_double(ir, x) ? DBL_MAX : FLT_MAX);
  const ir_value root = ir_real_function(ir, IR_SQRT, x, 0), square = ir_mul(ir, root, root);
  const ir_value special = ir_real_function(ir, IR_QUOTIENT, make_constant(ir, x, -1), square);
  return ir_select(ir, is_positive, ir_select(ir, is_infinite, x, result), special);
}

static long double get_sine_correction(long double y) { return (sinl(sqrtl(y)) / sqrtl(y) - 1) / y; }

static long double get_cosine_correction(long double y) { return -2 * powl(sinl(sqrtl(y) / 2), 2) / y; }

/* The fractional part of x. */
static ir_value get_fraction(struct ir *ir, ir_value x) { return ir_sub(ir, x, ir_real_function(ir, IR_FLOOR, x, 0)); }

/* sin(x + quarter_turns pi / 2) */
static ir_value emit_sine(struct ir *ir, ir_value x, int quarter_turns) {
  static const struct approximation sine_correction = {get_sine_correction, 0, 0.63L, {4, 7}};
  static const struct approximation cosine_correction = {get_cosine_correction, 0, 0.63L, {4, 7}};
  const ir_value n = round_to_integer(ir, multiply_by(ir, x, M_2_PIl));
  const ir_value r = subtract_multiple(ir, x, n, 0x1.921fb54442d18p0L, 0x1.1a62633145c06e0ep-54L);
  const ir_value square = ir_mul(ir, r, r), sine = add_correction(ir, &sine_correction, r, square);
  const ir_value cosine = add_correction(ir, &cosine_correction, make_constant(ir, x, 1), square);
  const ir_value quadrant = add_constant(ir, n, quarter_turns);
  const ir_value is_odd = is_above(ir, get_fraction(ir, multiply_by(ir, quadrant, 0.5L)), 0.25L);
  const ir_value is_negative = is_above(ir, get_fraction(ir, multiply_by(ir, quadrant, 0.25L)), 0.375L);
  return negate_if(ir, is_negative, ir_select(ir, is_odd, cosine, sine));
}

ir_value elementary_sin(struct ir *ir, ir_value x) { return emit_sine(ir, x, 0); }

ir_value elementary_cos(struct ir *ir, ir_value x) { return emit_sine(ir, x, 1); }

static long double get_tanh_correction(long double y) { return (tanhl(sqrtl(y)) / sqrtl(y) - 1) / y; }

ir_value elementary_tanh(struct ir *ir, ir_value x) {
  static const struct approximation correction = {get_tanh_correction, 0, 0.36L, {5, 11}};
  const ir_value magnitude = get_magnitude(ir, x);
  const ir_value denominator = add_constant(ir, elementary_exp(ir, multiply_by(ir, magnitude, 2)), 1);
  const ir_value far = add_constant(ir, ir_real_function(ir, IR_QUOTIENT, make_constant(ir, x, -2), denominator), 1);
  const ir_value signed_far = negate_if(ir, is_below(ir, x, 0), far);
  const ir_value near = add_correction(ir, &correction, x, ir_mul(ir, x, x));
  return ir_select(ir, is_below(ir, magnitude, 0.6L), near, signed_far);
}

/* (x + 4) exp(x^2) erfc(x), as a function of t = x / (x + 4). */
static long double get_scaled_erfc(long double t) {
  const long double x = 4 * t / (1 - t);
  return (x + 4) * expl(x * x) * erfcl(x);
}

ir_value elementary_erfc(struct ir *ir, ir_value x) {
  static const struct approximation scaled_erfc = {get_scaled_erfc, 0, 0.875L, {11, 22}};
  const ir_value a = limit_above(ir, get_magnitude(ir, x), 28), denominator = add_constant(ir, a, 4);
  const ir_value polynomial = approximate(ir, &scaled_erfc, ir_real_function(ir, IR_QUOTIENT, a, denominator));
  const ir_value ratio = ir_real_function(ir, IR_QUOTIENT, polynomial, denominator);
  /* a^2 is the exact square of a's leading bits, plus a small remainder. */
  const ir_value leading = multiply_by(ir, ir_real_function(ir, IR_FLOOR, multiply_by(ir, a, 64), 0), 1.0L / 64);
  const ir_value difference = ir_sub(ir, leading, a);
  const ir_value small_factor = elementary_exp(ir, ir_mul(ir, difference, ir_add(ir, leading, a)));
  const ir_value large_factor = elementary_exp(ir, ir_neg(ir, ir_mul(ir, leading, leading)));
  const ir_value result = ir_mul(ir, ir_mul(ir, ratio, small_factor), large_factor);
  const ir_value reflected = add_constant(ir, ir_neg(ir, result), 2);
  return ir_select(ir, is_below(ir, x, 0), reflected, result);
}

static long double get_atan_correction(long double y) { return (atanl(sqrtl(y)) / sqrtl(y) - 1) / y; }

static ir_value subtract_from_if(struct ir *ir, ir_value condition, long double minuend, ir_value x) {
  return ir_select(ir, condition, add_constant(ir, ir_neg(ir, x), minuend), x);
}

ir_value elementary_atan2(struct ir *ir, ir_value y, ir_value x) {
  static const struct approximation correction = {get_atan_correction, 0, 1, {9, 21}};
  const ir_value height = get_magnitude(ir, y), width = get_magnitude(ir, x);
  const ir_value is_steep = ir_real_function(ir, IR_REAL_LESS, width, height);
  const ir_value lesser = ir_select(ir, is_steep, width, height), greater = ir_select(ir, is_steep, height, width);
  const ir_value is_origin = ir_real_function(ir, IR_REAL_EQUAL, greater, make_constant(ir, x, 0));
  const ir_value ratio = ir_select(ir, is_origin, lesser, ir_real_function(ir, IR_QUOTIENT, lesser, greater));
  ir_value angle = add_correction(ir, &correction, ratio, ir_mul(ir, ratio, ratio));
  angle = subtract_from_if(ir, is_steep, M_PI_2l, angle);
  angle = subtract_from_if(ir, is_below(ir, x, 0), M_PIl, angle);
  return negate_if(ir, is_below(ir, y, 0), angle);
}
