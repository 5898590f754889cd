/* Distributed operators, on every device of every process: random ones against the reference that single-device plans
 * are checked with, the bytes exchanged, and the refusals. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/accuracy/operators/operator_reference.h"
#include "clients/common/random.h"
#include "clients/distributed/process_group.h"

constexpr int MAX_PARTS = 16;

static struct process_group processes;
static treefft_distribution distribution;
static int failure_count, trial_index;

#define EXPECT(condition) ((condition) ? (void)0 : report_failure(__LINE__, #condition))

static void report_failure(int line, const char *condition) {
  printf("rank %d, trial %d, line %d: %s is false (last error: %s)\n", processes.rank, trial_index, line, condition,
         treefft_last_error());
  failure_count++;
}

static void *allocate_zeroed(int64_t count, size_t size) {
  void *const memory = calloc((size_t)count + 1, size);
  if (!memory)
    abort();
  return memory;
}

/* A part's brick of one array. On the CPU back end, device memory is host memory. */
struct local_array {
  int64_t count, *entries; /* for each element, its index in the whole array */
  void *memory;
};

struct trial {
  struct random_operator drawn;
  struct reference_array reference[TREEFFT_MAX_ARRAYS];
  struct local_array local[MAX_PARTS][TREEFFT_MAX_ARRAYS];
  void *pointers[MAX_PARTS * TREEFFT_MAX_ARRAYS];
};

static bool is_in_brick(const struct random_operator *drawn, int index, const treefft_brick *brick, int64_t entry) {
  const struct drawn_array *const array = &drawn->array[index];
  const treefft_array *const given = &drawn->description.arrays[index];
  const size_t item = (size_t)(entry / array->strides[drawn->description.rank]);
  bool is_inside = item >= brick->batch_lower && item < brick->batch_upper;
  int64_t digits = given->indices ? given->indices[entry % (int64_t)given->index_count] : entry;
  for (int axis = drawn->description.rank - 1; axis >= 0; axis--) {
    const int64_t count = (given->indices ? array->extents : array->counts)[axis];
    is_inside =
        is_inside && (size_t)(digits % count) >= brick->lower[axis] && (size_t)(digits % count) < brick->upper[axis];
    digits /= count;
  }
  return is_inside;
}

static bool is_written(const treefft_array *array) {
  return array->role == TREEFFT_OUTPUT || array->role == TREEFFT_SUM;
}

static void compute_reference(struct trial *trial) {
  const treefft_operator *const description = &trial->drawn.description;
  for (int a = 0; a < trial->drawn.array_count; a++) {
    struct reference_array *const reference = &trial->reference[a];
    reference->values = allocate_zeroed(trial->drawn.array[a].end, sizeof *reference->values);
    reference->term_counts = allocate_zeroed(trial->drawn.array[a].end, sizeof *reference->term_counts);
    for (int64_t e = 0; !is_written(&description->arrays[a]) && e < trial->drawn.array[a].end; e++)
      reference->values[e] = (float)(random_unit(2 * a, e) - 0.5) +
                             (description->arrays[a].real ? 0 : (float)random_unit(2 * a + 1, e)) * I;
  }
  EXPECT(!evaluate_operator(&trial->drawn, description->precision == TREEFFT_DOUBLE ? DBL_EPSILON : FLT_EPSILON,
                            trial->reference));
}

/* Each allocation could hold any of the whole arrays, so it suits an operator that is in place. */
static void create_bricks(struct trial *trial, const treefft_distributed_plan *plan, int part) {
  const treefft_operator *const description = &trial->drawn.description;
  int64_t capacity = 0;
  for (int a = 0; a < trial->drawn.array_count; a++)
    capacity = MAX(capacity, trial->drawn.array[a].end);
  for (int a = 0; a < trial->drawn.array_count; a++) {
    struct local_array *const local = &trial->local[part][a];
    treefft_brick brick = {};
    EXPECT(!treefft_distributed_operator_get_brick(plan, part, a, &brick) && brick.device == part);
    local->entries = allocate_zeroed(capacity, sizeof *local->entries);
    for (int64_t entry = 0; entry < trial->drawn.array[a].end; entry++)
      if (is_in_brick(&trial->drawn, a, &brick, entry))
        local->entries[local->count++] = entry;
    local->memory = allocate_zeroed(capacity, sizeof(double[2]));
    int owner = description->in_place ? 0 : a;
    while (strcmp(description->arrays[owner].name, description->arrays[a].name) != 0)
      owner++;
    trial->pointers[part * trial->drawn.array_count + a] = local->count ? trial->local[part][owner].memory : nullptr;
  }
}

static void fill_inputs(const struct trial *trial, int part) {
  const treefft_operator *const description = &trial->drawn.description;
  for (int a = 0; a < trial->drawn.array_count; a++) {
    const struct local_array *const local = &trial->local[part][a];
    const int width = description->arrays[a].real ? 1 : 2;
    for (int64_t s = 0; s < width * local->count; s++) {
      const long double complex value = trial->reference[a].values[local->entries[s / width]];
      const double scalar =
          is_written(&description->arrays[a]) ? NAN : (double)(s % width ? cimagl(value) : creall(value));
      if (description->precision == TREEFFT_DOUBLE)
        ((double *)local->memory)[s] = scalar;
      else
        ((float *)local->memory)[s] = (float)scalar;
    }
  }
}

