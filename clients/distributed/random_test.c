/* treefft-test-bricks and treefft-test-mpi: check random problems on random decompositions against a single-device
 * plan, and against the bound on work memory. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/buffer.h"
#include "clients/common/cli/flags.h"
#include "clients/common/status.h"
#include "clients/distributed/random_trial.h"
#include "clients/distributed/work_bound.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

struct test_settings {
  struct process_group processes;
  int64_t seed, first_trial, trial_count, max_length, brick_count, seconds;
  bool print_plan, plan_only;
};

/* Counts the trials whose work memory exceeds the bound. Each array is indexed by whether the bound is guaranteed. */
struct bound_statistics {
  int64_t trial_count[2], exceeded_count[2];
  double max_ratio[2]; /* of work memory to share */
};

/* The whole input and the expected output, on the host and on the device. */
struct expected_result {
  struct host_array values[2];
  struct buffer host[2], device[2];
};

static treefft_status compute_expected_result(struct expected_result *expected, treefft_problem problem,
                                              uint64_t seed) {
  problem.in_place = false;
  TRY(layout_resolve(&problem));
  const struct problem_layouts plain_arrays = get_problem_layouts(&problem, 0, false);
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct array_layout *const array = role == ARRAY_INPUT ? &plain_arrays.input : &plain_arrays.output;
    TRY(buffer_reserve_host(&expected->host[role], array->bytes));
    TRY(buffer_reserve_device(&expected->device[role], array->bytes));
    expected->values[role] = (struct host_array){*array, expected->host[role].data};
  }
  fill_whole_array(&expected->values[ARRAY_INPUT], seed, false);
  TRY(wrap_library_error(
      treefft_copy(expected->device[ARRAY_INPUT].data, expected->host[ARRAY_INPUT].data, plain_arrays.input.bytes)));
  treefft_plan *plan = nullptr;
  TRY(wrap_library_error(treefft_plan_create(&plan, &problem, nullptr)));
  treefft_status status = execute_on_buffers(&plain_arrays, plan, expected->device[ARRAY_INPUT].data,
                                             expected->device[ARRAY_OUTPUT].data, (treefft_execution){0});
  if (!status)
    status = wrap_library_error(treefft_copy(expected->host[ARRAY_OUTPUT].data, expected->device[ARRAY_OUTPUT].data,
                                             plain_arrays.output.bytes));
  treefft_plan_destroy(plan);
  return status;
}

/* Collective. */
static treefft_status check_result(const struct distributed_arrays *arrays, const struct expected_result *expected) {
  static const double limits[] = {[TREEFFT_SINGLE] = 2e-6, [TREEFFT_DOUBLE] = 4e-15, [TREEFFT_HALF] = 3e-3};
  struct error_sums input = {0}, output = {0};
  treefft_status status = distributed_arrays_compare(arrays, ARRAY_OUTPUT, &expected->values[ARRAY_OUTPUT], &output);
  if (!status && !arrays->problem.in_place)
    status = distributed_arrays_compare(arrays, ARRAY_INPUT, &expected->values[ARRAY_INPUT], &input);
  const double squares = process_group_sum(output.squared_error),
               relative_error = sqrt(squares / process_group_sum(output.squared_norm));
  TRY(status);
  if (!(relative_error <= limits[arrays->problem.precision]))
    return FAIL_CHECK("the relative L2 error is %.3g", relative_error);
  if (input.squared_error != 0 || input.modified_gap_count != 0)
    return FAIL_CHECK("the input has changed");
  return output.modified_gap_count != 0 ? FAIL_CHECK("the gaps in the output have changed") : TREEFFT_SUCCESS;
}

/* Collective. The plan runs twice on different inputs, so that stale data in its work memory would show. */
static treefft_status run_plan(treefft_distributed_plan *plan, struct distributed_arrays *arrays,
                               struct expected_result *expected, uint64_t seed) {
  treefft_status status = wrap_library_error(treefft_device_set(0));
  status = status ? status : compute_expected_result(expected, arrays->problem, seed);
  status = status ? status : distributed_arrays_allocate(arrays);
  for (int repetition = 1; repetition >= 0; repetition--) {
    status = status ? status : distributed_arrays_fill(arrays, seed + repetition, false);
    if (process_group_any_failed(status))
      return status;
    status = distributed_arrays_execute(arrays, plan);
  }
  return status ? status : check_result(arrays, expected);
}

/* Collective. */
static treefft_status check_work_memory(const treefft_distributed_plan *plan, const struct distributed_arrays *arrays,
                                        struct bound_statistics *statistics) {
  treefft_distributed_info info = {0};
  const treefft_status status = wrap_library_error(treefft_distributed_get(plan, &info));
  const struct work_bound bound = compute_work_bound(arrays);
  const double work = (double)info.work_bytes,
               ratio = process_group_max(work > bound.work_bytes ? work / bound.share_bytes : 0);
  statistics->trial_count[bound.is_guaranteed]++;
  statistics->exceeded_count[bound.is_guaranteed] += ratio > 0;
  statistics->max_ratio[bound.is_guaranteed] = fmax(statistics->max_ratio[bound.is_guaranteed], ratio);
  TRY(status);
  return bound.is_guaranteed && ratio > 0 ? FAIL_CHECK("a rank's work memory is %.3f times its share", ratio)
                                          : TREEFFT_SUCCESS;
}

