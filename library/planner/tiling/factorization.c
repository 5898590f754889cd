/* Enumerates the factorization options. A length with a large prime factor has very many step lists, of which only
 * those with nearly the least work are kept. */
#include "library/planner/tiling/factorization.h"

#include <math.h>
#include <string.h>

#include "generator/codelets/butterfly.h"
#include "library/planner/cost/radix_cost.h"
#include "library/planner/cost/workgroup_counts.h"
#include "library/planner/tiling/tile_setup.h"
#include "shared/support/integer_math.h"

/* A greater radix is used only for a prime factor that would otherwise need Rader's or Bluestein's algorithm. */
constexpr int MAX_SMOOTH_RADIX = 32;
/* A step list is dropped if it has this many times the work of one with no more elements per thread, or of any. */
constexpr double MAX_WORK_OVER_SMALLER = 1.1;
constexpr double MAX_WORK_OVER_ANY = 1.4;

/* These counts are always tried. With them, a thread may hold several butterflies of every pass. */
static bool is_default_element_count(int elements_per_thread) {
  return elements_per_thread == 8 || elements_per_thread == 16;
}

/* Whether a step list for the problem could have exactly this radix. */
static bool may_use_radix(const struct problem *problem, int radix) {
  for (int a = 0; a < problem_count_dimensions(problem); a++) {
    const int64_t length = axis_get_complex_length(&problem->axis[a]);
    if (length % radix == 0) {
      if (radix <= MAX_SMOOTH_RADIX || remove_small_factors(radix, MAX_SMOOTH_PRIME) > 1)
        return true;
    } else if (radix >= 8 && radix <= MAX_SMOOTH_RADIX) {
      const int64_t rough_length = remove_small_factors(length, maximum(radix, MAX_SMOOTH_PRIME));
      if (rough_length > 1 && ((rough_length - 1) % radix == 0 || remove_small_factors(radix, 5) == 1))
        return true;
    }
  }
  return false;
}

/* How many of the descending and the ascending order of the radices give new steps: none if fewer elements per thread
 * have already given the same steps, and one if the order makes no difference. */
static int count_distinct_orders(const struct tiling *tiling, int element_count) {
  int max_group_elements = 1, previous_radix = 0;
  bool has_unequal_radices = false;
  for (int s = 0; s < tiling->step_count; s++) {
    if (!step_is_pass(&tiling->step[s]))
      continue;
    const int group_size = pass_get_group_size(tiling, s), radix = tiling->step[s].size;
    const bool is_real = pass_is_real(tiling, s);
    max_group_elements = (int)maximum(max_group_elements, radix * group_size / (1 + is_real));
    if (group_size == 1 && !is_real) { /* the option `ascends` moves only these passes */
      has_unequal_radices = has_unequal_radices || (previous_radix && previous_radix != radix);
      previous_radix = radix;
    }
  }
  const bool is_distinct = max_group_elements == element_count ||
                           (is_default_element_count(element_count) && 2 * max_group_elements <= element_count);
  return is_distinct ? 1 + has_unequal_radices : 0;
}

static void append_factorization(struct factorization_list *list, const struct tile_program *tile,
                                 int elements_per_thread) {
  const struct tiling *const tiling = &tile->tiling;
  struct factorization *const factorization = &list->factorization[list->count++];
  factorization->step_count = tiling->step_count;
  factorization->thread_count = factorization->work = 0;
  memcpy(factorization->step, tiling->step, (size_t)tiling->step_count * sizeof *tiling->step);
  int32_t extent[MAX_AXES];
  memcpy(extent, tiling->extent, sizeof extent);
  double size = 1; /* of one component: a thread holds all of them */
  const int component_axis = tile_find_component_axis(tile);
  for (int a = 0; a < tile->rank; a++)
    size *= a == component_axis ? 1 : extent[a];
  for (int s = 0; s < tiling->step_count; s++) {
    const struct step *const step = &tiling->step[s];
    if (step_is_pass(step)) {
      const int values_per_element = 1 + pass_is_real(tiling, s), group_size = pass_get_group_size(tiling, s);
      const int butterflies_per_thread =
          values_per_element * elements_per_thread / step->size / group_size * group_size;
      factorization->thread_count = fmax(factorization->thread_count, size / step->size / butterflies_per_thread);
      factorization->work += size / values_per_element * radix_get_pass_cost(step->size);
    } else if (step_get_traits(step)->dataflow.reserves_local) { /* a permutation there and back: two more exchanges */
      factorization->work += 2 * size * radix_get_pass_cost(1);
    }
    if (step->axis == component_axis)
      continue;
    size /= extent[step->axis];
    extent[step->axis] = step_get_output_extent(step, extent[step->axis]);
    size *= extent[step->axis];
  }
  if (factorization->thread_count == 0)
    factorization->thread_count = size / elements_per_thread;
}

/* The list is in ascending order of elements per thread. */
static void drop_expensive_factorizations(struct factorization_list *list) {
  double min_work = INFINITY, min_earlier_work = INFINITY;
  for (int f = 0; f < list->count; f++)
    min_work = fmin(min_work, list->factorization[f].work);
  int kept_count = 0;
  for (int f = 0; f < list->count; f++) {
    const double work = list->factorization[f].work;
    if (work <= fmin(min_earlier_work * MAX_WORK_OVER_SMALLER, min_work * MAX_WORK_OVER_ANY))
      list->factorization[kept_count++] = list->factorization[f];
    min_earlier_work = fmin(min_earlier_work, work);
  }
  list->count = kept_count;
}

int list_factorizations(struct factorization_list *list, const struct profile *profile, struct radix_cache *radix_cache,
                        const struct problem *problem, struct tile_program *tile, bool pairs_lines) {
  constexpr int FLAG_COMBINATIONS = 8;
  int64_t rough_size = 1;
  for (int a = 0; a < problem_count_dimensions(problem); a++)
    rough_size *= remove_small_factors(axis_get_complex_length(&problem->axis[a]), MAX_SMOOTH_PRIME);
  int examined_count = 0;
  list->count = 0;
  for (int element_count = 2; element_count <= MAX_RADIX; element_count++) {
    if (!is_default_element_count(element_count) && !may_use_radix(problem, element_count))
      continue;
    /* Such a step list has the least work, so it would displace those that fit. */
    if (remove_small_factors(element_count, MAX_SMOOTH_PRIME) > 1 &&
        !large_prime_radix_fits_registers(profile, problem->type, element_count))
      continue;
    const int algorithm_count = remove_small_factors(rough_size, element_count) > 1 ? PRIME_ALGORITHM_COUNT : 1;
    for (int variant = 0; variant < FLAG_COMBINATIONS * algorithm_count; variant++) {
      struct factorization_options options = {.elements_per_thread = element_count,
                                              .prime_algorithm = variant / FLAG_COMBINATIONS,
                                              .starts_with_axis_1 = variant & 1,
                                              .pairs_butterflies = variant & 2,
                                              .pairs_lines = pairs_lines,
                                              .joins_last_axes = variant & 4};
      for (int order = 0, order_count = 1; order < order_count; order++) {
        options.ascends = order;
        if (list->count == MAX_FACTORIZATIONS && rough_size > 1)
          drop_expensive_factorizations(list);
        if (list->count == MAX_FACTORIZATIONS || !write_steps(tile, problem, &options, radix_cache))
          break;
        examined_count++;
        order_count = count_distinct_orders(&tile->tiling, element_count);
        if (order_count)
          append_factorization(list, tile, element_count);
      }
    }
  }
  if (rough_size > 1)
    drop_expensive_factorizations(list);
  return examined_count;
}
