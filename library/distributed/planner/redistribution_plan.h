/* A redistribution plan lists the decompositions that the data passes through, and the axes that are transformed in
 * each. It depends only on boxes, so every rank computes the same plan without communicating. */
#pragma once

#include "library/distributed/geometry/domain_decomposition.h"

constexpr int MAX_STAGES = BOX_AXES + 1;
constexpr int MAX_CHUNKS = 8;

/* A local transform and, unless the stage is the last, the exchange that follows it. */
struct redistribution_stage {
  const struct domain_decomposition *decomposition;
  uint32_t axes; /* to transform; zero in a first or last stage that only packs or unpacks */
  bool real[2];  /* indexed by enum array_role */
  /* Its input is the problem's, or its output is. They may be in another decomposition than the caller's. */
  bool has_problem_values[2];
  double scale;
  int leading_axis; /* the slowest axis of every message */
  int chunk_count;  /* each sender's box is divided into this many chunks along leading_axis */
  int64_t bytes;    /* that move from one partition to another */
};

struct redistribution_plan {
  const struct field *field; /* the caller's field, its split form, or one round of either */
  int count;
  struct redistribution_stage stage[MAX_STAGES];
  int64_t bytes;
};

/* The intersection of a partition's box with a box of an adjacent stage. A plan's text calls it a piece. */
struct box_overlap {
  struct box box;
  int partition; /* the owner of the other box */
  int64_t start; /* its offset, in elements, in the memory block that holds it */
};

/* All the overlaps of one box with the boxes of an adjacent stage, sorted by partition. */
struct overlap_list {
  struct box box;
  uint32_t cut_axes; /* the axes along which some overlap is shorter than `box` */
  int count;
  struct box_overlap *overlap;
  int block; /* the memory block that holds them, in a partition's schedule */
};

/* These four run under arena_run(). */
struct redistribution_plan redistribution_search(struct arena *arena, const struct field *field);
/* Sets each stage's scale and message layout. `completed_axes` were transformed before the first stage. */
void redistribution_finalize(struct arena *arena, struct redistribution_plan *plan, uint32_t completed_axes);
/* Sets each stage's leading_axis and chunk_count. */
void redistribution_choose_message_layouts(struct arena *arena, struct redistribution_plan *plan);
/* Returns what a partition receives before a stage (ARRAY_INPUT), or sends after it (ARRAY_OUTPUT). */
struct overlap_list redistribution_find_overlaps(struct arena *arena, const struct redistribution_plan *plan, int stage,
                                                 int partition, enum array_role role);

/* How a local pass addresses the overlaps on one of its sides, from the cheapest method to the most expensive. */
enum packing_method {
  PACKING_STRIDED,           /* each overlap is contiguous in the packed box */
  PACKING_TABLE,             /* they cut one transformed axis, and a table maps its indices to offsets */
  PACKING_SEPARATE_LAUNCHES, /* they cut only untransformed axes, so each overlap can have its own launch */
  PACKING_COPY               /* they need an extra pass that copies them */
};

enum packing_method overlaps_choose_packing(const struct transform_spec *spec, const struct overlap_list *overlaps,
                                            const struct redistribution_stage *stage, enum array_role role,
                                            int leading_axis);

static inline struct box redistribution_get_box(const struct redistribution_plan *plan, int stage, int partition,
                                                enum array_role role) {
  return decomposition_get_box(plan->field, plan->stage[stage].decomposition, partition, plan->stage[stage].real[role]);
}

/* Returns the only cut axis of overlaps that use PACKING_TABLE. */
static inline int overlaps_get_cut_axis(const struct overlap_list *overlaps) {
  return __builtin_ctz(overlaps->cut_axes);
}
