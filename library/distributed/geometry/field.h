/* A field is a distributed problem as every rank sees it: the transform, and the bricks of all ranks. */
#pragma once

#include "library/distributed/geometry/box.h"
#include "shared/layout/layout.h"
#include "shared/support/arena.h"

constexpr int64_t MAX_MESSAGE_BYTES = 1 << 30;

/* How a brick's memory relates to the field's values. Only a folded side has views other than VIEW_PLAIN. */
enum brick_view : int64_t { VIEW_PLAIN, VIEW_CONJUGATE, VIEW_REAL_PART };

/* A box with a strided layout. */
struct brick {
  struct box box;
  int64_t strides[BOX_AXES], offset;
  int64_t index; /* in its process's list of input or output bricks, or -1 if there is no brick */
  enum brick_view view;
};

/* The unit that owns one box at a time: at most one input brick and one output brick, on one device of one rank. A
 * device with several bricks has several partitions. */
struct partition {
  int32_t rank, device;
  struct brick brick[2]; /* indexed by enum array_role */
  /* These three describe the partition's whole device. */
  int64_t share_bytes;        /* the largest of its input, its output and the complex array's mean over all devices */
  int64_t work_limit_bytes;   /* the bound on its work memory */
  int64_t intermediate_bytes; /* of the array that one sweep leaves for the next, at the start of its work memory */
};

/* The parameters that must be equal on all ranks. */
struct transform_spec {
  int64_t shape[BOX_AXES]; /* of the real side, if there is one */
  int64_t chunk_bytes, message_bytes;
  double scale, logical_size;
  treefft_kind kind;
  treefft_precision precision;
  uint32_t axes;    /* the mask of the transformed axes */
  int8_t real_axis; /* the axis that a real transform halves, or -1 */
  bool in_place, planar[2];
  /* TREEFFT_R2R is planned as a complex transform whose elements are single scalars. */
  uint8_t types[BOX_AXES];
  bool is_orthogonal; /* each local pass applies TREEFFT_NORM_ORTHO */
  bool has_expression[2];
  int8_t rank;
};
static_assert(sizeof(struct transform_spec) == sizeof(int64_t[BOX_AXES + 7]),
              "ranks compare their specs with memcmp, so there must be no padding");

/* The part of a problem that one round covers: the indices first + step * i of `axis`. Its boxes hold the numbers i. */
struct round_slice {
  int axis, first, step;
  bool is_intermediate[2]; /* indexed by enum array_role: the bricks are in work memory, and are not the caller's */
};

struct field {
  struct transform_spec spec;
  /* If not zero, axes 1 and 2 are the two factors of one transform of this length. */
  int64_t split_length;
  int partition_count;
  struct partition *partition; /* sorted by rank, and then by device */
  struct round_slice round;    /* round.step is zero if the field is the whole problem */
  const char *expression[2];   /* indexed by enum array_role: the caller's texts, valid only during planning */
};

static inline bool partitions_share_device(const struct partition *a, const struct partition *b) {
  return a->rank == b->rank && a->device == b->device;
}

static inline bool spec_is_forward(const struct transform_spec *spec) {
  return spec->kind == TREEFFT_C2C_FORWARD || spec->kind == TREEFFT_R2C;
}

static inline bool spec_is_r2r(const struct transform_spec *spec) { return spec->kind == TREEFFT_R2R; }

/* Whether it is the real side of a transform that has a complex side. */
static inline bool side_is_real(const struct transform_spec *spec, enum array_role role) {
  return !spec_is_r2r(spec) && layout_is_real(spec->kind, role);
}

static inline bool bricks_are_real(const struct field *field, enum array_role role) {
  return side_is_real(&field->spec, role) && !field->round.is_intermediate[role];
}

/* Whether the side is the spectrum of a split real axis. Its boxes do not cover it exactly: see four_step.c. */
static inline bool side_is_folded(const struct field *field, enum array_role role) {
  return field->split_length && field->spec.real_axis >= 0 && !side_is_real(&field->spec, role);
}

/* `problem` must be resolved. */
struct transform_spec spec_create(const treefft_problem *problem);
void spec_set_message_sizes(struct transform_spec *spec, const treefft_distribution *distribution);
/* Returns the last axis that is longer than 1. */
int spec_get_fastest_axis(const struct transform_spec *spec);
/* Returns the box of the whole real array, or of the whole complex array. */
struct box spec_get_box(const struct transform_spec *spec, bool real);
int64_t spec_get_element_bytes(const struct transform_spec *spec, bool real);
int64_t spec_count_bytes(const struct transform_spec *spec, const struct box *box, bool real);
/* Returns the unit of the strides and offsets of a side's bricks. */
int64_t field_get_stride_bytes(const struct field *field, enum array_role role);
/* Returns the layout of a partition's brick, which must not be empty. */
struct strided_array field_get_brick_array(const struct field *field, int partition, enum array_role role);
/* Counts the devices of all ranks. */
int field_count_devices(const struct field *field);
/* Returns the index after the last partition that is on the same device as `partition`. */
int field_find_device_end(const struct field *field, int partition);
/* Sets share_bytes and work_limit_bytes. The field must have the partitions of all ranks. */
void field_set_work_limits(struct field *field);

/* The remaining functions run under arena_run(). */

/* Validates one process's bricks, and pairs them into the field's partitions. A process without bricks gets one
 * partition, on `device`. `axis_count` is the problem's rank. */
void field_read_bricks(struct arena *arena, struct field *field, int axis_count,
                       const treefft_distribution *distribution, int rank, int device);
/* Fails unless every element of both sides is in exactly one brick. */
void field_check_coverage(struct arena *arena, const struct field *field);
/* Returns the same 1D transform with its axis split into two factors, or null if it cannot be split. The factors are
 * nearly equal, and if possible multiples of `preferred_divisor`. */
const struct field *field_split(struct arena *arena, const struct field *field, int preferred_divisor);
