/* Parses problem tokens. Only integer conversions are used, so the result does not depend on the locale. */
#include "shared/token/token.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shared/support/error.h"
#include "shared/support/keyword.h"
#include "shared/token/keywords.h"

/* A cursor points to the start of the next word. Underscores separate the words. */
static int get_word_length(const char *cursor) { return (int)strcspn(cursor, "_"); }

static void skip_word(const char **cursor) {
  *cursor += get_word_length(*cursor);
  *cursor += **cursor == '_';
}

static bool accept_any_keyword(const char **cursor, const char *const *keywords, int *index) {
  *index = find_keyword(keywords, *cursor, (size_t)get_word_length(*cursor));
  if (*index >= 0)
    skip_word(cursor);
  return *index >= 0;
}

static bool accept_keyword(const char **cursor, const char *keyword) {
  return accept_any_keyword(cursor, (const char *[]){keyword, nullptr}, &(int){0});
}

static treefft_status fail_unexpected_word(const char *cursor, const char *expected) {
  if (!*cursor)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "expected %s at the end", expected);
  return FAIL(TREEFFT_INVALID_ARGUMENT, "expected %s, found '%.*s'", expected, get_word_length(cursor), cursor);
}

static treefft_status expect_any_keyword(const char **cursor, const char *const *keywords, const char *expected,
                                         int *index) {
  return accept_any_keyword(cursor, keywords, index) ? TREEFFT_SUCCESS : fail_unexpected_word(*cursor, expected);
}

static bool is_at_number(const char *cursor) {
  cursor += *cursor == '-';
  return '0' <= *cursor && *cursor <= '9';
}

/* Parses the integer that the word at `cursor` starts with. */
static treefft_status parse_integer(const char *cursor, char **end, int64_t *value) {
  errno = 0;
  *value = strtoll(cursor, end, 10);
  return errno ? FAIL(TREEFFT_INVALID_ARGUMENT, "'%.*s' is too large", get_word_length(cursor), cursor)
               : TREEFFT_SUCCESS;
}

struct number_list {
  int count;
  int64_t values[TREEFFT_MAX_RANK];
};

static treefft_status read_numbers(const char **cursor, const char *keyword, int max_count,
                                   struct number_list *numbers) {
  for (numbers->count = 0; is_at_number(*cursor); skip_word(cursor)) {
    if (numbers->count == max_count)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "'%s' takes at most %d number%s", keyword, max_count,
                  max_count > 1 ? "s" : "");
    char *end = nullptr;
    TRY(parse_integer(*cursor, &end, &numbers->values[numbers->count++]));
    if (end != *cursor + get_word_length(*cursor))
      return fail_unexpected_word(*cursor, "an integer");
  }
  return numbers->count ? TREEFFT_SUCCESS : FAIL(TREEFFT_INVALID_ARGUMENT, "'%s' is not followed by a number", keyword);
}

static treefft_status read_sizes(const char **cursor, const char *keyword, int max_count, size_t *sizes, int *count) {
  if (!accept_keyword(cursor, keyword))
    return fail_unexpected_word(*cursor, keyword);
  struct number_list numbers;
  TRY(read_numbers(cursor, keyword, max_count, &numbers));
  for (*count = 0; *count < numbers.count; ++*count) {
    if (numbers.values[*count] < 1)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "'%s' must be at least 1, not %" PRId64, keyword, numbers.values[*count]);
    sizes[*count] = (size_t)numbers.values[*count];
  }
  return TREEFFT_SUCCESS;
}

static treefft_status read_kind(const char **cursor, treefft_kind *kind, struct number_list *r2r_types) {
  struct token_kind_keywords kind_keywords;
  TRY(expect_any_keyword(cursor, token_domains, "complex or real", &kind_keywords.domain));
  TRY(expect_any_keyword(cursor, token_actions, "forward, inverse, r2r or convolve", &kind_keywords.action));
  for (*kind = TREEFFT_C2C_FORWARD; memcmp(&token_kind_keywords[*kind], &kind_keywords, sizeof kind_keywords) != 0;
       ++*kind)
    if (*kind == TREEFFT_CONVOLVE_REAL)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "complex_r2r is not a kind, because r2r is real");
  int type = 0;
  while (*kind == TREEFFT_R2R && r2r_types->count < TREEFFT_MAX_RANK &&
         accept_any_keyword(cursor, token_r2r_types, &type))
    r2r_types->values[r2r_types->count++] = type;
  return *kind != TREEFFT_R2R || r2r_types->count ? TREEFFT_SUCCESS
                                                  : fail_unexpected_word(*cursor, "one of dct1 to dst4");
}

