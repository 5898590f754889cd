/* A tiling is chosen in three nested loops: the step list, the tile's extents along the looped axes, and then the
 * staging passes and the form of the exchanges. Stored wisdom is matched against this enumeration, so a tiling that is
 * removed from it can no longer be selected. */
#include "library/planner/tiling/enumeration.h"

#include <math.h>
#include <string.h>

#include "library/planner/cost/cost_model.h"
#include "library/planner/cost/occupancy.h"
#include "library/planner/tiling/factorization.h"
#include "library/planner/tiling/grid_order.h"
#include "library/planner/tiling/tile_setup.h"
#include "shared/support/hash_table.h"
#include "shared/support/integer_math.h"

constexpr int MAX_TILE_SHAPES = 48;

struct tile_shape {
  int32_t extent[MAX_AXES];
};

/* Indices of the run length and of the thread count that a shape aims at. */
struct shape_targets {
  size_t run_index, thread_index;
};

/* The step lists of the problems that differ only in their loops and their memory layout. */
struct cached_factorizations {
  struct hash_entry entry;
  int count;
  struct factorization factorization[];
};

struct tiling_enumerator {
  struct arena *arena;
  const struct profile *profile;
  struct radix_cache radix_cache;
  struct hash_table factorization_cache;

  /* The current enumeration. */
  const struct problem *problem;
  enum tiling_scope scope;
  tiling_visitor *visit;
  void *context;
  int64_t examined_count;
  int first_loop, first_item; /* the looped axes that a tile can span lie between these */
  int order[2][MAX_AXES];     /* by side: the axes in memory order */
  struct tile_program tile;
  struct factorization_list factorizations;

  double best_seconds, shape_seconds; /* the least of all tilings so far, and of those with the last shape */
  struct shape_targets best_targets;

  /* The current step list, and the shapes that have been tried with it. */
  const struct factorization *factorization;
  int shape_count;
  struct tile_shape shape[MAX_TILE_SHAPES];
};

struct tiling_enumerator *tiling_enumerator_create(struct arena *arena, const struct profile *profile) {
  struct tiling_enumerator *const enumerator = ARENA_NEW(arena, struct tiling_enumerator, 1);
  enumerator->arena = arena;
  enumerator->profile = profile;
  return enumerator;
}

static double count_threads(const struct tiling_enumerator *enumerator, const struct tile_shape *shape) {
  double thread_count = enumerator->factorization->thread_count;
  for (int a = enumerator->first_loop; a < enumerator->first_item; a++)
    thread_count *= shape->extent[a];
  return thread_count;
}

static int64_t count_workgroups(const struct tiling_enumerator *enumerator, const struct tile_shape *shape) {
  const struct problem *const problem = enumerator->problem;
  if (tile_is_clustered(&enumerator->tile))
    return problem_count_items(problem) * problem->cluster_size;
  int64_t count = 1;
  for (int a = enumerator->first_loop; a < problem->rank; a++)
    count *= divide_up(problem->axis[a].length, shape->extent[a]);
  return count;
}

/* Copies the current step list into the tile program, with a staging pass at either end if asked. */
static void set_steps(struct tiling_enumerator *enumerator, bool stages_load, bool stages_store) {
  static const struct step staging_pass = {.kind = STEP_PASS, .inner_size = 1, .size = 1};
  const struct factorization *const factorization = enumerator->factorization;
  struct tiling *const tiling = &enumerator->tile.tiling;
  memset(tiling->step, 0, (size_t)tiling->step_count * sizeof *tiling->step);
  tiling->step_count = 0;
  if (stages_load)
    tiling->step[tiling->step_count++] = staging_pass;
  memcpy(&tiling->step[tiling->step_count], factorization->step,
         (size_t)factorization->step_count * sizeof *tiling->step);
  tiling->step_count += factorization->step_count;
  if (stages_store)
    tiling->step[tiling->step_count++] = staging_pass;
}

static void order_last_pass_for_store(struct tiling *tiling) {
  struct step *pass = &tiling->step[tiling->step_count - 1];
  while (!step_is_pass(pass))
    pass--;
  pass->thread_order = pass[pass->joined_offset].thread_order = STORE;
}

