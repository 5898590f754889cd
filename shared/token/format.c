/* Formats problem tokens. Only integer conversions are used, so the result does not depend on the locale. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "shared/support/error.h"
#include "shared/token/keywords.h"

[[gnu::format(printf, 2, 3)]] static void append_text(char *token, const char *format, ...) {
  const size_t length = strlen(token);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(token + length, TOKEN_BYTES - length, format, arguments);
  va_end(arguments);
}

static void append_strides(char *token, const treefft_problem *problem, enum array_role role) {
  const treefft_layout *layout = layout_get(problem, role);
  append_text(token, "_%cstride", *layout_get_role_name(role));
  for (int axis = 0; axis < problem->rank; axis++)
    append_text(token, "_%" PRId64, layout->strides[axis]);
  if (role != ARRAY_FILTER)
    append_text(token, "_%s", token_types[token_get_type(problem, role, layout->planar)]);
}

/* Appends nothing if all sizes are zero. */
static void append_sizes(char *token, const char *keyword, const size_t *sizes, int rank) {
  static const size_t zeros[TREEFFT_MAX_RANK];
  if (memcmp(sizes, zeros, (size_t)rank * sizeof *sizes) == 0)
    return;
  append_text(token, "_%s", keyword);
  for (int axis = 0; axis < rank; axis++)
    append_text(token, "_%zu", sizes[axis]);
}

static void append_shape(char *token, const treefft_problem *unresolved, const treefft_problem *resolved,
                         enum array_role role) {
  static const char *const keywords[] = {"ishape", "oshape", "fshape"};
  const size_t *shape = layout_get(unresolved->linear ? unresolved : resolved, role)->shape;
  bool is_needed = unresolved->linear;
  for (int axis = 0; axis < unresolved->rank; axis++)
    is_needed = is_needed || (int64_t)shape[axis] != layout_get_full_extent(resolved, role, axis);
  if (is_needed)
    append_sizes(token, keywords[role], shape, unresolved->rank);
}

static void append_scale(char *token, double scale) {
  if (scale == 0 || scale == 1)
    return;
  append_text(token, "_scale");
  if (scale == TOKEN_SCALE || !isfinite(scale))
    return;
  int exponent = 0;
  int64_t mantissa = (int64_t)ldexp(frexp(scale, &exponent), DBL_MANT_DIG);
  for (exponent -= DBL_MANT_DIG; mantissa % 2 == 0; exponent++)
    mantissa /= 2;
  append_text(token, "_%" PRId64 "p%d", mantissa, exponent);
}

static void append_layouts(char *token, const treefft_problem *resolved) {
  const treefft_layout *input = &resolved->input;
  const treefft_layout *output = &resolved->output;
  append_strides(token, resolved, ARRAY_INPUT);
  append_strides(token, resolved, ARRAY_OUTPUT);
  append_text(token, "_idist_%" PRId64 "_odist_%" PRId64, input->batch_stride, output->batch_stride);
  append_text(token, "_ioffset_%" PRId64 "_%" PRId64, input->offset, input->planar ? input->offset : 0);
  append_text(token, "_ooffset_%" PRId64 "_%" PRId64, output->offset, output->planar ? output->offset : 0);
  const bool compiles_load = layout_has_compiled_callback(input), compiles_store = layout_has_compiled_callback(output);
  const bool load = input->callback && !compiles_load, store = output->callback && !compiles_store;
  if (load || store)
    append_text(token, "_%sCB", !store ? "load" : !load ? "store" : "");
  append_text(token, "%s%s", compiles_load ? "_loadSource" : "", compiles_store ? "_storeSource" : "");
}

static void append_steps(char *token, const treefft_problem *unresolved, const treefft_problem *resolved) {
  if (unresolved->norm)
    append_text(token, "_norm_%s", token_norms[unresolved->norm]);
  if (unresolved->input.range)
    append_text(token, "_%s", token_input_ranges[unresolved->input.range]);
  if (unresolved->output.range)
    append_text(token, "_%s", token_output_ranges[unresolved->output.range]);
  if (unresolved->sample)
    append_text(token, "_%s", token_samples[unresolved->sample]);
  for (const struct token_flag *flag = token_flags; flag->keyword; flag++)
    if (*(const bool *)((const char *)unresolved + flag->offset))
      append_text(token, "_%s", flag->keyword);
  append_shape(token, unresolved, resolved, ARRAY_INPUT);
  append_shape(token, unresolved, resolved, ARRAY_OUTPUT);
  append_sizes(token, "start", unresolved->start, unresolved->rank);
  if (!layout_is_convolution(unresolved->kind))
    return;
  if (unresolved->filter_form)
    append_text(token, "_%s", token_filter_forms[unresolved->filter_form]);
  append_shape(token, unresolved, resolved, ARRAY_FILTER);
  append_strides(token, resolved, ARRAY_FILTER);
  append_text(token, "_fdist_%" PRId64 "_foffset_%" PRId64, resolved->filter.batch_stride, resolved->filter.offset);
}

void token_format(const treefft_problem *problem, char token[TOKEN_BYTES]) {
  treefft_problem resolved = *problem;
  token[0] = 0;
  const bool is_invalid = layout_resolve(&resolved);
  if (is_invalid || layout_is_empty(&resolved)) {
    append_text(token, is_invalid ? "invalid" : "empty");
    return;
  }
  const struct token_kind_keywords kind_keywords = token_kind_keywords[problem->kind];
  append_text(token, "%s_%s", token_domains[kind_keywords.domain], token_actions[kind_keywords.action]);
  for (int axis = 0; problem->kind == TREEFFT_R2R && axis < problem->rank; axis++)
    if (layout_is_transformed(&resolved, axis))
      append_text(token, "_%s", token_r2r_types[problem->types[axis]]);
  append_sizes(token, "len", problem->shape, problem->rank);
  append_text(token, "_%s_%s_batch_%zu", token_precisions[problem->precision], token_placements[problem->in_place],
              resolved.batch);
  append_layouts(token, &resolved);
  append_scale(token, problem->scale);
  append_steps(token, problem, &resolved);
  if (resolved.axes == (1U << resolved.rank) - 1)
    return;
  append_text(token, "_axes");
  for (int axis = 0; axis < resolved.rank; axis++)
    if (layout_is_transformed(&resolved, axis))
      append_text(token, "_%d", axis);
}