/* Collective. An output's bricks have each element once. Those of a sum may all have it. */
static void check_result(const struct trial *trial, int a) {
  const treefft_operator *const description = &trial->drawn.description;
  const int width = description->arrays[a].real ? 1 : 2;
  double squared_error = 0, count = 0;
  for (int part = 0; part < processes.device_count; part++) {
    const struct local_array *const local = &trial->local[part][a];
    const void *const memory = trial->pointers[part * trial->drawn.array_count + a];
    count += (double)local->count;
    for (int64_t s = 0; s < width * local->count; s++) {
      const long double complex expected = trial->reference[a].values[local->entries[s / width]];
      const double actual =
          description->precision == TREEFFT_DOUBLE ? ((const double *)memory)[s] : ((const float *)memory)[s];
      squared_error += pow((double)(actual - (s % width ? cimagl(expected) : creall(expected))), 2);
    }
  }
  const double copy_count = process_group_sum(count) / (double)trial->drawn.array[a].end;
  EXPECT(copy_count == 1 || (description->arrays[a].role == TREEFFT_SUM && copy_count == processes.owner_count));
  EXPECT(sqrt(process_group_sum(squared_error) / copy_count) <= trial->reference[a].tolerance);
}

/* It runs twice, so that stale work memory would show. */
static void run_trial(struct trial *trial, treefft_distributed_plan *plan) {
  compute_reference(trial);
  for (int part = 0; part < processes.device_count; part++)
    create_bricks(trial, plan, part);
  for (int repetition = 0; repetition < 2; repetition++) {
    for (int part = 0; part < processes.device_count; part++)
      fill_inputs(trial, part);
    EXPECT(
        !treefft_distributed_operator_execute(plan, trial->pointers, (double[]){repetition * SCALAR_VALUE}, nullptr));
  }
  for (int a = 0; a < trial->drawn.array_count; a++)
    if (is_written(&trial->drawn.description.arrays[a]))
      check_result(trial, a);
  for (int a = 0; a < trial->drawn.array_count; a++) {
    for (int part = 0; part < processes.device_count; part++) {
      free(trial->local[part][a].entries);
      free(trial->local[part][a].memory);
    }
    free(trial->reference[a].values);
    free(trial->reference[a].term_counts);
  }
}

static void test_random_operators_match_reference(int trial_count) {
  int run_count = 0, exchanging_count = 0;
  for (trial_index = 0; trial_index < trial_count; trial_index++) {
    struct trial *const trial = allocate_zeroed(0, sizeof *trial);
    struct rng rng = {.seed = random_bits((uint64_t)processes.owner_count, (uint64_t)trial_index)};
    trial->drawn.has_packed_arrays = true;
    EXPECT(!draw_operator(&rng, 1000, trial_index % 2 ? TREEFFT_DOUBLE : TREEFFT_SINGLE, &trial->drawn));
    distribution.staged = trial_index % 3 == 0;
    treefft_distributed_plan *plan = nullptr;
    const treefft_status status =
        treefft_distributed_operator_create(&plan, &trial->drawn.description, &distribution, nullptr);
    EXPECT(!status || status == TREEFFT_UNSUPPORTED);
    const int previous_failure_count = failure_count;
    if (plan) {
      run_trial(trial, plan);
      run_count++;
      exchanging_count += strstr(treefft_distributed_text(plan), "EXCHANGE") != nullptr;
    }
    if (failure_count > previous_failure_count)
      printf("%s", treefft_distributed_text(plan));
    treefft_distributed_destroy(plan);
    random_operator_free(&trial->drawn);
    free(trial);
  }
  EXPECT(4 * run_count >= 3 * trial_count);
  EXPECT(processes.owner_count == 1 || 6 * exchanging_count >= trial_count);
}

static size_t count_operator_bytes(const treefft_operator *description, treefft_brick *first_brick) {
  treefft_distributed_plan *plan = nullptr;
  treefft_distributed_info info = {};
  EXPECT(!treefft_distributed_operator_create(&plan, description, &distribution, nullptr));
  EXPECT(!treefft_distributed_get(plan, &info) && !treefft_distributed_operator_get_brick(plan, 0, 1, first_brick));
  treefft_distributed_destroy(plan);
  return info.total_bytes;
}

static size_t count_transform_bytes(const treefft_problem *problem, treefft_brick *first_input) {
  treefft_brick bricks[2][MAX_PARTS];
  treefft_distribution proposed = {bricks[0], bricks[1], .input_count = (size_t)processes.device_count,
                                   .output_count = (size_t)processes.device_count};
  process_group_set_transport(&proposed);
  for (int part = 0; part < processes.device_count; part++) {
    EXPECT(!treefft_bricks_propose(problem, processes.owner_count, processes.rank * processes.device_count + part, true,
                                   &bricks[0][part], &bricks[1][part]));
    bricks[0][part].device = bricks[1][part].device = part;
  }
  *first_input = bricks[0][0];
  treefft_distributed_plan *plan = nullptr;
  treefft_distributed_info info = {};
  EXPECT(!treefft_distributed_create(&plan, problem, &proposed, nullptr) && !treefft_distributed_get(plan, &info));
  treefft_distributed_destroy(plan);
  return info.total_bytes;
}