/* A split exchange halves the local memory, and is visited only if that lets more workgroups be resident. */
static void visit_exchange_forms(struct tiling_enumerator *enumerator, struct tiled_pass *pass) {
  struct tiling *const tiling = &enumerator->tile.tiling;
  struct kernel_config config = {.pass_count = 1, .thread_count = tiling->thread_count};
  for (int is_split = 0; is_split <= !pass->counts.has_real_elements; is_split++) {
    tiling->splits_exchange = is_split;
    pass->resident_workgroups = count_resident_workgroups(enumerator->profile, pass, tiling->thread_count);
    if (pass->resident_workgroups <= (enumerator->scope == TILINGS_STORED ? 0 : config.resident_workgroups))
      continue;
    config.resident_workgroups = pass->resident_workgroups;
    const double seconds = cost_estimate_kernel(enumerator->profile, &config, (const struct tiled_pass *[]){pass}, 0);
    enumerator->shape_seconds = fmin(enumerator->shape_seconds, seconds);
    enumerator->visit(enumerator->context, pass, seconds);
  }
}

/* An optional staging pass is tried only where the accesses without it are not coalesced. */
static void visit_staging_forms(struct tiling_enumerator *enumerator, struct tiled_pass *pass) {
  struct tile_program *const tile = &enumerator->tile;
  const struct workgroup_counts *const counts = &pass->counts;
  set_steps(enumerator, false, false);
  const int required_mask = steps_need_staging(tile, LOAD) << LOAD | steps_need_staging(tile, STORE) << STORE;
  int useful_mask = 0;
  for (int optional_mask = 0; optional_mask < 4; optional_mask++) {
    if (optional_mask & (required_mask | ~useful_mask))
      continue;
    const int staging_mask = required_mask | optional_mask;
    set_steps(enumerator, staging_mask >> LOAD & 1, staging_mask >> STORE & 1);
    order_last_pass_for_store(&tile->tiling);
    count_workgroup(&pass->counts, enumerator->profile, tile, enumerator->order);
    enumerator->examined_count++;
    if (!optional_mask && enumerator->profile->policy.tiling.tries_staging) {
      const bool helps_load = counts->traffic[LOAD].is_uncoalesced;
      const bool helps_store = counts->traffic[STORE].is_uncoalesced || (helps_load && !counts->exchange_count);
      useful_mask = helps_load << LOAD | helps_store << STORE;
    }
    pass->prefetch_distance = choose_prefetch_distance(enumerator->profile, enumerator->problem, tile, pass);
    visit_exchange_forms(enumerator, pass);
  }
}

static void visit_shape(struct tiling_enumerator *enumerator, const struct tile_shape *shape) {
  struct tiling *const tiling = &enumerator->tile.tiling;
  const int64_t thread_count = (int64_t)ceil(count_threads(enumerator, shape) - 1e-9);
  if (thread_count > enumerator->profile->workgroup_threads || enumerator->shape_count == MAX_TILE_SHAPES)
    return;
  for (int s = 0; s < enumerator->shape_count; s++)
    if (memcmp(&enumerator->shape[s], shape, sizeof *shape) == 0)
      return;
  enumerator->shape[enumerator->shape_count++] = *shape;
  struct tiled_pass pass = {.tiling = tiling,
                            .workgroup_count = count_workgroups(enumerator, shape),
                            .can_be_diagonal = can_be_diagonal(&enumerator->tile, enumerator->first_loop)};
  memcpy(tiling->extent, shape->extent, sizeof tiling->extent);
  tiling->thread_count = (int32_t)thread_count;
  tiling->splits_launch = pass.workgroup_count > get_launch_capacity(enumerator->profile, tiling->thread_count);
  visit_staging_forms(enumerator, &pass);
}

/* An extent of at most `target` positions of a loop. With `fills_last_tile`, one of about that many that leaves the
 * last tile full, or as full as possible. */
static int32_t choose_loop_extent(int64_t length, int64_t target, bool fills_last_tile) {
  if (!fills_last_tile)
    return (int32_t)minimum(length, target);
  for (int64_t distance = 0; 2 * distance < target; distance++) {
    if (length % (target + distance) == 0)
      return (int32_t)(target + distance);
    if (length % (target - distance) == 0)
      return (int32_t)(target - distance);
  }
  return (int32_t)divide_up(length, divide_up(length, target));
}

/* Extends the tile along the loops until its contiguous runs on one side have `run_length` complex elements. */
static void widen_runs(const struct tiling_enumerator *enumerator, struct tile_shape *shape, enum io_side side,
                       int64_t run_length, bool fills_last_tile) {
  run_length *= run_length > 1 && problem_is_real_to_real(enumerator->problem) ? 2 : 1;
  for (int i = 0; i < enumerator->first_item && run_length > 1; i++) {
    const int a = enumerator->order[side][i];
    const int64_t length = enumerator->problem->axis[a].length;
    const bool is_loop = a >= enumerator->first_loop;
    if (is_loop)
      shape->extent[a] = (int32_t)maximum(shape->extent[a], choose_loop_extent(length, run_length, fills_last_tile));
    run_length = !is_loop || shape->extent[a] == length ? run_length / shape->extent[a] : 1;
  }
}

