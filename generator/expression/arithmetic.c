/* The operators and the functions of the pointwise language. A real has the imaginary part zero, which the builder
 * folds away, so most formulas are stated only for complex numbers. Nodes are created in separate statements, because C
 * leaves the evaluation order of arguments unspecified. */
#include "generator/expression/arithmetic.h"

#include <math.h>
#include <string.h>

static expression_value add(struct expression_builder *builder, expression_value a, expression_value b) {
  return expression_apply(builder, EXPRESSION_ADD, a, b);
}

static expression_value multiply(struct expression_builder *builder, expression_value a, expression_value b) {
  return expression_apply(builder, EXPRESSION_MULTIPLY, a, b);
}

static expression_value negate(struct expression_builder *builder, expression_value a) {
  return expression_apply(builder, EXPRESSION_NEGATE, a, 0);
}

/* a b + c d */
static expression_value add_products(struct expression_builder *builder, expression_value a, expression_value b,
                                     expression_value c, expression_value d) {
  const expression_value first = multiply(builder, a, b);
  return add(builder, first, multiply(builder, c, d));
}

static enum value_type get_common_type(struct typed_value a, struct typed_value b) {
  return a.type == VALUE_COMPLEX ? a.type : b.type;
}

static struct typed_value scale_value(struct expression_builder *builder, struct typed_value a,
                                      expression_value factor) {
  a.re = multiply(builder, a.re, factor);
  a.im = multiply(builder, a.im, factor);
  return a;
}

static struct typed_value multiply_values(struct expression_builder *builder, struct typed_value a,
                                          struct typed_value b) {
  const expression_value re = add_products(builder, a.re, b.re, negate(builder, a.im), b.im);
  return (struct typed_value){get_common_type(a, b), re, add_products(builder, a.im, b.re, a.re, b.im)};
}

static expression_value get_norm(struct expression_builder *builder, struct typed_value a) {
  return add_products(builder, a.re, a.re, a.im, a.im);
}

/* Both parts of a complex quotient share one division. */
static struct typed_value divide_values(struct expression_builder *builder, struct typed_value a,
                                        struct typed_value b) {
  if (get_common_type(a, b) == VALUE_REAL)
    return value_make_real(builder, expression_apply(builder, EXPRESSION_DIVIDE, a.re, b.re));
  const expression_value one = expression_real(builder, 1);
  if (b.type == VALUE_REAL)
    return scale_value(builder, a, expression_apply(builder, EXPRESSION_DIVIDE, one, b.re));
  const expression_value factor = expression_apply(builder, EXPRESSION_DIVIDE, one, get_norm(builder, b));
  b.im = negate(builder, b.im);
  return multiply_values(builder, a, scale_value(builder, b, factor));
}

static struct typed_value apply_negation(struct expression_builder *builder, const struct language_function *,
                                         const struct typed_value *x) {
  const expression_value re = negate(builder, x->re);
  return (struct typed_value){x->type, re, negate(builder, x->im)};
}

static struct typed_value apply_sum(struct expression_builder *builder, const struct language_function *function,
                                    const struct typed_value *x) {
  const struct typed_value term = function->op == EXPRESSION_NEGATE ? apply_negation(builder, function, &x[1]) : x[1];
  const expression_value re = add(builder, x->re, term.re);
  return (struct typed_value){get_common_type(x[0], x[1]), re, add(builder, x->im, term.im)};
}

static struct typed_value apply_product(struct expression_builder *builder, const struct language_function *function,
                                        const struct typed_value *x) {
  return (function->op == EXPRESSION_DIVIDE ? divide_values : multiply_values)(builder, x[0], x[1]);
}

static struct typed_value apply_modulo(struct expression_builder *builder, const struct language_function *,
                                       const struct typed_value *x) {
  const expression_value quotient =
      expression_apply(builder, EXPRESSION_FLOOR, expression_apply(builder, EXPRESSION_DIVIDE, x[0].re, x[1].re), 0);
  return value_make_real(builder, add(builder, x->re, negate(builder, multiply(builder, quotient, x[1].re))));
}

/* A function of reals that is one node. */
static struct typed_value apply_node(struct expression_builder *builder, const struct language_function *function,
                                     const struct typed_value *x) {
  return value_make_real(builder, expression_apply(builder, function->op, x[0].re, x[1].re));
}

static struct typed_value make_condition(expression_value predicate) {
  return (struct typed_value){VALUE_CONDITION, predicate, 0};
}

static struct typed_value apply_logic(struct expression_builder *builder, const struct language_function *function,
                                      const struct typed_value *x) {
  return make_condition(expression_apply(builder, function->op, x[0].re, x[1].re));
}