static treefft_status read_required_groups(const char **cursor, treefft_problem *problem) {
  int precision = 0;
  int in_place = 0;
  int batch_count = 0;
  TRY(read_sizes(cursor, "len", TREEFFT_MAX_RANK, problem->shape, &problem->rank));
  TRY(expect_any_keyword(cursor, token_precisions, "half, bfloat16, single or double", &precision));
  TRY(expect_any_keyword(cursor, token_placements, "ip or op", &in_place));
  problem->precision = (treefft_precision)precision;
  problem->in_place = in_place;
  return read_sizes(cursor, "batch", 1, &problem->batch, &batch_count);
}

static treefft_status read_axes(const char **cursor, treefft_problem *problem) {
  struct number_list axes;
  TRY(read_numbers(cursor, "axes", TREEFFT_MAX_RANK, &axes));
  for (int i = 0; i < axes.count; i++) {
    if (axes.values[i] < 0 || axes.values[i] >= problem->rank)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "axis %" PRId64 " is not between 0 and %d", axes.values[i],
                  problem->rank - 1);
    problem->axes |= 1U << axes.values[i];
  }
  return TREEFFT_SUCCESS;
}

static treefft_status read_scale(const char **cursor, double *scale) {
  *scale = TOKEN_SCALE;
  if (!is_at_number(*cursor))
    return TREEFFT_SUCCESS;
  char *end = nullptr;
  int64_t mantissa = 0;
  TRY(parse_integer(*cursor, &end, &mantissa));
  const long exponent = *end == 'p' && is_at_number(end + 1) ? strtol(end + 1, &end, 10) : 0;
  *scale = scalbln((double)mantissa, exponent);
  if (end != *cursor + get_word_length(*cursor) || *scale == 0 || !isfinite(*scale))
    return fail_unexpected_word(*cursor, "a finite scale that is not zero, such as 3p-2 for 3/4");
  skip_word(cursor);
  return TREEFFT_SUCCESS;
}

static treefft_status read_axis_sizes(const char **cursor, const char *keyword, const treefft_problem *problem,
                                      size_t *sizes) {
  struct number_list numbers;
  TRY(read_numbers(cursor, keyword, TREEFFT_MAX_RANK, &numbers));
  return token_set_sizes(problem, sizes, numbers.values, numbers.count, keyword);
}

/* A group is a keyword and its arguments. Groups come in any order, so these are applied after all others. */
struct deferred_layout {
  struct number_list strides, offsets;
  int type; /* enum token_type; set only with the strides */
};

enum layout_keyword {
  KEYWORD_STRIDE,
  KEYWORD_DISTANCE,
  KEYWORD_OFFSET,
  KEYWORD_SHAPE,
  KEYWORD_CALLBACK,
  KEYWORD_SOURCE
};

static const char *const layout_keywords[][KEYWORD_SOURCE + 2] = {
    {"istride", "idist", "ioffset", "ishape", "loadCB", "loadSource"},
    {"ostride", "odist", "ooffset", "oshape", "storeCB", "storeSource"},
    {"fstride", "fdist", "foffset", "fshape"}};

static treefft_status read_layout_group(const char **cursor, enum array_role role, enum layout_keyword keyword_index,
                                        treefft_problem *problem, struct deferred_layout *deferred) {
  const char *keyword = layout_keywords[role][keyword_index];
  treefft_layout *layout = token_get_layout(problem, role);
  struct number_list distance;
  switch (keyword_index) {
  case KEYWORD_STRIDE:
    TRY(read_numbers(cursor, keyword, TREEFFT_MAX_RANK, &deferred->strides));
    return role == ARRAY_FILTER ? TREEFFT_SUCCESS
                                : expect_any_keyword(cursor, token_types, "CI, CP, R, HI or HP", &deferred->type);
  case KEYWORD_DISTANCE:
    TRY(read_numbers(cursor, keyword, 1, &distance));
    layout->batch_stride = distance.values[0];
    break;
  case KEYWORD_OFFSET:
    return read_numbers(cursor, keyword, 2, &deferred->offsets);
  case KEYWORD_SHAPE:
    return read_axis_sizes(cursor, keyword, problem, layout->shape);
  case KEYWORD_CALLBACK:
    layout->callback = true;
    break;
  case KEYWORD_SOURCE:
    token_set_source(problem, role);
  }
  return TREEFFT_SUCCESS;
}

