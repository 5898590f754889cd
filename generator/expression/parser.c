/* A recursive descent parser that builds nodes as it reads. A statement that names whole vectors is parsed once for
 * each of their components. */
#include "generator/expression/parser.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct parser {
  struct scope *scope;
  const char *code, *label, *cursor;
  int depth, open_parenthesis_count;
  int vector_length; /* of the whole vectors in the current statement, or zero */
  int component;     /* the one that they stand for */
};

size_t get_identifier_length(const char *text) { return strspn(text, LETTERS) ? strspn(text, LETTERS DIGITS) : 0; }

struct symbol *scope_find(const struct scope *scope, const char *name) {
  struct symbol *symbol = scope->symbols;
  while (symbol && strcmp(symbol->name, name) != 0)
    symbol = symbol->next;
  return symbol;
}

struct symbol *scope_declare(struct scope *scope, const char *name, enum symbol_kind kind, int component_count) {
  struct symbol **link = &scope->symbols;
  while (*link)
    link = &(*link)->next;
  struct symbol *const symbol = *link = ARENA_NEW(scope->builder.arena, struct symbol, 1);
  (void)snprintf(symbol->name, sizeof symbol->name, "%s", name);
  symbol->kind = kind;
  symbol->component_count = component_count;
  return symbol;
}

void scope_declare_real(struct scope *scope, const char *name, expression_value value) {
  scope_declare(scope, name, SYMBOL_CONSTANT, 0)->value[0] = value_make_real(&scope->builder, value);
}

struct scope scope_create(struct arena *arena, bool is_double) {
  struct scope scope = {.builder = expression_begin(arena), .max_constant = is_double ? DBL_MAX : FLT_MAX};
  scope_declare_real(&scope, "pi", expression_real(&scope.builder, M_PI));
  struct typed_value unit = {VALUE_COMPLEX, expression_real(&scope.builder, 0), 0};
  unit.im = expression_real(&scope.builder, 1);
  scope_declare(&scope, "i", SYMBOL_CONSTANT, 0)->value[0] = unit;
  return scope;
}

[[noreturn, gnu::format(printf, 3, 4)]] static void fail_at(const struct parser *parser, const char *position,
                                                            const char *format, ...) {
  int line = 1, column = 1;
  for (const char *character = parser->code; character < position; character++) {
    line += *character == '\n';
    column = *character == '\n' ? 1 : column + 1;
  }
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  arena_fail(parser->scope->builder.arena, TREEFFT_INVALID_ARGUMENT, "%s, line %d, column %d: %s", parser->label, line,
             column, cause);
}

/* A line ends a statement only where the statement is complete, so elsewhere `skips_lines` is set. */
static void skip_space(struct parser *parser, bool skips_lines) {
  for (const char *previous = nullptr; previous != parser->cursor;) {
    previous = parser->cursor;
    parser->cursor += strspn(parser->cursor, skips_lines || parser->open_parenthesis_count ? " \t\r\n" : " \t\r");
    if (*parser->cursor == '#')
      parser->cursor += strcspn(parser->cursor, "\n");
  }
}

[[noreturn]] static void fail_expecting(const struct parser *parser, const char *expected) {
  const unsigned char found = (unsigned char)*parser->cursor;
  if (!found || found == '\n')
    fail_at(parser, parser->cursor, "expected %s, but found the end of the %s", expected, found ? "line" : "code");
  if (found < ' ' || found > '~')
    fail_at(parser, parser->cursor, "expected %s, but found the byte 0x%02x", expected, found);
  fail_at(parser, parser->cursor, "expected %s, but found `%c`", expected, found);
}

static bool accept_token(struct parser *parser, const char *token) {
  skip_space(parser, false);
  if (strncmp(parser->cursor, token, strlen(token)) != 0)
    return false;
  parser->cursor += strlen(token);
  return true;
}

static void expect_token(struct parser *parser, char token) {
  skip_space(parser, true);
  if (*parser->cursor != token)
    fail_expecting(parser, (char[]){'`', token, '`', '\0'});
  parser->cursor++;
}

