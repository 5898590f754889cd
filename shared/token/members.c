/* The keywords and the setters of a problem's members that tokens, command lines and suite files share. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "shared/support/error.h"
#include "shared/support/keyword.h"
#include "shared/token/keywords.h"

const char *const token_domains[] = {"complex", "real", nullptr};
const char *const token_actions[] = {"forward", "inverse", "r2r", "convolve", nullptr};
const char *const token_precisions[] = {"single", "double", "half", "bfloat16", nullptr};
const char *const token_placements[] = {"op", "ip", nullptr};
const char *const token_types[] = {"CI", "CP", "R", "HI", "HP", nullptr};
const char *const token_r2r_types[] = {"dct2", "dct3", "dct1", "dct4", "dst2", "dst3", "dst1", "dst4", nullptr};
const char *const token_norms[] = {"none", "backward", "ortho", "forward", nullptr};
const char *const token_samples[] = {"float", "int8", "uint8", "int16", "uint16", nullptr};
const char *const token_input_ranges[] = {"ileading", "ilow", "icentred", nullptr};
const char *const token_output_ranges[] = {"oleading", "olow", "ocentred", nullptr};
const char *const token_filter_forms[] = {"data", "spectrum", "realspectrum", nullptr};

const struct token_kind_keywords token_kind_keywords[] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 2}, {0, 3}, {1, 3}};

const struct token_flag token_flags[] = {{"window", offsetof(treefft_problem, window)},
                                         {"centred", offsetof(treefft_problem, centred)},
                                         {"power", offsetof(treefft_problem, power)},
                                         {"peritem", offsetof(treefft_problem, filter_per_item)},
                                         {"correlate", offsetof(treefft_problem, correlate)},
                                         {"linear", offsetof(treefft_problem, linear)},
                                         {"iexplicit", offsetof(treefft_problem, input.explicit_strides)},
                                         {"oexplicit", offsetof(treefft_problem, output.explicit_strides)},
                                         {"fexplicit", offsetof(treefft_problem, filter.explicit_strides)},
                                         {0}};

/* TREEFFT_R2R has no keyword: it is named by its list of types. */
static const char *const kind_names[] = {"c2c", "c2c-inverse", "r2c", "c2r", "", "convolve", "convolve-real", nullptr};

static bool is_transformed(const treefft_problem *problem, int axis) {
  return !problem->axes || layout_is_transformed(problem, axis);
}

treefft_status token_set_r2r_types(treefft_problem *problem, const int64_t *types, int count) {
  const int axes = problem->axes ? __builtin_popcount(problem->axes) : problem->rank;
  if (count != 1 && count != axes)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "there are %d cosine or sine types for %d transformed axes", count, axes);
  for (int axis = 0, next = 0; axis < problem->rank; axis++)
    if (is_transformed(problem, axis))
      problem->types[axis] = (treefft_r2r_type)types[next++ % count];
  return TREEFFT_SUCCESS;
}

treefft_status token_set_kind(treefft_problem *problem, const char *name) {
  const int kind = find_keyword(kind_names, name, strlen(name));
  problem->kind = kind < 0 ? TREEFFT_R2R : (treefft_kind)kind;
  if (kind >= 0)
    return TREEFFT_SUCCESS;
  int64_t types[TREEFFT_MAX_RANK];
  const char *keyword = name;
  for (int count = 0; count < TREEFFT_MAX_RANK; keyword++) {
    const size_t length = strcspn(keyword, ",");
    types[count] = find_keyword(token_r2r_types, keyword, length);
    if (types[count++] < 0)
      break;
    keyword += length;
    if (!*keyword)
      return token_set_r2r_types(problem, types, count);
  }
  return FAIL(TREEFFT_INVALID_ARGUMENT,
              "kind '%s' is not c2c, c2c-inverse, r2c, c2r, convolve, convolve-real, or a list of dct1 to dst4", name);
}

