/* Plans, verifies and times one problem over all ranks and their bricks. */
#include "clients/distributed/benchmark.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/timing_report.h"
#include "clients/common/reference/reference.h"
#include "clients/common/status.h"
#include "clients/distributed/random_trial.h"
#include "shared/support/median.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

constexpr int MAX_TRIALS = 10000;

/* Collective. Fails on every rank if `status` is a failure on any. */
static treefft_status reduce_status(treefft_status status) {
  const treefft_status max_status = (treefft_status)process_group_max(status);
  return status || !max_status ? status : FAIL(max_status, "another rank has failed");
}

/* A parsed problem has explicit strides, but a distributed plan takes its strides from the bricks. */
static treefft_status strip_layouts(const treefft_problem *given, treefft_problem *problem) {
  *problem = *given;
  problem->input = (treefft_layout){.planar = given->input.planar, .callback = given->input.callback};
  problem->output = (treefft_layout){.planar = given->output.planar, .callback = given->output.callback};
  treefft_problem packed = *problem;
  TRY(layout_resolve(&packed));
  char tokens[2][TOKEN_BYTES];
  token_format(given, tokens[0]);
  token_format(&packed, tokens[1]);
  return strcmp(tokens[0], tokens[1])
             ? FAIL_ARGUMENT("the benchmark's bricks are packed, so strides, distances and offsets are not allowed")
             : TREEFFT_SUCCESS;
}

/* Divides the side evenly along each axis. The last axis of the grid varies fastest. */
static void apply_grid(struct distributed_benchmark *bench, enum array_role role) {
  const struct integer_list *const grid = &bench->grids[role];
  const struct strided_array array = layout_get_array(&bench->request.problem, role);
  for (int b = 0; b < bench->brick_count && grid->count; b++) {
    treefft_brick *const brick = &bench->arrays.side[role].brick[b];
    *brick = (treefft_brick){.device = brick->device};
    int64_t index = b;
    for (int axis = grid->count - 1; axis >= 0; axis--) {
      const int64_t part_count = grid->values[axis], part = index % part_count;
      brick->lower[axis] = (size_t)(array.extents[axis + 1] * part / part_count);
      brick->upper[axis] = (size_t)(array.extents[axis + 1] * (part + 1) / part_count);
      index /= part_count;
    }
  }
}

static treefft_status allocate_bricks(struct distributed_benchmark *bench) {
  treefft_device_info device;
  TRY(select_requested_device(&bench->request, &device));
  if (bench->needs_device_per_brick && bench->brick_count > device.count)
    return FAIL(TREEFFT_NO_DEVICE, "--ngpus is %lld, but the device count is %d", (long long)bench->brick_count,
                device.count);
  bench->processes.device_count = device.count;
  bench->processes.owner_count = bench->processes.rank_count * (int)bench->brick_count;
  TRY(add_proposed_bricks(&bench->arrays, &bench->processes, bench->transposed));
  apply_grid(bench, ARRAY_INPUT);
  apply_grid(bench, ARRAY_OUTPUT);
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    for (int b = 0; b < bench->brick_count; b++) {
      int *const index = &bench->arrays.side[role].brick[b].device;
      *index = (*index + device.index) % device.count;
    }
  return distributed_arrays_allocate(&bench->arrays);
}

static treefft_status fill_bricks(const struct distributed_benchmark *bench) {
  return reduce_status(distributed_arrays_fill(&bench->arrays, (uint64_t)bench->request.seed, bench->request.ramp));
}

/* Every rank transforms the whole array with FFTW, and compares its own bricks. */
static treefft_status measure_error(const struct distributed_benchmark *bench, struct buffer *memory,
                                    struct reference *reference, struct error_sums *sums) {
  const treefft_problem *const problem = &bench->request.problem;
  const struct array_layout array = get_problem_layouts(problem, 0, false).input;
  TRY(buffer_reserve_host(memory, array.bytes));
  const struct host_array input = {array, memory->data};
  fill_whole_array(&input, (uint64_t)bench->request.seed, bench->request.ramp);
  TRY(reference_compute(reference, problem, &input, (int)bench->request.threads));
  return distributed_arrays_compare(&bench->arrays, ARRAY_OUTPUT, &reference->result, sums);
}