static struct typed_value apply_ordering(struct expression_builder *builder, const struct language_function *function,
                                         const struct typed_value *x) {
  const bool is_reversed = function->name[0] == '>';
  const expression_value less = expression_apply(builder, EXPRESSION_LESS, x[is_reversed].re, x[!is_reversed].re);
  if (!function->name[1])
    return make_condition(less);
  return make_condition(
      expression_apply(builder, EXPRESSION_OR, less, expression_apply(builder, EXPRESSION_EQUAL, x[0].re, x[1].re)));
}

static struct typed_value apply_equality(struct expression_builder *builder, const struct language_function *function,
                                         const struct typed_value *x) {
  expression_value equal = expression_apply(builder, EXPRESSION_EQUAL, x[0].re, x[1].re);
  if (get_common_type(x[0], x[1]) == VALUE_COMPLEX)
    equal =
        expression_apply(builder, EXPRESSION_AND, equal, expression_apply(builder, EXPRESSION_EQUAL, x[0].im, x[1].im));
  return make_condition(function->op == EXPRESSION_NOT ? expression_apply(builder, EXPRESSION_NOT, equal, 0) : equal);
}

static struct typed_value apply_selection(struct expression_builder *builder, const struct language_function *,
                                          const struct typed_value *x) {
  const expression_value re = expression_select(builder, x->re, x[1].re, x[2].re);
  return (struct typed_value){get_common_type(x[1], x[2]), re, expression_select(builder, x->re, x[1].im, x[2].im)};
}

static struct typed_value apply_extremum(struct expression_builder *builder, const struct language_function *function,
                                         const struct typed_value *x) {
  const bool is_maximum = strcmp(function->name, "max") == 0;
  const expression_value less = expression_apply(builder, EXPRESSION_LESS, x[0].re, x[1].re);
  return value_make_real(builder, expression_select(builder, less, x[is_maximum].re, x[!is_maximum].re));
}

static struct typed_value apply_abs(struct expression_builder *builder, const struct language_function *,
                                    const struct typed_value *x) {
  if (x->type == VALUE_COMPLEX)
    return value_make_real(builder, expression_apply(builder, EXPRESSION_SQRT, get_norm(builder, *x), 0));
  const expression_value is_negative = expression_apply(builder, EXPRESSION_LESS, x->re, x->im);
  return value_make_real(builder, expression_select(builder, is_negative, negate(builder, x->re), x->re));
}

static struct typed_value apply_norm(struct expression_builder *builder, const struct language_function *,
                                     const struct typed_value *x) {
  return value_make_real(builder, get_norm(builder, *x));
}

static struct typed_value apply_arg(struct expression_builder *builder, const struct language_function *,
                                    const struct typed_value *x) {
  return value_make_real(builder, expression_apply(builder, EXPRESSION_ATAN2, x->im, x->re));
}

static struct typed_value apply_part(struct expression_builder *builder, const struct language_function *function,
                                     const struct typed_value *x) {
  return value_make_real(builder, strcmp(function->name, "real") == 0 ? x->re : x->im);
}

static struct typed_value apply_conj(struct expression_builder *builder, const struct language_function *,
                                     const struct typed_value *x) {
  return (struct typed_value){x->type, x->re, negate(builder, x->im)};
}

static struct typed_value apply_complex(struct expression_builder *, const struct language_function *,
                                        const struct typed_value *x) {
  return (struct typed_value){VALUE_COMPLEX, x[0].re, x[1].re};
}

static struct typed_value apply_exp(struct expression_builder *builder, const struct language_function *,
                                    const struct typed_value *x) {
  const expression_value modulus = expression_is_zero(expression_get_node(builder, x->re))
                                       ? expression_real(builder, 1)
                                       : expression_apply(builder, EXPRESSION_EXP, x->re, 0);
  if (x->type == VALUE_REAL)
    return value_make_real(builder, modulus);
  struct typed_value phase = {VALUE_COMPLEX, expression_apply(builder, EXPRESSION_COS, x->im, 0), 0};
  phase.im = expression_apply(builder, EXPRESSION_SIN, x->im, 0);
  return scale_value(builder, phase, modulus);
}

static struct typed_value apply_tan(struct expression_builder *builder, const struct language_function *,
                                    const struct typed_value *x) {
  const expression_value sine = expression_apply(builder, EXPRESSION_SIN, x->re, 0);
  const expression_value cosine = expression_apply(builder, EXPRESSION_COS, x->re, 0);
  return value_make_real(builder, expression_apply(builder, EXPRESSION_DIVIDE, sine, cosine));
}

