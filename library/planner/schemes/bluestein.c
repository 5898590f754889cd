/* BLUESTEIN, for a length with a large prime factor that is too long for one tile. With c[n] = exp(-pi i n^2 / N),
 *
 *   X[k] = c[k] * sum over n of (x[n] c[n]) conj(c[k - n]).
 *
 * Since c is even, the sum is a cyclic convolution of any length from 2 N - 2 up: a DFT, a product with a table, and a
 * second DFT. The chirps and the padding are I/O operations, so they cost no pass.
 *
 * REAL_BLUESTEIN needs only the half of the spectrum with k <= N / 2. The DFT is periodic, so n may run from -N / 4 to
 * 3 N / 4. Then |k - n| is at most 3 N / 4, and a convolution of length 3 N / 2 is enough. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"
#include "library/planner/search/narrowing.h"
#include "shared/support/integer_math.h"

/* The least multiple of odd_factor by a power of two that is at least min_length. */
static int64_t get_padded_length(int64_t min_length, int64_t odd_factor) {
  int64_t length = odd_factor;
  while (length < min_length)
    length *= 2;
  return length;
}

/* Of the lengths with a small odd factor, the two shortest and the power of two. The fourth has a greater odd factor if
 * that makes it much shorter. */
static void list_padded_lengths(int64_t min_length, int64_t lengths[4]) {
  static const int64_t small_factors[] = {3, 5, 7, 9, 15, 25, 35}, greater_factors[] = {21, 27, 45};
  lengths[0] = lengths[1] = lengths[2] = get_padded_length(min_length, 1);
  for (int i = 0; i < COUNT(small_factors); i++) {
    const int64_t length = get_padded_length(min_length, small_factors[i]);
    lengths[1] = minimum(lengths[1], maximum(lengths[0], length));
    lengths[0] = minimum(lengths[0], length);
  }
  lengths[3] = lengths[0];
  for (int i = 0; i < COUNT(greater_factors); i++)
    if (16 * get_padded_length(min_length, greater_factors[i]) < 15 * lengths[0])
      lengths[3] = minimum(lengths[3], get_padded_length(min_length, greater_factors[i]));
}

/* The side has `extent` elements, and the chirp has its origin at position `origin` of them. */
static void add_chirp(struct problem *problem, enum io_side side, int64_t extent, int64_t origin) {
  const int n = problem_add_axis_op(problem, side, (struct io_op){.kind = IO_BOUND, .length = extent}, 0);
  problem_add_op(
      problem, side,
      (struct io_op){
          .kind = IO_CHIRP, .coordinate = (int8_t)n, .length = problem->axis[0].length, .chirp_origin = origin});
}

static void add_rotation(struct problem *problem, enum io_side side, int64_t length, int64_t rotation) {
  problem_add_moving_op(problem, side, (struct io_op){.kind = IO_ROTATE, .length = length, .rotation = rotation}, 0);
}

/* Completes a problem that has its chirps. */
static void try_convolution(struct subproblem_search *search, struct problem *problem, int64_t padded_length) {
  problem_add_op(problem, STORE, (struct io_op){.kind = IO_CONJUGATE});
  const struct table table = {.kind = TABLE_BLUESTEIN, .length = problem->axis[0].length, .count = padded_length};
  const int spectrum = problem_add_lookup(problem, (struct operand){.table = table});
  problem->pointwise = pointwise_make_product(spectrum);
  problem->axis[0].kind = problem->axis[0].second_kind = AXIS_DFT;
  problem->axis[0].length = padded_length;
  problem->axis[0].map[spectrum].stride = 1;
  if (problem->intermediate_storage == IR_STORAGE_F16)
    problem->intermediate_storage = IR_STORAGE_F32; /* the result does not bound these intermediates */
  search_try_equivalent(search, problem);
}

static bool is_applicable(const struct subproblem_search *search, bool is_real) {
  const struct axis *const axis = search->problem->axis;
  /* The three passes of a small problem may be one launch of a cluster. */
  const struct planner *const planner = search->planner;
  const bool may_be_one_launch = !planner->split_depth && planner->profile->cluster_workgroups > 1 &&
                                 narrowing_applies(planner->profile, search->problem);
  return problem_count_dimensions(search->problem) == 1 && axis_is_splittable(axis) &&
         axis_get_traits(axis)->has_real_data == is_real && remove_small_factors(axis->length, MAX_SMOOTH_PRIME) > 1 &&
         axis->length <= MAX_BLUESTEIN_LENGTH && !problem_is_fused(search->problem) &&
         search_can_beat_cost_bound(search, may_be_one_launch ? 2 : 3);
}

void propose_bluestein(struct subproblem_search *search) {
  if (!is_applicable(search, false))
    return;
  const int64_t length = search->problem->axis[0].length;
  int64_t padded_lengths[4];
  list_padded_lengths(2 * length - 2, padded_lengths);
  for (int i = 0; i < COUNT(padded_lengths); i++) {
    struct problem *const problem = search_copy_problem(search);
    problem_lower_extents(problem, 0);
    for (int side = LOAD; side <= STORE; side++)
      add_chirp(problem, side, length, 0);
    try_convolution(search, problem, padded_lengths[i]);
  }
}

/* Both n and k are `shift` less than their positions in the convolution. */
void propose_real_bluestein(struct subproblem_search *search) {
  constexpr int64_t SHIFT_GRANULE = 16; /* so that the shift keeps accesses aligned */
  const int64_t length = search->problem->axis[0].length, shift = length / 4 / SHIFT_GRANULE * SHIFT_GRANULE;
  if (!is_applicable(search, true) || length % 2 == 0)
    return;
  const enum io_side real_side = problem_is_real_inverse(search->problem) ? STORE : LOAD, hermitian_side = !real_side;
  int64_t padded_lengths[4];
  list_padded_lengths(2 * (length - 1 - shift), padded_lengths);
  for (int i = 0; i < COUNT(padded_lengths); i++) {
    struct problem *const problem = search_copy_problem(search);
    problem_lower_extents(problem, 0);
    add_rotation(problem, real_side, length, shift);
    add_chirp(problem, real_side, length, shift);
    if (hermitian_side == LOAD)
      problem_add_axis_op(problem, LOAD, (struct io_op){.kind = IO_ONE_SIDED}, 0);
    add_chirp(problem, hermitian_side, length / 2 + 1, 0);
    add_rotation(problem, hermitian_side, padded_lengths[i], shift);
    try_convolution(search, problem, padded_lengths[i]);
  }
}