static treefft_status verify_result(const struct distributed_benchmark *bench) {
  struct buffer memory = {0};
  struct reference reference = {0};
  struct error_sums sums = {0};
  const treefft_status status = measure_error(bench, &memory, &reference, &sums);
  reference_free(&reference);
  buffer_free(&memory);
  TRY(reduce_status(status));
  const double squares = process_group_sum(sums.squared_error),
               relative_error = sqrt(squares / process_group_sum(sums.squared_norm));
  const double limit = get_error_tolerance(&bench->request.problem);
  if (!(relative_error <= limit))
    return FAIL_CHECK("the result differs from FFTW's: relative L2 error %.3g, limit %.3g", relative_error, limit);
  if (bench->processes.rank == 0)
    printf("Verified: relative L2 error %.3g, limit %.3g\n", relative_error, limit);
  return TREEFFT_SUCCESS;
}

/* Runs a single-device plan on the only brick, and waits for it as a distributed plan does. */
static treefft_status execute_plain(const struct distributed_benchmark *bench, const treefft_plan *plan) {
  void *const *const input = bench->arrays.side[ARRAY_INPUT].pointer;
  void *const *const output = bench->arrays.side[ARRAY_OUTPUT].pointer;
  const treefft_execution execution = {.input_imaginary = input[1], .output_imaginary = output[1]};
  TRY(wrap_library_error(treefft_execute(plan, input[0], output[0], &execution)));
  return wrap_library_error(treefft_synchronize(nullptr));
}

/* Measures the slowest rank's time per call: of `plain` if it is not null, and otherwise of the distributed plan. */
static treefft_status time_calls(const struct distributed_benchmark *bench, const treefft_plan *plain,
                                 double *seconds) {
  TRY(bench->arrays.problem.in_place ? fill_bricks(bench) : reduce_status(TREEFFT_SUCCESS));
  const double start = get_wall_seconds();
  for (int64_t call = 0; call < bench->call_count; call++)
    TRY(plain ? execute_plain(bench, plain) : distributed_arrays_execute(&bench->arrays, bench->plan));
  *seconds = process_group_max(get_wall_seconds() - start) / (double)bench->call_count;
  return TREEFFT_SUCCESS;
}

static treefft_status time_trials(const struct distributed_benchmark *bench, const treefft_plan *plain) {
  static double seconds[2][MAX_TRIALS];
  if (plain)
    TRY(execute_plain(bench, plain));
  for (int64_t trial = 0; trial < bench->trial_count; trial++) {
    TRY(time_calls(bench, nullptr, &seconds[0][trial]));
    if (plain)
      TRY(time_calls(bench, plain, &seconds[1][trial]));
  }
  if (bench->processes.rank == 0)
    print_times(&bench->request.problem, seconds[0], bench->trial_count);
  if (plain) {
    const double distributed_seconds = compute_median(seconds[0], (size_t)bench->trial_count),
                 plain_seconds = compute_median(seconds[1], (size_t)bench->trial_count);
    printf("Medians: %.6f ms over bricks, %.6f ms plain, ratio %.3f\n", 1e3 * distributed_seconds, 1e3 * plain_seconds,
           distributed_seconds / plain_seconds);
  }
  return TREEFFT_SUCCESS;
}

