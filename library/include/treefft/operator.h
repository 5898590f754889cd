/* Spectral operators: transforms and pointwise stages over named arrays, planned and fused as a whole.
 *
 * An operator works on a grid. Its state is a set of named values at each grid position. The state starts as the input
 * arrays, each stage changes it, and at the end each output array receives the value of its name. */
#ifndef TREEFFT_OPERATOR_H
#define TREEFFT_OPERATOR_H

#include "treefft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TREEFFT_MAX_ARRAYS 16
#define TREEFFT_MAX_STAGES 8
#define TREEFFT_MAX_SCALARS 16
#define TREEFFT_MAX_COMPONENTS 64

/* The forward transform along one axis of the grid. An inverse stage applies its inverse, without normalising. */
typedef enum treefft_axis_type {
  TREEFFT_AXIS_COMPLEX = 0,
  TREEFFT_AXIS_REAL = 1, /* at most one axis: n reals have n / 2 + 1 modes */
  TREEFFT_AXIS_LOOP = 2, /* not transformed */
  TREEFFT_AXIS_DCT1 = 3,
  TREEFFT_AXIS_DCT2 = 4,
  TREEFFT_AXIS_DCT3 = 5,
  TREEFFT_AXIS_DCT4 = 6,
  TREEFFT_AXIS_DST1 = 7,
  TREEFFT_AXIS_DST2 = 8,
  TREEFFT_AXIS_DST3 = 9,
  TREEFFT_AXIS_DST4 = 10
} treefft_axis_type;

typedef enum treefft_array_role {
  TREEFFT_INPUT = 0,  /* a value of the first state */
  TREEFFT_OUTPUT = 1, /* receives a value of the last state */
  TREEFFT_LOOKUP = 2, /* pointwise stages read it at their position */
  TREEFFT_SUM = 3     /* a real for each batch item: the sum of the terms that stages add with `name += term` */
} treefft_array_role;

/* The bit of the batch in treefft_array.absent_axes. */
#define TREEFFT_BATCH_AXIS 256

/* An array is zero at the grid positions that it does not hold. Strides are in units of its elements. */
typedef struct treefft_array {
  const char *name; /* an identifier. An input and an output may have the same one */
  treefft_array_role role;
  bool real;                      /* its elements are real. Those of a sum always are */
  int components;                 /* name[0], name[1], ..., `component_stride` apart. Zero means a plain value */
  size_t shape[TREEFFT_MAX_RANK]; /* how many positions it holds. Zero means the whole axis */
  treefft_range range; /* which positions those are on complex axes. On other axes they are the leading ones */
  /* If `strides` is all zero the array is packed. Components follow each other, and batch items follow those. */
  int64_t strides[TREEFFT_MAX_RANK], component_stride, batch_stride;
  /* Bit i: the array lacks axis i. TREEFFT_BATCH_AXIS: it lacks the batch. An input or a lookup is broadcast along such
   * an axis, and an output or a sum is summed over it. */
  uint32_t absent_axes;
  /* A sparse array: element e is at the row-major grid position indices[e]. Host memory, read only by planning. */
  const int64_t *indices;
  size_t index_count;
  /* An output whose frames overlap receives their sum. The stride from frame to frame, along the batch or another axis,
   * is a multiple of the stride within a frame. */
  bool overlap_add;
  /* An input is the sum of `fold_count` segments, `fold_stride` apart. Segment s is multiplied by component s of the
   * lookup that is named `fold_weights`, unless that is null. */
  int fold_count;
  int64_t fold_stride;
  const char *fold_weights;
  uint64_t reserved[16];
} treefft_array;

typedef enum treefft_stage_kind { TREEFFT_POINTWISE = 0, TREEFFT_FORWARD = 1, TREEFFT_INVERSE = 2 } treefft_stage_kind;

typedef struct treefft_stage {
  treefft_stage_kind kind;
  uint32_t axes;    /* of a transform: bit i selects axis i. Zero means all but the loops */
  const char *code; /* of a pointwise stage: statements such as "psi = psi * v / size" */
  uint64_t reserved[8];
} treefft_stage;

typedef struct treefft_operator {
  treefft_precision precision; /* single or double */
  int rank;
  size_t shape[TREEFFT_MAX_RANK]; /* for a real axis, the number of reals */
  treefft_axis_type types[TREEFFT_MAX_RANK];
  size_t batch;                             /* zero means 1 */
  bool in_place;                            /* an output has the pointer of the input with the same name */
  treefft_array arrays[TREEFFT_MAX_ARRAYS]; /* up to the first without a name */
  const char *scalars;                      /* the names of the run-time reals, separated by commas */
  treefft_stage stages[TREEFFT_MAX_STAGES]; /* up to the first that is all zero */
  uint64_t reserved[32];
} treefft_operator;

/* The result is an ordinary plan for treefft_plan_text(), treefft_plan_work_bytes() and treefft_plan_destroy().
 * `options` may be null. */
TREEFFT_API treefft_status treefft_operator_plan_create(treefft_plan **plan, const treefft_operator *description,
                                                        const treefft_options *options);
/* `arrays` has a device pointer for each of the operator's arrays, aligned to an element, and `scalars` a host value
 * for each of its scalars. `execution` may be null; its stream, its work buffer and on_pass apply. */
TREEFFT_API treefft_status treefft_operator_execute(const treefft_plan *plan, void *const *arrays,
                                                    const double *scalars, const treefft_execution *execution);

#ifdef __cplusplus
}
#endif

#endif