void token_format_kind(const treefft_problem *problem, char name[TOKEN_KIND_BYTES]) {
  snprintf(name, TOKEN_KIND_BYTES, "%s", kind_names[problem->kind]);
  bool is_uniform = true;
  for (int axis = 0; problem->kind == TREEFFT_R2R && axis < problem->rank; axis++) {
    if (!is_transformed(problem, axis))
      continue;
    const char *type = token_r2r_types[problem->types[axis]];
    const size_t length = strlen(name);
    snprintf(name + length, TOKEN_KIND_BYTES - length, "%s%s", length ? "," : "", type);
    is_uniform = is_uniform && strncmp(name, type, strlen(type)) == 0;
  }
  if (is_uniform)
    name[strcspn(name, ",")] = 0;
}

enum token_type token_get_type(const treefft_problem *problem, enum array_role role, bool planar) {
  if (layout_is_real(problem->kind, role) || (role == ARRAY_OUTPUT && problem->power))
    return TOKEN_R;
  if (problem->kind == TREEFFT_R2C || problem->kind == TREEFFT_C2R)
    return planar ? TOKEN_HP : TOKEN_HI;
  return planar ? TOKEN_CP : TOKEN_CI;
}

treefft_status token_set_type(treefft_problem *problem, enum array_role role, enum token_type type) {
  const bool planar = type == TOKEN_CP || type == TOKEN_HP;
  const enum token_type expected_type = token_get_type(problem, role, planar);
  if (type != expected_type)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the %s of this kind of transform cannot have type %s; expected %s",
                layout_get_role_name(role), token_types[type], token_types[expected_type]);
  token_get_layout(problem, role)->planar = planar;
  return TREEFFT_SUCCESS;
}

treefft_status token_set_strides(treefft_problem *problem, enum array_role role, const int64_t *strides, int count) {
  if (!count)
    return TREEFFT_SUCCESS;
  if (count > problem->rank || (role == ARRAY_FILTER && count < problem->rank))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the %s has %d strides for %d lengths", layout_get_role_name(role), count,
                problem->rank);
  treefft_problem packed = *problem;
  treefft_layout *defaults = token_get_layout(&packed, role);
  memset(defaults->strides, 0, sizeof defaults->strides);
  defaults->explicit_strides = false;
  TRY(layout_resolve(&packed));
  int64_t *layout_strides = token_get_layout(problem, role)->strides;
  const int first = problem->rank - count;
  memcpy(layout_strides + first, strides, (size_t)count * sizeof *strides);
  for (int axis = first - 1; axis >= 0; axis--)
    if (__builtin_mul_overflow(layout_strides[axis + 1], defaults->strides[axis] / defaults->strides[axis + 1],
                               &layout_strides[axis]))
      return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.strides[%d] is too large: it overflows 64 bits",
                  layout_get_role_name(role), axis);
  return TREEFFT_SUCCESS;
}

treefft_status token_set_offsets(treefft_problem *problem, enum array_role role, const int64_t *offsets, int count) {
  treefft_layout *layout = token_get_layout(problem, role);
  if (count > 2)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the %s has %d offsets, and takes at most 2", layout_get_role_name(role),
                count);
  if (layout->planar && count == 2 && offsets[0] != offsets[1])
    return FAIL(TREEFFT_INVALID_ARGUMENT, "the planar %s's two offsets differ: %" PRId64 " and %" PRId64,
                layout_get_role_name(role), offsets[0], offsets[1]);
  layout->offset = count ? offsets[0] : 0;
  return TREEFFT_SUCCESS;
}

treefft_status token_set_sizes(const treefft_problem *problem, size_t *sizes, const int64_t *values, int count,
                               const char *name) {
  if (count && count != problem->rank)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s has %d numbers for %d lengths", name, count, problem->rank);
  for (int axis = 0; axis < count; axis++) {
    if (values[axis] < 0)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "%s cannot be negative, but is %" PRId64 " on axis %d", name, values[axis],
                  axis);
    sizes[axis] = (size_t)values[axis];
  }
  return TREEFFT_SUCCESS;
}

void token_set_source(treefft_problem *problem, enum array_role role) {
  token_get_layout(problem, role)->source = "value";
}
