/* An axis of a problem or of a tile program: its length, its transform, and its strides in each operand. */
#pragma once

#include <stdint.h>

#include "shared/support/plain_data.h"

constexpr int MAX_AXES = 14;
constexpr int MAX_OPERANDS = 6;
/* Of one operand. A coordinate is a linear function of the position, which I/O operations take as their argument. */
constexpr int MAX_COORDINATES = 6;

/* The two ends of a transform. They are also the indices of its main input and output operands. */
enum io_side : int8_t { LOAD, STORE };

enum axis_kind : int8_t {
  AXIS_LOOP,
  AXIS_ITEM,      /* a loop over the independent items of a pipeline, or over the clusters of a grid */
  AXIS_BATCH,     /* a loop of which a tile has one position, so that its sums do not mix batch items */
  AXIS_SERIAL,    /* a workgroup takes all of its positions, one after the other: see steps/accumulate.c */
  AXIS_COMPONENT, /* the components of a vector: a thread holds all of them, so a pointwise stage can combine them */
  AXIS_DFT,       /* always forward: an inverse conjugates its input and its output */
  AXIS_R2C,       /* `length` reals to length / 2 + 1 complex elements */
  AXIS_C2R,       /* length / 2 + 1 complex elements to `length` reals, with the forward sign */
  AXIS_R2R,       /* a cosine or sine transform: see r2r.h */
  AXIS_KIND_COUNT
};

/* What the planner and the emitters need to know of an axis kind. */
struct axis_traits {
  const char *name;        /* in wisdom keys, so it never changes */
  int8_t canonical_order;  /* a canonical problem sorts its axes by this first */
  bool is_looped;          /* workgroups divide its positions among them */
  bool has_unit_tile;      /* a tile has one position of it */
  bool is_transformed;     /* a tile holds all of its positions, and transforms them */
  bool is_trivial_if_unit; /* with length 1, the axis can be dropped */
  bool is_splittable;      /* a Cooley-Tukey split applies to it directly */
  bool has_real_data;      /* its input, its output or both are real */
  bool is_real_to_real;    /* the intermediates between the passes of its problem are real too */
  bool is_dft_real[2];     /* by side: it is a DFT whose data on that side is real */
  bool is_hermitian[2];    /* by side: only length / 2 + 1 elements exist */
};
extern const struct axis_traits axis_traits[AXIS_KIND_COUNT];

/* Which real-to-real transform. */
struct r2r_variant {
  int8_t type;        /* a treefft_r2r_type */
  bool is_orthogonal; /* the boundary elements are weighted as for TREEFFT_NORM_ORTHO */
};
ASSERT_NO_PADDING(struct r2r_variant, type, is_orthogonal);

/* What one position along an axis adds to an operand's element index, and to each of its coordinates. */
struct axis_strides {
  int64_t stride;
  int64_t weight[MAX_COORDINATES];
};
ASSERT_NO_PADDING(struct axis_strides, stride, weight);

struct axis {
  enum axis_kind kind;
  /* The transform that follows the pointwise stage, or AXIS_LOOP if there is none. After a product its input is the
   * conjugate of the result, so its output is the conjugate of an inverse transform. A second AXIS_R2R inverts the
   * first. */
  enum axis_kind second_kind;
  struct r2r_variant r2r;
  /* By side, a treefft_range: which positions of a complex axis are in memory. It excludes `output_start`. */
  int8_t range[2];
  int16_t reserved;
  int64_t length;
  /* By operand: how many elements of a transformed axis are in memory, where zero means all. An input is padded with
   * zeros. The output begins at element `output_start` of the result, and wraps round. */
  int64_t stored_extent[MAX_OPERANDS], output_start;
  struct axis_strides map[MAX_OPERANDS];
};
ASSERT_NO_PADDING(struct axis, kind, second_kind, r2r, range, reserved, length, stored_extent, output_start, map);

/* A one-dimensional DFT: `kind` is AXIS_DFT, AXIS_R2C or AXIS_C2R. */
struct dft {
  enum axis_kind kind;
  int64_t length;
};

static inline int64_t dft_get_extent(struct dft dft, enum io_side side) {
  return axis_traits[dft.kind].is_hermitian[side] ? dft.length / 2 + 1 : dft.length;
}

/* The traits of the axis's first or only transform. */
static inline const struct axis_traits *axis_get_traits(const struct axis *axis) { return &axis_traits[axis->kind]; }

static inline bool axis_is_transformed(const struct axis *axis) { return axis_get_traits(axis)->is_transformed; }

static inline bool axis_has_second_transform(const struct axis *axis) { return axis->second_kind != AXIS_LOOP; }

static inline bool axis_is_splittable(const struct axis *axis) {
  return axis_get_traits(axis)->is_splittable && !axis_has_second_transform(axis);
}

/* The transform that is next to one side. */
static inline enum axis_kind axis_get_kind(const struct axis *axis, enum io_side side) {
  return side == STORE && axis_has_second_transform(axis) ? axis->second_kind : axis->kind;
}

/* Whether a DFT along the axis starts from reals (LOAD) or ends in reals (STORE). */
static inline bool axis_is_real(const struct axis *axis, enum io_side side) {
  return axis_traits[axis_get_kind(axis, side)].is_dft_real[side];
}

/* The number of elements on one side, before padding or cropping. */
static inline int64_t axis_get_full_extent(const struct axis *axis, enum io_side side) {
  return dft_get_extent((struct dft){axis_get_kind(axis, side), axis->length}, side);
}

/* The number of elements that are in memory on one side. */
static inline int64_t axis_get_extent(const struct axis *axis, enum io_side side) {
  return axis->stored_extent[side] ? axis->stored_extent[side] : axis_get_full_extent(axis, side);
}

/* The name of the axis's transforms, in plan text and wisdom keys. */
const char *axis_get_name(const struct axis *axis);
/* The variant of the real-to-real transform that is next to one side. */
struct r2r_variant axis_get_r2r(const struct axis *axis, enum io_side side);
/* The DFT that a transformed axis begins with (LOAD) or ends with (STORE). */
struct dft axis_get_dft(const struct axis *axis, enum io_side side);
/* Whether two inputs of its first DFT come from the same element in memory. */
bool axis_reads_twice(const struct axis *axis);
/* Turns a transformed axis into a loop with the same strides. */
void axis_make_loop(struct axis *axis, int64_t length);
/* Makes one position of the axis count as `factor` positions. */
void axis_strides_scale(struct axis_strides *strides, int64_t factor);
/* Writes the axes' indices to `order`, by ascending stride on one side, with those that have unit tiles last. */
void sort_axes_by_stride(const struct axis *axes, int rank, enum io_side side, int *order);