static void check_constants(const struct parser *parser, const char *position, int64_t first_node) {
  const struct expression *const expression = parser->scope->builder.expression;
  for (const struct expression_node *node = &expression->node[first_node]; node < expression->node + expression->count;
       node++)
    if (node->op == EXPRESSION_REAL && !(fabs(node->real) <= parser->scope->max_constant))
      fail_at(parser, position, "a constant overflows the precision");
}

static const char *describe_type(enum value_type type) {
  return type == VALUE_REAL ? "real" : type == VALUE_COMPLEX ? "complex" : "a condition";
}

static struct typed_value call_function(struct parser *parser, const char *position,
                                        const struct language_function *function, const struct typed_value *arguments) {
  for (int a = 0; function->signature[a]; a++) {
    const char expected = function->signature[a];
    const enum value_type type = arguments[a].type;
    if (expected == 'n' ? type == VALUE_CONDITION : type != (expected == 'r' ? VALUE_REAL : VALUE_CONDITION))
      fail_at(parser, position, "operand %d of `%s` is %s; it must be %s", a + 1,
              function->name + (strcmp(function->name, "u-") == 0), describe_type(type),
              expected == 'n' ? "a number" : describe_type(expected == 'r' ? VALUE_REAL : VALUE_CONDITION));
  }
  const int64_t first_node = parser->scope->builder.expression->count;
  const struct typed_value result = function->apply(&parser->scope->builder, function, arguments);
  check_constants(parser, position, first_node);
  return result;
}

static struct typed_value call_operator(struct parser *parser, const char *position, const char *name,
                                        struct typed_value first, struct typed_value second) {
  return call_function(parser, position, language_find_function(name, strlen(name)),
                       (struct typed_value[]){first, second});
}

static struct typed_value parse_expression(struct parser *parser);

/* An expression within parentheses, where it may span lines. */
static struct typed_value parse_enclosed(struct parser *parser) {
  parser->open_parenthesis_count++;
  const struct typed_value value = parse_expression(parser);
  parser->open_parenthesis_count--;
  return value;
}

static struct typed_value parse_number(struct parser *parser) {
  const char *const start = parser->cursor;
  char *end = nullptr;
  /* glibc returns a static object for the C locale, so this cannot fail and needs no freelocale(). */
  const double number = strtod_l(start, &end, newlocale(LC_ALL_MASK, "C", nullptr));
  if (end == start)
    fail_expecting(parser, "a value");
  parser->cursor = end;
  struct expression_builder *const builder = &parser->scope->builder;
  const int64_t first_node = builder->expression->count;
  const expression_value value = expression_real(builder, number);
  check_constants(parser, start, first_node);
  return value_make_real(builder, value);
}

static void parse_name(struct parser *parser, char name[MAX_NAME_BYTES + 1]) {
  const size_t length = get_identifier_length(parser->cursor);
  if (!length)
    fail_expecting(parser, "a name");
  if (length > MAX_NAME_BYTES)
    fail_at(parser, parser->cursor, "a name has %zu characters; the limit is %zu", length, MAX_NAME_BYTES);
  *(char *)mempcpy(name, parser->cursor, length) = '\0';
  parser->cursor += length;
}

/* The component in brackets after a name, or -1. */
static int parse_component(struct parser *parser) {
  if (!accept_token(parser, "["))
    return -1;
  skip_space(parser, true);
  const size_t length = strspn(parser->cursor, DIGITS);
  if (!length)
    fail_expecting(parser, "the number of a component");
  const long component = strtol(parser->cursor, nullptr, 10);
  if (component >= TREEFFT_MAX_COMPONENTS)
    fail_at(parser, parser->cursor, "a component must be less than %d", TREEFFT_MAX_COMPONENTS);
  parser->cursor += length;
  expect_token(parser, ']');
  return (int)component;
}

static struct typed_value parse_call(struct parser *parser, const char *position, const char *name) {
  const struct language_function *const function = language_find_function(name, strlen(name));
  if (!function)
    fail_at(parser, position, "`%s` is not a function", name);
  struct typed_value arguments[MAX_FUNCTION_ARGUMENTS] = {};
  for (int a = 0; function->signature[a]; a++) {
    arguments[a] = parse_enclosed(parser);
    expect_token(parser, function->signature[a + 1] ? ',' : ')');
  }
  return call_function(parser, position, function, arguments);
}

