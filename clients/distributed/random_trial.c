/* Generates random problems with random brick layouts. The decomposition is the library's proposal, an uneven grid, or
 * the result of repeatedly splitting boxes. */
#include "clients/distributed/random_trial.h"

#include "clients/common/status.h"

enum { AXES = TREEFFT_MAX_DISTRIBUTED_RANK + 1, MAX_BOXES = 9 };

struct counter_rng {
  uint64_t seed, counter;
};

/* Axis 0 is the batch. */
struct index_box {
  size_t lower[AXES], upper[AXES];
};

static int random_below(struct counter_rng *rng, int64_t count) {
  return (int)(random_bits(rng->seed, rng->counter++) % (uint64_t)count);
}

static treefft_problem generate_problem(struct counter_rng *rng, int max_length) {
  static const treefft_precision precisions[] = {TREEFFT_SINGLE, TREEFFT_SINGLE, TREEFFT_DOUBLE, TREEFFT_DOUBLE,
                                                 TREEFFT_HALF};
  static const int ranks[] = {1, 2, 2, 3, 3, 3};
  /* By rank. Each is even in the wavenumbers, so it keeps a spectrum Hermitian. */
  static const char *const expressions[] = {"value *= 1 + abs(k0) / n0 + item / 4 + 1 / size",
                                            "value *= 1 + abs(k0) / n0 - (k1 / n1)^2 / 2 + item / 4",
                                            "value *= 1 + abs(k0) / n0 - (k1 / n1)^2 / 2 + abs(k2) % 3 / 4"};
  treefft_problem problem = {.kind = (treefft_kind)random_below(rng, TREEFFT_R2R + 1)};
  problem.precision = precisions[random_below(rng, 5)];
  problem.rank = ranks[random_below(rng, 6)];
  const char *const expression = expressions[problem.rank - 1];
  problem.batch = random_below(rng, 3) ? 1 : 2 + random_below(rng, 4);
  problem.in_place = !random_below(rng, 4);
  problem.norm = (treefft_norm)random_below(rng, 4);
  problem.axes = random_below(rng, 5) ? 0 : random_below(rng, 1 << problem.rank);
  for (int a = 0; a < problem.rank; a++)
    problem.shape[a] = 1 + random_below(rng, max_length * (problem.rank == 1 ? max_length : 4 - problem.rank));
  if (!random_below(rng, 4)) {
    problem.input.expression = random_below(rng, 2) ? expression : nullptr;
    problem.output.expression = random_below(rng, 3) ? expression : nullptr;
  }
  if (problem.kind == TREEFFT_R2R) {
    for (int a = 0; a < problem.rank; a++) {
      const bool is_transformed = !problem.axes || problem.axes >> a & 1;
      problem.types[a] = is_transformed ? (treefft_r2r_type)random_below(rng, 8) : 0;
      problem.shape[a] += problem.types[a] == TREEFFT_DCT1;
    }
    return problem;
  }
  const bool planar = !random_below(rng, 6), real = problem.kind >= TREEFFT_R2C;
  problem.input.planar = planar && problem.kind != TREEFFT_R2C && !(real && problem.in_place);
  problem.output.planar =
      problem.in_place ? problem.input.planar : problem.kind != TREEFFT_C2R && !random_below(rng, 6);
  return problem;
}

/* Splits one box, or with `grid` every box that the cutting plane crosses. A split at a box's edge leaves an empty box.
 * Returns the new count. */
static int split_boxes(struct counter_rng *rng, struct index_box *boxes, int count, int axes, bool grid) {
  const int chosen = random_below(rng, count), axis = random_below(rng, 8) ? 1 + random_below(rng, axes - 1) : 0;
  const size_t split_index = boxes[chosen].lower[axis] +
                             random_below(rng, (int64_t)(boxes[chosen].upper[axis] - boxes[chosen].lower[axis]) + 1);
  const int original_count = count;
  for (int b = 0; b < original_count && count < MAX_BOXES && (axis || split_index); b++) {
    if (b != chosen && !(grid && boxes[b].lower[axis] < split_index && split_index < boxes[b].upper[axis]))
      continue;
    boxes[count] = boxes[b];
    boxes[b].upper[axis] = boxes[count++].lower[axis] = split_index;
  }
  return count;
}

