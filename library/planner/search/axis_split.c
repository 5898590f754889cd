/* Chooses the factors of a Cooley-Tukey split. */
#include "library/planner/search/axis_split.h"

#include <math.h>
#include <string.h>

#include "library/planner/tiling/tile_setup.h"
#include "shared/support/integer_math.h"

/* The `capacity` divisors that are nearest to a target, by ratio, from the nearest. */
struct nearest_divisors {
  double target;
  int capacity, count;
  int64_t divisor[MAX_SPLIT_LENGTHS];
};

static double get_ratio(const struct nearest_divisors *nearest, int64_t divisor) {
  return fmax((double)divisor / nearest->target, nearest->target / (double)divisor);
}

static void insert_divisor(struct nearest_divisors *nearest, int64_t divisor) {
  int index = nearest->count;
  for (; index > 0 && get_ratio(nearest, nearest->divisor[index - 1]) > get_ratio(nearest, divisor); index--)
    nearest->divisor[index] = nearest->divisor[index - 1];
  nearest->divisor[index] = divisor;
  nearest->count += nearest->count < nearest->capacity;
}

/* Those near the square root balance two passes, and those near the cube root leave a length for two more. */
int split_list_first_lengths(const struct subproblem_search *search, int64_t length, int64_t *first_lengths) {
  const bool is_nested = search->planner->split_depth > 0;
  const bool is_narrowed = search->planner->is_narrowed && problem_has_pointwise_stage(search->problem);
  struct nearest_divisors nearest[2] = {{.target = sqrt((double)length),
                                         .capacity = is_nested     ? 2
                                                     : is_narrowed ? 4
                                                                   : 7},
                                        {.target = cbrt((double)length),
                                         .capacity = is_nested     ? 1
                                                     : is_narrowed ? 2
                                                                   : 3}};
  for (int64_t divisor = 2; divisor <= MAX_SPLIT_DIVISOR && divisor * divisor <= length; divisor++)
    for (int i = 0; length % divisor == 0 && i < 2; i++) {
      insert_divisor(&nearest[i], divisor);
      if (divisor * divisor < length)
        insert_divisor(&nearest[i], length / divisor);
    }
  int count = nearest[0].count;
  memcpy(first_lengths, nearest[0].divisor, (size_t)count * sizeof *first_lengths);
  for (int i = 0; i < nearest[1].count; i++)
    if (get_ratio(&nearest[0], nearest[1].divisor[i]) > get_ratio(&nearest[0], first_lengths[nearest[0].count - 1]))
      first_lengths[count++] = nearest[1].divisor[i];
  return count;
}

/* The elements that one pass over memory can transform together, in a tile or in a cluster. */
static int64_t get_pass_capacity(const struct profile *profile, const struct problem *problem) {
  const bool may_use_cluster =
      profile->cluster_workgroups > 1 && !problem_has_pointwise_stage(problem) && !problem_is_fused(problem);
  const int64_t cluster_bytes = may_use_cluster ? profile->policy.cluster.max_pass_bytes : 0;
  return maximum(get_tile_capacity(profile, problem), cluster_bytes / (problem->type == IR_F64 ? 16 : 8));
}

int64_t split_find_next_divisor(const struct subproblem_search *search, int axis, int64_t divisor) {
  constexpr int64_t MAX_DIVISOR = 256;
  constexpr int64_t MIN_COLUMNS = 8; /* a narrower column pass is too slow to be of use */
  const struct problem *const problem = search->problem;
  if (problem->rank == MAX_AXES || fusion_uses_cluster(problem->fusion) || search->planner->split_depth)
    return 0;
  const int64_t capacity = get_pass_capacity(search->planner->profile, problem), length = problem->axis[axis].length;
  int64_t faster_size = 1, slower_size = 1;
  for (int a = 0; a < problem_count_dimensions(problem); a++)
    *(a < axis ? &faster_size : &slower_size) *= axis_get_complex_length(&problem->axis[a]);
  for (divisor++; divisor <= MAX_DIVISOR && divisor < length && faster_size * divisor <= capacity; divisor++)
    if (length % divisor == 0 && slower_size / divisor * MIN_COLUMNS <= capacity)
      return divisor;
  return 0;
}

void split_try_decomposition(struct subproblem_search *search, const struct decomposition *decomposition) {
  search->planner->split_depth++;
  search_try_decomposition(search, decomposition);
  search->planner->split_depth--;
}

void split_try_pass_sequence(struct subproblem_search *search, const struct pass_spec *passes, int pass_count,
                             int twiddled_pass) {
  const struct problem *const problem = search->problem;
  const int64_t length = problem->axis[0].length;
  if (problem_count_dimensions(problem) != 1 || !axis_is_splittable(problem->axis) || problem->rank == MAX_AXES ||
      (problem->operand[LOAD].callback && axis_reads_twice(problem->axis)) ||
      !search_can_beat_cost_bound(search, pass_count))
    return;
  if (search->planner->is_narrowed && search->planner->split_depth && !isinf(search->cost_bound))
    return;
  int64_t first_lengths[MAX_SPLIT_LENGTHS];
  const int split_count = split_list_first_lengths(search, length, first_lengths);
  for (int s = 0; s < split_count; s++) {
    struct problem *const split = search_copy_problem(search);
    struct decomposition decomposition;
    problem_split_only_axis(split, first_lengths[s]);
    if (!pass_sequence_build(search, &decomposition, split, passes, pass_count))
      return;
    problem_add_twiddle(decomposition.problem[twiddled_pass], STORE, length, SPLIT_FIRST, SPLIT_SECOND);
    split_try_decomposition(search, &decomposition);
  }
}
