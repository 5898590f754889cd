/* The planner's form of a problem: axes, each transformed or looped over, and the operands that they index. A problem
 * with a pointwise stage transforms, applies the stage, and transforms again. */
#pragma once

#include "kernels/description/kernel_program.h"

/* How the input and the output may share memory. */
enum aliasing : int8_t {
  ALIASING_NONE,
  ALIASING_SAME_ORIGIN, /* they start at the same address */
  ALIASING_ANY
};

/* Its bytes are its key in the search. */
struct problem {
  /* In canonical order: the real axis, the other transformed axes, the components, the loops, the items; each group
   * from the fastest.
   */
  struct axis axis[MAX_AXES];
  struct operand operand[MAX_OPERANDS]; /* as in a tile program */
  struct pointwise_stage pointwise;
  int8_t rank;
  bool exceeds_limits;     /* an operand has too many operations or coordinates, so no kernel can do the problem */
  enum fusion_mode fusion; /* the problem is to be one kernel of this mode, or it is a pass of such a kernel */
  int8_t cluster_size;     /* the workgroups of FUSION_CLUSTER */
  enum ir_type type;       /* of the arithmetic */
  enum ir_storage intermediate_storage;
  enum aliasing aliasing;
  bool may_overwrite_input;
};
ASSERT_NO_PADDING(struct problem, axis, operand, pointwise, rank, exceeds_limits, fusion, cluster_size, type,
                  intermediate_storage, aliasing, may_overwrite_input);

/* As an assignment, but quicker. The axes past the rank of each must be zero, as they are in any problem. */
void problem_assign(struct problem *destination, const struct problem *source);

/* Drops unit axes and unused lookups, sorts the other axes, and merges the loops that are contiguous. */
void problem_canonicalise(struct problem *problem);

/* The number of transformed axes of a canonical problem. They are its first axes. */
int problem_count_dimensions(const struct problem *problem);
/* The index of its first looped axis, which follows any component axis. */
int problem_find_first_loop(const struct problem *problem);
/* The index of its first item axis or other axis with a unit tile, or its rank. */
int problem_find_first_item_axis(const struct problem *problem);
int64_t problem_count_items(const struct problem *problem);
int64_t problem_count_elements(const struct problem *problem, enum io_side side);
/* The bytes that are read or written on one side, and on both. */
double problem_count_side_bytes(const struct problem *problem, enum io_side side);
double problem_count_bytes(const struct problem *problem);
/* The size of an element between two passes. */
int64_t problem_get_intermediate_element_bytes(const struct problem *problem);
/* Whether each workgroup of a single kernel would overwrite only input that no other workgroup reads. */
bool problem_is_safe_in_one_pass(const struct problem *problem);
/* The index of the lookup operand that has to be transformed before the pointwise stage can read it, or -1. */
int problem_find_untransformed_operand(const struct problem *problem);

static inline bool problem_has_pointwise_stage(const struct problem *problem) {
  return problem->pointwise.kind != POINTWISE_NONE;
}

static inline bool problem_is_fused(const struct problem *problem) { return problem->fusion != FUSION_NONE; }

/* Whether axis 0 goes from a Hermitian input to reals. It then has to be transformed last. */
static inline bool problem_is_real_inverse(const struct problem *problem) {
  return axis_get_traits(problem->axis)->is_hermitian[LOAD];
}

static inline bool problem_is_real_to_real(const struct problem *problem) {
  return axis_get_traits(problem->axis)->is_real_to_real;
}