static void require_vector_length(struct parser *parser, const char *position, const struct symbol *symbol) {
  if (parser->vector_length && parser->vector_length != symbol->component_count)
    fail_at(parser, position, "`%s` has %d components, but another vector of the statement has %d", symbol->name,
            symbol->component_count, parser->vector_length);
  parser->vector_length = symbol->component_count;
}

static void require_component(const struct parser *parser, const char *position, const struct symbol *symbol,
                              int component) {
  if (component >= symbol->component_count)
    fail_at(parser, position, "`%s` has %d components, so it has no component %d", symbol->name,
            symbol->component_count, component);
}

static struct typed_value parse_reference(struct parser *parser) {
  const char *const position = parser->cursor;
  char name[MAX_NAME_BYTES + 1];
  parse_name(parser, name);
  if (accept_token(parser, "("))
    return parse_call(parser, position, name);
  const struct symbol *const symbol = scope_find(parser->scope, name);
  if (!symbol)
    fail_at(parser, position, "`%s` is not defined", name);
  if (symbol->kind == SYMBOL_SUM)
    fail_at(parser, position, "`%s` is a sum, which cannot be read", name);
  int component = parse_component(parser);
  require_component(parser, position, symbol, component);
  if (component < 0 && symbol->component_count)
    require_vector_length(parser, position, symbol);
  if (component < 0)
    component = symbol->component_count ? parser->component : 0;
  if (symbol->value[component].type == VALUE_UNDEFINED)
    fail_at(parser, position, "`%s` has no value in component %d; a condition keeps none across a transform", name,
            component);
  return symbol->value[component];
}

static void increase_depth(struct parser *parser) {
  if (++parser->depth > MAX_NESTING_DEPTH)
    fail_at(parser, parser->cursor, "the expression is nested more than %d levels deep", MAX_NESTING_DEPTH);
}

/* A power binds more tightly than a sign before it, and its exponent may have a sign. */
static struct typed_value parse_unary(struct parser *parser) {
  skip_space(parser, true);
  const char *position = parser->cursor;
  struct typed_value value = {};
  increase_depth(parser);
  if (accept_token(parser, "-") || accept_token(parser, "!")) {
    value = call_operator(parser, position, *position == '-' ? "u-" : "!", parse_unary(parser), value);
  } else if (accept_token(parser, "(")) {
    value = parse_enclosed(parser);
    expect_token(parser, ')');
  } else if (get_identifier_length(position)) {
    value = parse_reference(parser);
  } else if (strspn(position, DIGITS ".")) {
    value = parse_number(parser);
  } else {
    fail_expecting(parser, "a value");
  }
  if (accept_token(parser, "^")) {
    position = parser->cursor - 1;
    value = call_operator(parser, position, "^", value, parse_unary(parser));
  }
  parser->depth--;
  return value;
}

static struct typed_value parse_binary(struct parser *parser, size_t level) {
  /* From the lowest precedence. An operator precedes any that is a prefix of it. */
  static const char *const operators[][5] = {{"||"},     {"&&"},         {"==", "!="}, {"<=", ">=", "<", ">"},
                                             {"+", "-"}, {"*", "/", "%"}};
  if (level == sizeof operators / sizeof *operators)
    return parse_unary(parser);
  struct typed_value value = parse_binary(parser, level + 1);
  for (const char *const *name = operators[level]; *name;) {
    if (!accept_token(parser, *name)) {
      name++;
      continue;
    }
    const char *const position = parser->cursor - strlen(*name);
    value = call_operator(parser, position, *name, value, parse_binary(parser, level + 1));
    name = operators[level];
  }
  return value;
}

static struct typed_value parse_expression(struct parser *parser) {
  struct typed_value operands[3] = {parse_binary(parser, 0)};
  if (!accept_token(parser, "?"))
    return operands[0];
  const char *const position = parser->cursor - 1;
  increase_depth(parser);
  operands[1] = parse_expression(parser);
  expect_token(parser, ':');
  operands[2] = parse_expression(parser);
  parser->depth--;
  return call_function(parser, position, language_find_function("?", 1), operands);
}