static treefft_status read_group(const char **cursor, treefft_problem *problem, struct deferred_layout *deferred) {
  int index = 0;
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_FILTER; role++)
    if (accept_any_keyword(cursor, layout_keywords[role], &index))
      return read_layout_group(cursor, role, (enum layout_keyword)index, problem, &deferred[role]);
  for (const struct token_flag *flag = token_flags; flag->keyword; flag++)
    if (accept_keyword(cursor, flag->keyword)) {
      *(bool *)((char *)problem + flag->offset) = true;
      return TREEFFT_SUCCESS;
    }
  if (accept_keyword(cursor, "start"))
    return read_axis_sizes(cursor, "start", problem, problem->start);
  if (accept_keyword(cursor, "axes"))
    return read_axes(cursor, problem);
  if (accept_keyword(cursor, "scale"))
    return read_scale(cursor, &problem->scale);
  if (accept_keyword(cursor, "ifield") || accept_keyword(cursor, "ofield") || accept_keyword(cursor, "multigpu"))
    return FAIL(TREEFFT_UNSUPPORTED, "bricks and several devices are not supported");
  /* Whether the caller supplies the work buffer is not part of the problem. */
  if (accept_keyword(cursor, "autoallocation"))
    return expect_any_keyword(cursor, (const char *[]){"on", "off", "default", nullptr}, "on, off or default", &index);
  if (accept_keyword(cursor, "norm")) {
    TRY(expect_any_keyword(cursor, token_norms, "backward, ortho or forward", &index));
    problem->norm = (treefft_norm)index;
    return TREEFFT_SUCCESS;
  }
  if (accept_any_keyword(cursor, token_samples, &index))
    problem->sample = (treefft_sample)index;
  else if (accept_any_keyword(cursor, token_input_ranges, &index))
    problem->input.range = (treefft_range)index;
  else if (accept_any_keyword(cursor, token_output_ranges, &index))
    problem->output.range = (treefft_range)index;
  else if (accept_any_keyword(cursor, token_filter_forms, &index))
    problem->filter_form = (treefft_filter_form)index;
  else if (accept_keyword(cursor, "CB"))
    problem->input.callback = problem->output.callback = true;
  else
    return FAIL(TREEFFT_INVALID_ARGUMENT, "unknown word '%.*s'", get_word_length(*cursor), *cursor);
  return TREEFFT_SUCCESS;
}

treefft_status token_apply_groups(const char *groups, treefft_problem *problem) {
  struct deferred_layout deferred[ARRAY_FILTER + 1] = {0};
  while (*groups)
    TRY(read_group(&groups, problem, deferred));
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_FILTER; role++) {
    const struct deferred_layout *layout = &deferred[role];
    if (role != ARRAY_FILTER && layout->strides.count)
      TRY(token_set_type(problem, role, (enum token_type)layout->type));
    TRY(token_set_strides(problem, role, layout->strides.values, layout->strides.count));
    TRY(token_set_offsets(problem, role, layout->offsets.values, layout->offsets.count));
  }
  return TREEFFT_SUCCESS;
}

static treefft_status read_token(const char *cursor, treefft_problem *problem) {
  struct number_list r2r_types = {0};
  TRY(read_kind(&cursor, &problem->kind, &r2r_types));
  TRY(read_required_groups(&cursor, problem));
  TRY(token_apply_groups(cursor, problem));
  if (r2r_types.count)
    TRY(token_set_r2r_types(problem, r2r_types.values, r2r_types.count));
  treefft_problem resolved = *problem;
  return layout_resolve(&resolved);
}

treefft_status token_parse_unresolved(const char *token, treefft_problem *problem) {
  *problem = (treefft_problem){0};
  const treefft_status status = read_token(token, problem);
  return status ? FAIL(status, "bad token: %s", error_get_message()) : TREEFFT_SUCCESS;
}

treefft_status token_parse(const char *token, treefft_problem *problem) {
  TRY(token_parse_unresolved(token, problem));
  return layout_resolve(problem);
}