/* Extends the tile along the loops until the workgroup has nearly `thread_count` threads. */
static void fill_workgroup(const struct tiling_enumerator *enumerator, struct tile_shape *shape, int64_t thread_count) {
  for (int a = enumerator->first_loop; a < enumerator->first_item; a++) {
    const int64_t factor = maximum((int64_t)((double)thread_count / count_threads(enumerator, shape)), 1);
    shape->extent[a] = (int32_t)minimum(enumerator->problem->axis[a].length, shape->extent[a] * factor);
  }
}

static const int run_lengths[] = {1, 4, 8, 16, 32, 64}, thread_counts[] = {1, 64, 128, 256, 512};

static struct tile_shape widen_shape(const struct tiling_enumerator *enumerator, struct tile_shape shape,
                                     size_t run_index) {
  widen_runs(enumerator, &shape, LOAD, run_lengths[run_index / 2], run_index % 2);
  widen_runs(enumerator, &shape, STORE, run_lengths[run_index / 2], run_index % 2);
  return shape;
}

/* False if the shape has no tiling with the current step list, or has been visited. */
static bool visit_filled_shape(struct tiling_enumerator *enumerator, struct tile_shape shape,
                               struct shape_targets targets) {
  fill_workgroup(enumerator, &shape, thread_counts[targets.thread_index]);
  enumerator->shape_seconds = INFINITY;
  visit_shape(enumerator, &shape);
  if (enumerator->shape_seconds < enumerator->best_seconds) {
    enumerator->best_seconds = enumerator->shape_seconds;
    enumerator->best_targets = targets;
  }
  return !isinf(enumerator->shape_seconds);
}

static void visit_shapes(struct tiling_enumerator *enumerator, const struct tile_shape *min_shape, bool is_narrowed) {
  const struct shape_targets best = enumerator->best_targets;
  if (is_narrowed && !isinf(enumerator->best_seconds) &&
      visit_filled_shape(enumerator, widen_shape(enumerator, *min_shape, best.run_index), best))
    return;
  struct tile_shape previous = {};
  for (size_t r = 0; r < 2 * sizeof run_lengths / sizeof *run_lengths; r++) {
    const struct tile_shape widened = widen_shape(enumerator, *min_shape, r);
    if (memcmp(&widened, &previous, sizeof widened) == 0 ||
        count_threads(enumerator, &widened) > enumerator->profile->workgroup_threads)
      continue;
    previous = widened;
    for (size_t t = 0; t < sizeof thread_counts / sizeof *thread_counts; t++)
      visit_filled_shape(enumerator, widened, (struct shape_targets){r, t});
  }
}

/* The first pass of a cluster may round its part of the divided loop up to a power of two, by at most a quarter. */
static void visit_cluster_shapes(struct tiling_enumerator *enumerator, const struct tile_shape *min_shape) {
  const int axis = enumerator->tile.tiling.cluster_axis;
  const int max_granule = enumerator->tile.operand[LOAD].space == SPACE_CLUSTER ? 1 : 16;
  for (int granule = 1; granule <= max_granule; granule *= 2) {
    struct tile_shape shape = *min_shape;
    shape.extent[axis] = (int32_t)round_up(min_shape->extent[axis], granule);
    if (4 * shape.extent[axis] <= 5 * min_shape->extent[axis])
      visit_shape(enumerator, &shape);
  }
}

/* The workgroups of a cluster divide one loop among them, and each takes all of the other loops. After the first pass,
 * the layout of the intermediate decides which. False if there is no such loop. */
static bool divide_loop_in_cluster(struct tiling_enumerator *enumerator, struct tile_shape *shape) {
  const struct problem *const problem = enumerator->problem;
  const struct io_op *const scatter = operand_find_op(&problem->operand[LOAD], IO_CLUSTER_SCATTER);
  int divided = scatter ? -1 : enumerator->first_item - 1;
  for (int a = enumerator->first_loop; a < enumerator->first_item; a++) {
    shape->extent[a] = (int32_t)problem->axis[a].length;
    divided = scatter && problem->axis[a].map[LOAD].weight[scatter->coordinate] ? a : divided;
  }
  if (divided < enumerator->first_loop)
    return false;
  enumerator->tile.tiling.cluster_axis = (int8_t)divided;
  shape->extent[divided] =
      (int32_t)(scatter ? scatter->length : divide_up(shape->extent[divided], problem->cluster_size));
  return !scatter || divide_up(problem->axis[divided].length, shape->extent[divided]) == problem->cluster_size;
}

