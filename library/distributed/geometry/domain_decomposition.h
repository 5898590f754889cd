/* A domain decomposition assigns one box of the array to each partition. */
#pragma once

#include "library/distributed/geometry/field.h"

constexpr int MAX_DECOMPOSITIONS = 64;

struct domain_decomposition {
  struct box *box;     /* indexed by partition; boxes of the complex array, unless cuts_real_axis is set */
  uint32_t uncut_axes; /* the axes along which every box has the full extent */
  bool cuts_real_axis; /* it is the caller's real side, and has no counterpart in the complex array */
  bool is_folded;      /* it is the caller's folded side, in which no axis can be transformed */
  double load;         /* the largest ratio of a device's bytes to its share_bytes */
};

/* The candidates that a transform may pass through. */
struct decomposition_list {
  const struct field *field;
  int count;
  int caller_index[2]; /* the decompositions of the caller's bricks, indexed by enum array_role */
  struct domain_decomposition decomposition[MAX_DECOMPOSITIONS];
};

/* Runs under arena_run(). */
const struct decomposition_list *list_decompositions(struct arena *arena, const struct field *field);
/* Returns a partition's box of the real array, or of the complex array. */
struct box decomposition_get_box(const struct field *field, const struct domain_decomposition *decomposition,
                                 int partition, bool real);
/* Returns the largest ratio of a device's bytes in `boxes`, which is indexed by partition, to its share_bytes. */
double compute_max_load(const struct field *field, const struct box *boxes, bool real);
/* Whether the largest part is at most 9/8 of the mean. */
bool is_balanced(int64_t extent, int part_count);
/* Returns the rows of a process grid over `axis_count` transformed axes: all parts for slabs, and fewer for pencils.
 * `plane_count` is the shorter length of the two axes that slabs cut. */
int choose_process_rows(int part_count, int axis_count, int64_t plane_count);
/* Returns the box of one side that owner `part` of `part_count` gets from treefft_bricks_propose(). */
struct box propose_box(const struct transform_spec *spec, enum array_role role, int part_count, int part,
                       bool transposed);