/* The filter is a transposed spectrum. Low modes are exchanged without the zeros between them. */
static void test_convolution_exchanges_only_existing_data(size_t width) {
  treefft_operator convolution = {
      .rank = 3,
      .shape = {width, width, 22},
      .types = {[2] = TREEFFT_AXIS_REAL},
      .arrays = {{"x", .real = true}, {"filter", .role = TREEFFT_LOOKUP}, {"x", TREEFFT_OUTPUT, .real = true}},
      .stages = {{.kind = TREEFFT_FORWARD}, {.code = "x *= filter"}, {.kind = TREEFFT_INVERSE}}};
  treefft_brick filter = {}, spectrum = {};
  treefft_problem transform = {TREEFFT_R2C, .rank = 3, .shape = {width, width, 22}};
  size_t transform_bytes = count_transform_bytes(&transform, &spectrum);
  transform.kind = TREEFFT_C2R;
  transform_bytes += count_transform_bytes(&transform, &spectrum);
  EXPECT(count_operator_bytes(&convolution, &filter) <= transform_bytes);
  EXPECT(memcmp(&filter, &spectrum, offsetof(treefft_brick, strides)) == 0);

  treefft_operator pruned = {
      .rank = 3,
      .shape = {width, width, 22},
      .types = {[2] = TREEFFT_AXIS_REAL},
      .arrays = {{"x", .real = true}, {"x", TREEFFT_OUTPUT, .shape = {0, 0, 6}, .range = TREEFFT_LOW_MODES}},
      .stages = {{.kind = TREEFFT_FORWARD}}};
  EXPECT(4 * count_operator_bytes(&pruned, &filter) <= transform_bytes);
}

static void expect_refusal(const treefft_operator *description, const treefft_distribution *given, const char *cause) {
  treefft_distributed_plan *plan = nullptr;
  EXPECT(treefft_distributed_operator_create(&plan, description, given, nullptr) && !plan);
  EXPECT(strstr(treefft_last_error(), cause));
}

static const treefft_operator square = {.rank = 2,
                                        .shape = {12, 12},
                                        .arrays = {{.name = "x"}, {"x", .role = TREEFFT_OUTPUT}},
                                        .stages = {{.kind = TREEFFT_FORWARD}}};

static void test_create_refuses_invalid_arguments(void) {
  expect_refusal(nullptr, &distribution, "description");
  treefft_distribution with_bricks = distribution;
  with_bricks.input_count = processes.rank == 0;
  expect_refusal(&square, &with_bricks, "input_count");
  treefft_operator description = square;
  description.arrays[0].batch_stride = 200;
  expect_refusal(&description, &distribution, "arrays[0] has a stride");
  description = square;
  description.arrays[1].absent_axes = 3;
  if (processes.owner_count > 1)
    expect_refusal(&description, &distribution, "arrays[1] lacks axis");
  description = square;
  description.stages[1].code = processes.rank == 1 ? "x *= 2" : "x *= 3";
  if (processes.rank_count > 1)
    expect_refusal(&description, &distribution, "differs from rank 0's");
}

static void test_execute_refuses_invalid_arguments(void) {
  treefft_distributed_plan *plan = nullptr;
  EXPECT(!treefft_distributed_operator_create(&plan, &square, &distribution, nullptr));
  static double memory[2 * MAX_PARTS][12 * 12];
  void *arrays[2 * MAX_PARTS];
  for (int a = 0; a < 2 * MAX_PARTS; a++)
    arrays[a] = a == 1 && processes.rank == 0 ? nullptr : memory[a];
  EXPECT(treefft_distributed_operator_execute(plan, arrays, nullptr, nullptr) &&
         strstr(treefft_last_error(), "arrays[1] is null"));
  EXPECT(treefft_distributed_execute(plan, arrays, arrays, nullptr) && strstr(treefft_last_error(), "an operator's"));
  EXPECT(treefft_distributed_operator_get_brick(plan, 0, 2, &(treefft_brick){}) &&
         strstr(treefft_last_error(), "array is 2"));
  treefft_distributed_destroy(plan);
}

int main(int argc, char **argv) {
  process_group_initialize(&processes);
  treefft_device_info device = {};
  EXPECT(!treefft_device_get(&device) && strcmp(device.backend, "cpu") == 0);
  processes.device_count = device.count;
  processes.owner_count = processes.rank_count * device.count;
  process_group_set_transport(&distribution);
  distribution.device_mask = (UINT64_C(1) << device.count) - 1;
  test_create_refuses_invalid_arguments();
  test_execute_refuses_invalid_arguments();
  test_convolution_exchanges_only_existing_data(60);
  test_convolution_exchanges_only_existing_data(3);
  test_random_operators_match_reference(argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 60);
  process_group_finalize();
  return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