/* The left side of a statement. */
struct target {
  const char *position;
  struct symbol *symbol;
  int component;     /* or -1 */
  char operation[2]; /* the binary operator of a compound assignment, or empty */
};

static struct target parse_target(struct parser *parser) {
  struct target target = {.position = parser->cursor};
  char name[MAX_NAME_BYTES + 1];
  parse_name(parser, name);
  target.component = parse_component(parser);
  skip_space(parser, false);
  if (strspn(parser->cursor, "+-*/") && parser->cursor[1] == '=')
    target.operation[0] = *parser->cursor++;
  if (!accept_token(parser, "="))
    fail_expecting(parser, "`=`");
  target.symbol = scope_find(parser->scope, name);
  if (!target.symbol)
    target.symbol = scope_declare(parser->scope, name, SYMBOL_VARIABLE, target.component + 1);
  if (target.symbol->kind == SYMBOL_CONSTANT)
    fail_at(parser, target.position, "`%s` is read-only", name);
  if (target.symbol->kind == SYMBOL_SUM && !strspn(target.operation, "+-"))
    fail_at(parser, target.position, "`%s` is a sum, which takes only `+=` and `-=`", name);
  if (target.symbol->kind == SYMBOL_VARIABLE && target.symbol->component_count &&
      target.component >= target.symbol->component_count)
    target.symbol->component_count = target.component + 1;
  require_component(parser, target.position, target.symbol, target.component);
  return target;
}

static void assign_value(struct parser *parser, const struct target *target, int component, struct typed_value value) {
  struct typed_value *const stored = &target->symbol->value[component];
  if (target->symbol->kind == SYMBOL_SUM && value.type != VALUE_REAL)
    fail_at(parser, target->position, "a term of the sum `%s` is %s; it must be real", target->symbol->name,
            describe_type(value.type));
  if (*target->operation && stored->type == VALUE_UNDEFINED)
    fail_at(parser, target->position, "`%s` has no value for `%s=` to change", target->symbol->name, target->operation);
  *stored = *target->operation ? call_operator(parser, target->position, target->operation, *stored, value) : value;
}

/* All components are computed before any is assigned. A compound assignment to one value takes each in turn. */
static void parse_statement(struct parser *parser) {
  const struct target target = parse_target(parser);
  struct symbol *const symbol = target.symbol;
  const char *const start = parser->cursor;
  parser->vector_length = target.component < 0 ? symbol->component_count : 0;
  struct typed_value values[TREEFFT_MAX_COMPONENTS];
  int count = 0;
  do {
    parser->cursor = start;
    parser->component = count;
    values[count++] = parse_expression(parser);
  } while (count < parser->vector_length);
  if (target.component < 0 && symbol->value[0].type == VALUE_UNDEFINED)
    symbol->component_count = parser->vector_length;
  const bool is_vector = target.component < 0 && symbol->component_count;
  if (parser->vector_length && !is_vector && !*target.operation)
    fail_at(parser, target.position, "%d components are assigned to one value of `%s`", count, symbol->name);
  for (int c = 0; c < count; c++)
    assign_value(parser, &target, is_vector ? c : target.component < 0 ? 0 : target.component, values[c]);
}

void scope_parse(struct scope *scope, const char *code, const char *label) {
  struct parser parser = {.scope = scope, .code = code, .label = label, .cursor = code};
  if (strnlen(code, TREEFFT_MAX_SOURCE_BYTES + 1) > TREEFFT_MAX_SOURCE_BYTES)
    fail_at(&parser, code + TREEFFT_MAX_SOURCE_BYTES, "the code is longer than %d bytes", TREEFFT_MAX_SOURCE_BYTES);
  for (skip_space(&parser, true); *parser.cursor; skip_space(&parser, true)) {
    if (accept_token(&parser, ";"))
      continue;
    parse_statement(&parser);
    skip_space(&parser, false);
    if (*parser.cursor && !strspn(parser.cursor, ";\n"))
      fail_expecting(&parser, "an operator or the end of the statement");
  }
}