int64_t get_tile_capacity(const struct profile *profile, const struct problem *problem) {
  const int64_t register_bytes = (int64_t)(profile->unit_registers * profile->policy.tiling.tile_bytes_per_register);
  return minimum(profile->workgroup_local_bytes, register_bytes) / (problem->type == IR_F64 ? 8 : 4);
}

static bool may_fit_tile(const struct profile *profile, const struct problem *problem) {
  int64_t size = 1;
  for (int a = 0; a < problem_count_dimensions(problem); a++) {
    const struct axis *const axis = &problem->axis[a];
    const int64_t element_count =
        axis_get_traits(axis)->is_real_to_real ? divide_up(axis->length, 2) : axis_get_complex_length(axis);
    size = minimum(size * minimum(element_count, INT32_MAX), INT32_MAX);
  }
  return size <= get_tile_capacity(profile, problem);
}

XXH128_hash_t problem_hash_transforms(const struct problem *problem) {
  XXH128_hash_t hash = XXH3_128bits(&problem->pointwise, sizeof problem->pointwise);
  hash.high64 += steps_join_components(problem);
  for (int a = 0; a < problem->rank; a++) {
    const struct axis *const axis = &problem->axis[a];
    if (axis->kind == AXIS_LOOP || axis->kind == AXIS_ITEM)
      continue;
    const XXH128_hash_t parts[] = {
        hash, XXH3_128bits(axis, offsetof(struct axis, map)), {(uint64_t)a, axis_stores_single_reals(axis)}};
    hash = XXH3_128bits(parts, sizeof parts);
  }
  return hash;
}

static const struct cached_factorizations *get_factorizations(struct tiling_enumerator *enumerator, bool pairs_lines) {
  XXH128_hash_t hash = problem_hash_transforms(enumerator->problem);
  hash.low64 += pairs_lines;
  struct cached_factorizations *cached = hash_table_find(&enumerator->factorization_cache, hash);
  if (cached)
    return cached;
  struct factorization_list *const list = &enumerator->factorizations;
  enumerator->examined_count += list_factorizations(list, enumerator->profile, &enumerator->radix_cache,
                                                    enumerator->problem, &enumerator->tile, pairs_lines);
  memset(enumerator->tile.tiling.step, 0, sizeof enumerator->tile.tiling.step);
  const size_t bytes = (size_t)list->count * sizeof *list->factorization;
  cached = arena_allocate(enumerator->arena, 1, sizeof *cached + bytes);
  cached->count = list->count;
  memcpy(cached->factorization, list->factorization, bytes);
  hash_table_insert(&enumerator->factorization_cache, &cached->entry, hash);
  return cached;
}

int64_t enumerate_tilings(struct tiling_enumerator *enumerator, const struct problem *problem, enum tiling_scope scope,
                          tiling_visitor *visit, void *context) {
  const struct profile *const profile = enumerator->profile;
  struct tile_program *const tile = &enumerator->tile;
  if (!problem_is_safe_in_one_pass(problem) || !may_fit_tile(profile, problem) || !tile_program_init(tile, problem))
    return 0;
  enumerator->problem = problem;
  enumerator->scope = scope;
  enumerator->visit = visit;
  enumerator->context = context;
  enumerator->first_loop = problem_find_first_loop(problem);
  enumerator->first_item = problem_find_first_item_axis(problem);
  tile->direct_twiddle_radix = (int16_t)profile->policy.tiling.direct_twiddle_radix;
  choose_grid_order(profile, problem, tile);
  for (int side = LOAD; side <= STORE; side++)
    sort_axes_by_stride(tile->axis, tile->rank, side, enumerator->order[side]);
  struct tile_shape min_shape;
  memcpy(min_shape.extent, tile->tiling.extent, sizeof min_shape.extent);
  const bool uses_cluster = fusion_uses_cluster(problem->fusion);
  if (uses_cluster && !divide_loop_in_cluster(enumerator, &min_shape))
    return 0;

  enumerator->examined_count = 0;
  enumerator->best_seconds = INFINITY;
  /* The step lists with line pairs are pruned on their own, or they would displace all others. */
  const struct cached_factorizations *const lists[] = {
      steps_can_pair_lines(problem) ? get_factorizations(enumerator, true) : nullptr,
      get_factorizations(enumerator, false)};
  for (int l = 0; l < 2; l++)
    for (int f = 0; lists[l] && f < lists[l]->count; f++) {
      enumerator->factorization = &lists[l]->factorization[f];
      enumerator->shape_count = 0;
      if (uses_cluster)
        visit_cluster_shapes(enumerator, &min_shape);
      else
        visit_shapes(enumerator, &min_shape, scope == TILINGS_NARROWED);
    }
  return enumerator->examined_count;
}
