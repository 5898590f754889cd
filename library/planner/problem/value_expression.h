/* The `expression` of a plain problem's input or output. */
#pragma once

#include "generator/expression/expression.h"
#include "kernels/description/axis.h"
#include "treefft/distributed.h"

struct value_expression {
  const struct expression *expression; /* null if the side has none */
  int coordinate_count;
  int axis[TREEFFT_MAX_RANK + 1]; /* by coordinate: 0 for the batch, and i + 1 for the request's axis i */
};

/* The positions of a request that is a part of a distributed problem. The request's axis 0 is that problem's batch, and
 * its axis i + 1 is that problem's axis i. Index j along an axis is at position origin + step * j. */
struct distributed_grid {
  int rank; /* of the distributed problem */
  double logical_size;
  struct {
    int64_t length, origin, step;
    bool is_signed;
  } axis[TREEFFT_MAX_DISTRIBUTED_RANK + 1];
};

/* `request` is resolved, and `grid` is null unless it is such a part. Runs under arena_run(). */
struct value_expression value_expression_parse(struct arena *arena, const treefft_problem *request,
                                               const struct distributed_grid *grid, enum io_side side);