/* A small constant integer exponent takes repeated squaring. Any other takes exp(y log x), where 0^0 is 1. */
static struct typed_value apply_pow(struct expression_builder *builder, const struct language_function *function,
                                    const struct typed_value *x) {
  constexpr double MAX_INTEGER_EXPONENT = 64;
  const struct expression_node exponent = *expression_get_node(builder, x[1].re);
  const struct typed_value one = value_make_real(builder, expression_real(builder, 1));
  if (exponent.op == EXPRESSION_REAL && exponent.real == floor(exponent.real) &&
      fabs(exponent.real) <= MAX_INTEGER_EXPONENT) {
    struct typed_value power = one, square = x[0];
    for (int bits = (int)fabs(exponent.real); bits; bits /= 2) {
      power = bits % 2 ? multiply_values(builder, power, square) : power;
      square = bits > 1 ? multiply_values(builder, square, square) : square;
    }
    power.type = x->type;
    return exponent.real < 0 ? divide_values(builder, one, power) : power;
  }
  struct typed_value logarithm = {x->type, 0, one.im};
  logarithm.re =
      expression_apply(builder, EXPRESSION_LOG, x->type == VALUE_REAL ? x->re : apply_abs(builder, function, x).re, 0);
  if (x->type == VALUE_COMPLEX)
    logarithm.im = apply_arg(builder, function, x).re;
  logarithm = scale_value(builder, logarithm, x[1].re);
  const struct typed_value choices[] = {make_condition(expression_apply(builder, EXPRESSION_EQUAL, x[1].re, one.im)),
                                        one, apply_exp(builder, function, &logarithm)};
  return apply_selection(builder, function, choices);
}

static const struct language_function functions[] = {{"+", "nn", apply_sum, EXPRESSION_ADD},
                                                     {"-", "nn", apply_sum, EXPRESSION_NEGATE},
                                                     {"u-", "n", apply_negation, EXPRESSION_NONE},
                                                     {"*", "nn", apply_product, EXPRESSION_MULTIPLY},
                                                     {"/", "nn", apply_product, EXPRESSION_DIVIDE},
                                                     {"%", "rr", apply_modulo, EXPRESSION_NONE},
                                                     {"^", "nr", apply_pow, EXPRESSION_NONE},
                                                     {"<", "rr", apply_ordering, EXPRESSION_NONE},
                                                     {"<=", "rr", apply_ordering, EXPRESSION_NONE},
                                                     {">", "rr", apply_ordering, EXPRESSION_NONE},
                                                     {">=", "rr", apply_ordering, EXPRESSION_NONE},
                                                     {"==", "nn", apply_equality, EXPRESSION_EQUAL},
                                                     {"!=", "nn", apply_equality, EXPRESSION_NOT},
                                                     {"&&", "cc", apply_logic, EXPRESSION_AND},
                                                     {"||", "cc", apply_logic, EXPRESSION_OR},
                                                     {"!", "c", apply_logic, EXPRESSION_NOT},
                                                     {"?", "cnn", apply_selection, EXPRESSION_NONE},
                                                     {"abs", "n", apply_abs, EXPRESSION_NONE},
                                                     {"arg", "n", apply_arg, EXPRESSION_NONE},
                                                     {"atan2", "rr", apply_node, EXPRESSION_ATAN2},
                                                     {"complex", "rr", apply_complex, EXPRESSION_NONE},
                                                     {"conj", "n", apply_conj, EXPRESSION_NONE},
                                                     {"cos", "r", apply_node, EXPRESSION_COS},
                                                     {"erfc", "r", apply_node, EXPRESSION_ERFC},
                                                     {"exp", "n", apply_exp, EXPRESSION_NONE},
                                                     {"floor", "r", apply_node, EXPRESSION_FLOOR},
                                                     {"imag", "n", apply_part, EXPRESSION_NONE},
                                                     {"log", "r", apply_node, EXPRESSION_LOG},
                                                     {"max", "rr", apply_extremum, EXPRESSION_NONE},
                                                     {"min", "rr", apply_extremum, EXPRESSION_NONE},
                                                     {"norm", "n", apply_norm, EXPRESSION_NONE},
                                                     {"pow", "nr", apply_pow, EXPRESSION_NONE},
                                                     {"real", "n", apply_part, EXPRESSION_NONE},
                                                     {"sin", "r", apply_node, EXPRESSION_SIN},
                                                     {"sqrt", "r", apply_node, EXPRESSION_SQRT},
                                                     {"tan", "r", apply_tan, EXPRESSION_NONE},
                                                     {"tanh", "r", apply_node, EXPRESSION_TANH}};

const struct language_function *language_find_function(const char *name, size_t length) {
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
    if (strlen(functions[f].name) == length && memcmp(functions[f].name, name, length) == 0)
      return &functions[f];
  return nullptr;
}

struct typed_value value_combine(struct expression_builder *builder, const char *name, struct typed_value a,
                                 struct typed_value b) {
  const struct language_function *const function = language_find_function(name, strlen(name));
  return function->apply(builder, function, (struct typed_value[]){a, b});
}
