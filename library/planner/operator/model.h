/* The model of an operator: its description, checked and with its stages parsed. Everything here runs under
 * arena_run(), and fails in the arena if the description is invalid. */
#pragma once

#include "generator/expression/expression.h"
#include "generator/ir/ir.h"
#include "shared/layout/layout.h"
#include "treefft/operator.h"

/* The axes of a grid are those of the description, then unit axes, and then the batch. */
constexpr int BATCH_AXIS = TREEFFT_MAX_RANK;
constexpr int GRID_AXES = BATCH_AXIS + 1;
static_assert(TREEFFT_BATCH_AXIS == 1 << BATCH_AXIS, "absent_axes has a bit for each axis of the grid");

/* Axis number `i`, counting from the one that is fastest in a packed array. */
static inline int get_axis_by_speed(int i) { return i == BATCH_AXIS ? i : BATCH_AXIS - 1 - i; }

/* The positions of an axis that exist. The range of a whole axis in natural order is TREEFFT_LEADING. */
struct window {
  int64_t count;
  treefft_range range;
  /* If `whole_count` is not zero, the window is a slice from index `origin` of one with that many positions. */
  int64_t origin, whole_count;
};

static inline struct window window_make(int64_t count, treefft_range range, int64_t extent) {
  return (struct window){.count = count, .range = simplify_range(range, count, extent)};
}

static inline bool windows_are_equal(struct window a, struct window b) {
  return a.count == b.count && a.range == b.range && a.origin == b.origin && a.whole_count == b.whole_count;
}

static inline struct window window_get_whole(struct window window) {
  return (struct window){.count = window.whole_count ? window.whole_count : window.count, .range = window.range};
}

/* The indices from `lower` to below `upper` of a window that is not a slice. */
static inline struct window window_slice(struct window whole, int64_t lower, int64_t upper) {
  return upper - lower == whole.count ? whole : (struct window){upper - lower, whole.range, lower, whole.count};
}

/* These convert between the indices of a window that is not a slice and the positions of an axis. The index is -1 if
 * the window lacks the position. */
int64_t window_get_position(struct window window, int64_t index, int64_t extent);
int64_t window_find_index(struct window window, int64_t position, int64_t extent);

/* What an execution supplies. The arrays of the description come first, with their own indices. */
enum argument_source {
  SOURCE_WORK = TREEFFT_MAX_ARRAYS,
  SOURCE_CONSTANTS, /* the plan's copy of the model's constants */
  SOURCE_RECEIVED,  /* the states before and after a slice, unless they are the first or the last of the chain */
  SOURCE_SENT,
  SOURCE_SCALAR, /* the first of the scalars */
  SOURCE_COUNT = SOURCE_SCALAR + TREEFFT_MAX_SCALARS
};

/* An argument of kernels: a scalar, or a pointer `offset_bytes` past one that the execution supplies. */
struct operator_argument {
  int source;
  int64_t offset_bytes;
  int64_t begin_bytes, end_bytes; /* from the pointer: what the kernels may access */
};

/* The first `head_count` elements of each block of an intermediate are in an output. Only the rest is work memory. */
struct array_overlay {
  const struct grid_array *host;
  uint32_t block_axes;
  int64_t block_length, head_count, tail_bytes;
};

/* An array of the description, or an intermediate. */
struct grid_array {
  const char *name;
  treefft_array_role role;
  bool is_real;
  int component_count;
  uint32_t absent_axes;
  struct window window[GRID_AXES];
  int64_t stride[GRID_AXES], component_stride, fold_stride;
  struct strided_array elements; /* all of them, each once unless the array is only read */
  struct operator_argument data;
  /* A sparse array has a map: a dense array of integers with the windows and the strides of the grid axes. An entry is
   * one more than the index of an element, or zero. */
  int64_t sparse_count;
  struct operator_argument map;
  const struct array_overlay *overlay; /* null unless overlay.c has chosen one */
  /* If `hop` is not zero, a step along the frame axis is that many along the sample axis. */
  int64_t hop;
  int frame_axis, sample_axis;
};

