/* A device's work memory is at most twice its share, plus alignment. docs/distributed.md has the exceptions. */
#include "clients/distributed/work_bound.h"

#include <sys/param.h>

#include "clients/distributed/process_group.h"
#include "shared/support/integer_math.h"

enum { BRICK_ALIGNMENT_BYTES = 4096, MAX_DEVICES = 64 };

/* A round covers at least one index of its axis, and a long Bluestein transform needs many times its data as work
 * memory. */
static int64_t get_min_extent_per_device(const treefft_problem *problem) {
  for (int a = 0; a < problem->rank; a++)
    if (layout_is_transformed(problem, a) && problem->shape[a] > 512 &&
        remove_small_factors((int64_t)problem->shape[a], MAX_SMOOTH_PRIME) > 1)
      return 16;
  return 4;
}

/* Whether the spectrum has one untransformed axis, or two transformed axes, of at least `min_extent`. */
static bool has_long_axes(const treefft_problem *problem, const struct strided_array *spectrum, int64_t min_extent) {
  int transformed = 0;
  for (int a = 0; a < spectrum->rank; a++) {
    if (spectrum->extents[a] < min_extent)
      continue;
    if (a == 0 || !layout_is_transformed(problem, a - 1) || ++transformed == 2)
      return true;
  }
  return false;
}

/* Whether a 1D length has two factors of at least `min_extent`, or twice that if a real transform will halve one. */
static bool has_large_factors(const treefft_problem *problem, int64_t min_extent) {
  const size_t length = problem->shape[0];
  for (size_t factor = (size_t)min_extent * (problem->kind >= TREEFFT_R2C ? 2 : 1); factor * factor <= length; factor++)
    if (length % factor == 0)
      return problem->rank == 1 && problem->kind != TREEFFT_R2R && !layout_has_expression(problem);
  return false;
}

struct work_bound compute_work_bound(const struct distributed_arrays *arrays) {
  double brick_bytes[MAX_DEVICES][2] = {0};
  int brick_counts[MAX_DEVICES][2] = {0}, device_count = 0, pair_count = 0;
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    for (size_t b = 0; b < arrays->side[role].count; b++) {
      brick_bytes[arrays->side[role].brick[b].device][role] +=
          (double)distributed_arrays_get_brick_bytes(arrays, role, b);
      brick_counts[arrays->side[role].brick[b].device][role]++;
    }
  /* A rank without bricks takes part with one device, as if it had an empty one. */
  brick_counts[0][ARRAY_INPUT] += !arrays->side[ARRAY_INPUT].count && !arrays->side[ARRAY_OUTPUT].count;
  for (int d = 0; d < MAX_DEVICES; d++) {
    device_count += brick_counts[d][ARRAY_INPUT] || brick_counts[d][ARRAY_OUTPUT];
    pair_count += MAX(brick_counts[d][ARRAY_INPUT], brick_counts[d][ARRAY_OUTPUT]);
  }

  treefft_problem problem = arrays->problem;
  (void)layout_resolve(&problem);
  const struct strided_array spectrum =
      layout_get_array(&problem, problem.kind == TREEFFT_C2R ? ARRAY_INPUT : ARRAY_OUTPUT);
  const int64_t total_device_count = (int64_t)process_group_sum(device_count),
                min_extent = get_min_extent_per_device(&problem) * total_device_count;
  const int64_t mean_bytes =
      divide_up(spectrum.count * (spectrum.real ? 1 : 2) * (int64_t)spectrum.scalar_bytes, total_device_count);
  struct work_bound bound = {
      .is_guaranteed = process_group_sum(pair_count) > 1 &&
                       (has_long_axes(&problem, &spectrum, min_extent) || has_large_factors(&problem, min_extent))};
  for (int d = 0; d < MAX_DEVICES; d++)
    if (brick_counts[d][ARRAY_INPUT] || brick_counts[d][ARRAY_OUTPUT])
      bound.share_bytes += MAX(MAX(brick_bytes[d][ARRAY_INPUT], brick_bytes[d][ARRAY_OUTPUT]), (double)mean_bytes);
  bound.work_bytes = 2 * bound.share_bytes + BRICK_ALIGNMENT_BYTES * pair_count;
  return bound;
}
