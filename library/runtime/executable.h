/* An executable is a plan that is ready to run on one device: its launches, kernels and tables. */
#pragma once

#include "library/backend/device.h"
#include "treefft/treefft.h"

struct executable;
struct distributed_part;

/* The problem has passed the interface's checks, and is resolved. `options` may be null. `part` is null, unless this is
 * one device's part of a distributed transform (see library/planner/problem/request.h). Equal requests share one
 * executable. */
treefft_status executable_create(struct executable **executable, const struct device *device,
                                 const treefft_problem *problem, const treefft_options *options,
                                 const struct distributed_part *part);
void executable_destroy(struct executable *executable);
/* Makes later requests plan again, for when planning could now give another result. Live executables are not affected.
 */
void executable_invalidate_all(void);

/* The work bytes of the executable that such a request would get. */
treefft_status executable_predict_work_bytes(const struct device *device, const treefft_problem *problem,
                                             const treefft_options *options, size_t *bytes);
size_t executable_get_work_bytes(const struct executable *executable);
const char *executable_get_text(const struct executable *executable);
/* As treefft_plan_is_interpreted() and treefft_plan_compile(). */
bool executable_is_interpreted(const struct executable *executable);
treefft_status executable_compile(struct executable *executable);

/* The piece table of one side of a distributed part. */
struct piece_table {
  const int32_t *entries;   /* on the device, aligned to 8 bytes */
  struct byte_range bounds; /* the bytes that the entries address, from the side's first element */
};

/* The arguments have passed the interface's checks. In place, the output pointers are the input's. The work buffer is
 * null, or large enough and aligned to 16 bytes. `pieces` is by side, and may be null if neither side has pieces. */
treefft_status executable_run(const struct executable *executable, const void *input, void *output,
                              const treefft_execution *execution, const struct piece_table *pieces);
/* The same for launches that have argument bindings. It writes the work buffer to `work_source`, one of the sources. */
treefft_status executable_run_bound(const struct executable *executable, const union ir_argument *sources,
                                    union ir_argument *work_source, const treefft_execution *execution);