static void print_statistics(const struct bound_statistics *statistics) {
  for (int is_guaranteed = 1; is_guaranteed >= 0; is_guaranteed--) {
    printf("Work memory exceeds the bound in %" PRId64 " of %" PRId64 " trials %s",
           statistics->exceeded_count[is_guaranteed], statistics->trial_count[is_guaranteed],
           is_guaranteed ? "where it is guaranteed" : "that are exceptions");
    if (statistics->exceeded_count[is_guaranteed])
      printf(", with up to %.2f times the share", statistics->max_ratio[is_guaranteed]);
    printf("\n");
  }
}

static treefft_status run_trial(const struct test_settings *settings, int64_t trial_index,
                                struct bound_statistics *statistics) {
  const uint64_t seed = random_bits((uint64_t)settings->seed, (uint64_t)trial_index);
  struct random_trial trial = generate_random_trial(seed, &settings->processes, (int)settings->max_length);
  treefft_distribution distribution = distributed_arrays_get_distribution(&trial.arrays);
  distribution.chunk_bytes = trial.chunk_bytes;
  distribution.message_bytes = trial.message_bytes;
  distribution.staged = trial.staged;
  process_group_set_transport(&distribution);
  treefft_distributed_plan *plan = nullptr;
  struct expected_result expected = {0};
  treefft_status status =
      wrap_library_error(treefft_distributed_create(&plan, &trial.arrays.problem, &distribution, nullptr));
  if (!status)
    status = check_work_memory(plan, &trial.arrays, statistics);
  if (!status && !settings->plan_only)
    status = run_plan(plan, &trial.arrays, &expected, seed);
  if (status || (settings->print_plan && settings->processes.rank == 0)) {
    char token[TOKEN_BYTES];
    treefft_problem resolved = trial.arrays.problem;
    (void)layout_resolve(&resolved);
    token_format(&resolved, token);
    printf("trial %" PRId64 ", rank %d: %s\n%s\n%s", trial_index, settings->processes.rank,
           status ? error_get_message() : "passed", token, treefft_distributed_text(plan));
  }
  treefft_distributed_destroy(plan);
  distributed_arrays_free(&trial.arrays);
  (void)treefft_device_set(0);
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    buffer_free(&expected.host[role]);
    buffer_free(&expected.device[role]);
  }
  return status;
}

static int run_trials(struct test_settings *settings) {
  treefft_device_info device = {0};
  if (process_group_any_failed(treefft_device_get(&device))) {
    fprintf(stderr, "no device: %s\n", treefft_last_error());
    return EXIT_FAILURE;
  }
  struct process_group *const processes = &settings->processes;
  processes->device_count = (int)-process_group_max(-device.count);
  processes->owner_count =
      processes->rank_count * (settings->brick_count ? (int)settings->brick_count : processes->device_count);
  const double start = get_wall_seconds();
  int64_t completed_count = 0, failed_count = 0;
  struct bound_statistics statistics = {0};
  for (; completed_count < settings->trial_count &&
         !(settings->seconds && process_group_max(get_wall_seconds() - start) > (double)settings->seconds);
       completed_count++)
    failed_count += process_group_any_failed(run_trial(settings, settings->first_trial + completed_count, &statistics));
  if (processes->rank == 0) {
    print_statistics(&statistics);
    printf("%" PRId64 " trials on %d ranks of %d devices (%s): %" PRId64 " failed\n", completed_count,
           processes->rank_count, processes->device_count, device.name, failed_count);
  }
  return failed_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  struct test_settings settings = {.seed = 1, .trial_count = 100, .max_length = 12};
  bool help = false;
  const struct flag flags[] = {
      {"trials", 0, FLAG_POSITIVE, &settings.trial_count, "N", "the number of random problems (100)"},
      {"first", 0, FLAG_NATURAL, &settings.first_trial, "N", "the index of the first trial, to repeat one (0)"},
      {"seed", 0, FLAG_NATURAL, &settings.seed, "N", "the random seed (1)"},
      {"seconds", 0, FLAG_POSITIVE, &settings.seconds, "N", "start no trial after this long"},
      {"most", 0, FLAG_POSITIVE, &settings.max_length, "N", "the longest axis of a 3D array, up to 1024 (12)"},
      {"bricks", 0, FLAG_POSITIVE, &settings.brick_count, "N",
       "bricks per rank in a proposed decomposition (one per device)"},
      {"print-plan", 0, FLAG_ON, &settings.print_plan, NULL, "print each plan's tree"},
      {"plan-only", 0, FLAG_ON, &settings.plan_only, NULL, "check the work memory, and run nothing"},
      {"help", 'h', FLAG_ON, &help, NULL, "print this"},
      {0}};
  if (flags_parse(argc, argv, flags, &(struct flag){0}) ||
      ((settings.max_length > 1024 || settings.brick_count > MAX_BRICKS) &&
       FAIL_ARGUMENT("--most is %" PRId64 " and --bricks is %" PRId64 "; their limits are 1024 and %d",
                     settings.max_length, settings.brick_count, MAX_BRICKS))) {
    fprintf(stderr, "%s: %s (see --help)\n", argv[0], error_get_message());
    return EXIT_USAGE;
  }
  if (help) {
    printf("Usage: %s [FLAG...]\nChecks transforms over random bricks against one device's result.\n\n", argv[0]);
    flags_print(flags);
    return EXIT_SUCCESS;
  }
  process_group_initialize(&settings.processes);
  const int result = run_trials(&settings);
  process_group_finalize();
  return result;
}
