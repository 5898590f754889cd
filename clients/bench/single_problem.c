/* Plans, verifies and times the problem on the command line. */
#include "clients/bench/single_problem.h"

#include "clients/common/cli/timing_report.h"
#include "clients/common/status.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

static treefft_status run_plan(struct benchmark_fixture *fixture, const treefft_plan *plan,
                               struct timing_options timing, bool verify) {
  static double seconds[MAX_TRIALS];
  const treefft_problem *problem = &fixture->arguments->problem;
  TRY(fixture_load(fixture, problem, plan, nullptr));
  TRY(fixture_time(fixture, IMPLEMENTATION_TREEFFT, 1, seconds));
  if (verify) {
    double error = 0;
    TRY(verify_against_reference(fixture, true, &error));
    printf("Verified: relative L2 error %.3g, limit %.3g\n", error, get_error_tolerance(problem));
  }
  for (int64_t trial = 0; trial < timing.trials; trial++)
    TRY(fixture_time(fixture, IMPLEMENTATION_TREEFFT, timing.calls ? timing.calls : 1, &seconds[trial]));
  print_times(problem, seconds, timing.trials);
  return TREEFFT_SUCCESS;
}

treefft_status benchmark_single_problem(struct benchmark_fixture *fixture, struct timing_options timing, bool verify) {
  const struct client_arguments *arguments = fixture->arguments;
  char token[TOKEN_BYTES];
  token_format(&arguments->stated, token);
  printf("Token: %s\n", token);
  treefft_problem problem = arguments->problem;
  set_benchmark_sources(&problem);
  treefft_plan *plan = nullptr;
  const double start = get_wall_seconds();
  TRY(wrap_library_error(treefft_plan_create(&plan, &problem, &arguments->options)));
  if (arguments->verbose)
    printf("Device: %s (%s)\nPlanning: %.3f ms\nWork buffer: %zu bytes\n", fixture->device.name,
           fixture->device.backend, 1e3 * (get_wall_seconds() - start), treefft_plan_work_bytes(plan));
  if (arguments->print_plan)
    printf("%s\n", treefft_plan_text(plan));
  const treefft_status status = run_plan(fixture, plan, timing, verify);
  treefft_plan_destroy(plan);
  return status;
}