/* The layout is packed, or has permuted axes, gaps, negative strides and an offset. */
static treefft_brick generate_layout(struct counter_rng *rng, const struct index_box *box, int axes) {
  treefft_brick brick = {.batch_lower = box->lower[0], .batch_upper = box->upper[0]};
  for (int a = 1; a < axes; a++) {
    brick.lower[a - 1] = box->lower[a];
    brick.upper[a - 1] = box->upper[a];
  }
  if (random_below(rng, 2))
    return brick;
  const bool gaps = random_below(rng, 2);
  const int first = random_below(rng, axes), step = random_below(rng, 2) ? 1 : axes - 1;
  int64_t next = 1 + (gaps && !random_below(rng, 4));
  brick.offset = random_below(rng, 3);
  for (int i = 0; i < axes; i++) {
    const int a = (first + i * step) % axes;
    const int64_t extent = (int64_t)(box->upper[a] - box->lower[a]);
    const bool reversed = extent && !random_below(rng, 8);
    *(a ? &brick.strides[a - 1] : &brick.batch_stride) = reversed ? -next : next;
    brick.offset += reversed ? (extent - 1) * next : 0;
    next = next * (extent ? extent : 1) + (gaps ? random_below(rng, 3) : 0);
  }
  return brick;
}

static void generate_bricks(struct counter_rng *rng, const struct process_group *processes,
                            struct distributed_arrays *arrays, enum array_role role) {
  treefft_problem problem = arrays->problem;
  (void)layout_resolve(&problem);
  const struct strided_array whole = layout_get_array(&problem, role);
  struct index_box boxes[MAX_BOXES] = {0};
  for (int a = 0; a < whole.rank; a++)
    boxes[0].upper[a] = (size_t)whole.extents[a];
  const bool grid = random_below(rng, 2), round_robin = random_below(rng, 2);
  int count = 1;
  for (int cuts = random_below(rng, grid ? 4 : 7); cuts > 0; cuts--)
    count = split_boxes(rng, boxes, count, whole.rank, grid);
  struct brick_buffers *const side = &arrays->side[role];
  for (int b = 0; b < count; b++) {
    treefft_brick brick = generate_layout(rng, &boxes[b], whole.rank);
    brick.device = random_below(rng, processes->device_count);
    if ((round_robin ? b % processes->rank_count : random_below(rng, processes->rank_count)) == processes->rank)
      side->brick[side->count++] = brick;
  }
}

/* In place, each output brick needs an input brick with the same index and device, so empty input bricks are added. */
static void pair_bricks(struct distributed_arrays *arrays) {
  struct brick_buffers *const input = &arrays->side[ARRAY_INPUT];
  struct brick_buffers *const output = &arrays->side[ARRAY_OUTPUT];
  for (size_t b = 0; b < output->count; b++)
    output->brick[b].device = input->brick[b].device;
  input->count = input->count > output->count ? input->count : output->count;
}

treefft_status add_proposed_bricks(struct distributed_arrays *arrays, const struct process_group *processes,
                                   bool transposed) {
  const int bricks_per_rank = processes->owner_count / processes->rank_count;
  if (bricks_per_rank > MAX_BRICKS)
    return FAIL_ARGUMENT("a rank would have %d bricks; the limit is %d", bricks_per_rank, MAX_BRICKS);
  for (int b = 0; b < bricks_per_rank; b++) {
    treefft_brick *const input = &arrays->side[ARRAY_INPUT].brick[b];
    treefft_brick *const output = &arrays->side[ARRAY_OUTPUT].brick[b];
    const int owner = processes->rank * bricks_per_rank + b;
    TRY(wrap_library_error(
        treefft_bricks_propose(&arrays->problem, processes->owner_count, owner, transposed, input, output)));
    input->device = output->device = owner % processes->device_count;
  }
  arrays->side[ARRAY_INPUT].count = arrays->side[ARRAY_OUTPUT].count = (size_t)bricks_per_rank;
  return TREEFFT_SUCCESS;
}

struct random_trial generate_random_trial(uint64_t seed, const struct process_group *processes, int max_length) {
  struct counter_rng rng = {seed, 0};
  struct random_trial trial = {.arrays = {.problem = generate_problem(&rng, max_length)}};
  trial.chunk_bytes = random_below(&rng, 3) ? 64 : 0;
  trial.message_bytes = random_below(&rng, 3) ? 0 : 100 + random_below(&rng, 1000);
  trial.staged = random_below(&rng, 2);
  if (random_below(&rng, 3) || add_proposed_bricks(&trial.arrays, processes, random_below(&rng, 2))) {
    generate_bricks(&rng, processes, &trial.arrays, ARRAY_INPUT);
    generate_bricks(&rng, processes, &trial.arrays, ARRAY_OUTPUT);
  }
  if (trial.arrays.problem.in_place)
    pair_bricks(&trial.arrays);
  return trial;
}