static treefft_status create_plan(struct distributed_benchmark *bench) {
  const struct client_arguments *const request = &bench->request;
  treefft_distribution distribution = distributed_arrays_get_distribution(&bench->arrays);
  distribution.chunk_bytes = (size_t)bench->chunk_bytes;
  distribution.staged = bench->staged;
  process_group_set_transport(&distribution);
  const double start = get_wall_seconds();
  TRY(wrap_library_error(
      treefft_distributed_create(&bench->plan, &bench->arrays.problem, &distribution, &request->options)));
  const double seconds = get_wall_seconds() - start;
  treefft_distributed_info info;
  TRY(wrap_library_error(treefft_distributed_get(bench->plan, &info)));
  const double work_bytes = process_group_max((double)info.work_bytes);
  if (bench->processes.rank)
    return TREEFFT_SUCCESS;
  char token[TOKEN_BYTES];
  token_format(&request->problem, token);
  printf("Token: %s\nRanks: %d, exchanges: %d, bytes exchanged: %zu\n", token, bench->processes.rank_count,
         info.exchanges, info.total_bytes);
  if (request->verbose)
    printf("Planning: %.3f ms\nWork buffer: %.0f bytes\n", 1e3 * seconds, work_bytes);
  if (request->print_plan)
    printf("%s\n", treefft_distributed_text(bench->plan));
  return TREEFFT_SUCCESS;
}

static treefft_status run_benchmark(struct distributed_benchmark *bench) {
  if (bench->plain && bench->processes.rank_count * bench->brick_count > 1)
    return FAIL_ARGUMENT("--against-plain needs one rank with one brick");
  TRY(reduce_status(allocate_bricks(bench)));
  TRY(create_plan(bench));
  TRY(fill_bricks(bench));
  TRY(distributed_arrays_execute(&bench->arrays, bench->plan));
  if (bench->verify)
    TRY(verify_result(bench));
  treefft_plan *plain = nullptr;
  if (bench->plain)
    TRY(wrap_library_error(treefft_plan_create(&plain, &bench->request.problem, &bench->request.options)));
  const treefft_status status = time_trials(bench, plain);
  treefft_plan_destroy(plain);
  return status;
}

static treefft_status check_grid(const struct distributed_benchmark *bench, enum array_role role) {
  const struct integer_list *const grid = &bench->grids[role];
  int64_t product = 1;
  for (int axis = 0; axis < grid->count; axis++)
    product = grid->values[axis] > 0 ? multiply_saturating(product, grid->values[axis]) : 0;
  if (grid->count && (grid->count != bench->request.problem.rank || product != bench->brick_count))
    return FAIL_ARGUMENT(
        "--%sgrid needs a positive count for each of the %d axes, with the product --ngpus, which is %lld",
        role == ARRAY_INPUT ? "in" : "out", bench->request.problem.rank, (long long)bench->brick_count);
  return TREEFFT_SUCCESS;
}

static treefft_status check_flags(struct distributed_benchmark *bench) {
  if (!bench->request.has_problem)
    return FAIL_ARGUMENT("give --length or --token");
  if (bench->trial_count > MAX_TRIALS || bench->brick_count > MAX_BRICKS)
    return FAIL_ARGUMENT("--ntrial is %lld and --%s is %lld; their limits are %d and %d", (long long)bench->trial_count,
                         bench->needs_device_per_brick ? "ngpus" : "bricks", (long long)bench->brick_count, MAX_TRIALS,
                         MAX_BRICKS);
  TRY(check_grid(bench, ARRAY_INPUT));
  TRY(check_grid(bench, ARRAY_OUTPUT));
  return strip_layouts(&bench->request.problem, &bench->arrays.problem);
}

int distributed_benchmark_run(struct distributed_benchmark *bench) {
  if (check_flags(bench))
    exit_with_usage_error();
  process_group_initialize(&bench->processes);
  const treefft_status status = run_benchmark(bench);
  const bool skipped = bench->ignore_runtime_failures && !bench->verify &&
                       (status == TREEFFT_NO_DEVICE || status == TREEFFT_OUT_OF_MEMORY);
  if (status)
    fprintf(skipped ? stdout : stderr, "%s: %s\n", skipped ? "SKIPPED" : program_invocation_short_name,
            error_get_message());
  treefft_distributed_destroy(bench->plan);
  distributed_arrays_free(&bench->arrays);
  process_group_finalize();
  return !status || skipped ? EXIT_SUCCESS : EXIT_FAILURE;
}