/* The pointwise statements before a transform, or after the last one. The inputs of the first segment are arrays that
 * it reads. The results of the last are the components of all outputs, in order. */
struct segment {
  const struct expression *expression;
  int value_count; /* of its results */
  bool is_complex; /* any of them is */
  bool is_halved;  /* the real axis has n / 2 + 1 modes */
  uint32_t axes;   /* of the transform that follows */
  bool is_inverse;
};

/* The part of an operator that one device runs between two exchanges: some links of a chain, on a box of the grid. */
struct operator_slice {
  const struct operator_model *whole;
  bool starts_with_slow_axes; /* the option of the chain */
  int begin, end;
  uint32_t cut_axes;               /* no link transforms them */
  struct window window[GRID_AXES]; /* of the states, along those axes */
  bool writes_sums;
};

struct operator_model {
  struct arena *arena;
  const struct operator_slice *slice; /* null for the whole operator */
  const treefft_operator *description;
  enum ir_type type;
  int64_t scalar_bytes;
  int64_t shape[GRID_AXES];
  int real_axis; /* or -1 */
  int array_count, scalar_count;
  struct grid_array array[TREEFFT_MAX_ARRAYS];
  char scalar_name[TREEFFT_MAX_SCALARS][32];
  struct operator_argument scalar[TREEFFT_MAX_SCALARS];
  int sum_count; /* the components of all sums, which the expressions number in order */
  int segment_count;
  struct segment segment[TREEFFT_MAX_STAGES + 1];
  /* Null unless frame_pairs.c has made this model. The last state then has the squared moduli of pairs of frames, and
   * this gives the outputs' values from those of single frames. */
  const struct expression *pair_weighting;
  int32_t *constants; /* the maps */
  int64_t constant_count;
};

/* The model refers to the description. */
const struct operator_model *model_create(struct arena *arena, const treefft_operator *description);
/* The parts of that, in stages.c and arrays.c. */
void model_parse_stages(struct operator_model *model);
void model_resolve_arrays(struct operator_model *model);
/* In a copy of a model, packs an array into slices of its windows. `windows` is null if no element remains. Arrays must
 * be sliced in order, after the constants have been removed. */
void model_slice_array(struct operator_model *model, int index, const struct window *windows);

/* The output, and the component of it, that receives a value of the last state. Null past the last value. */
const struct grid_array *model_find_output(const struct operator_model *model, int value, int *component);
/* The axes that every output lacks. */
uint32_t model_get_summed_axes(const struct operator_model *model);
/* The input that an output shares its memory with, or null. */
const struct grid_array *model_find_aliased_input(const struct operator_model *model, const struct grid_array *output);

static inline int64_t model_get_extent(const struct operator_model *model, int axis, bool is_halved) {
  return is_halved && axis == model->real_axis ? model->shape[axis] / 2 + 1 : model->shape[axis];
}

static inline treefft_axis_type model_get_axis_type(const struct operator_model *model, int axis) {
  return axis < BATCH_AXIS && axis < model->description->rank ? model->description->types[axis] : TREEFFT_AXIS_LOOP;
}

/* `axis_mask` has a bit for each axis. */
static inline bool model_has_real_axis(const struct operator_model *model, uint32_t axis_mask) {
  return model->real_axis >= 0 && axis_mask >> model->real_axis & 1;
}

static inline bool model_is_r2r_axis(const struct operator_model *model, int axis) {
  return model_get_axis_type(model, axis) >= TREEFFT_AXIS_DCT1;
}

/* Whether an output receives sums of the last state's values. */
static inline bool array_is_reduced(const struct grid_array *array) { return array->absent_axes || array->hop; }

/* Whether two arrays hold the same positions, each at the same offset. */
bool arrays_have_same_layout(const struct grid_array *a, const struct grid_array *b);

#define REFUSE(model, ...) arena_fail((model)->arena, TREEFFT_INVALID_ARGUMENT, __VA_ARGS__)
