/* treefft-calibrate: times plans of random problems, several at a time so that all cores compile, and fits the cost
 * model. */
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "clients/calibrate/random_problem.h"
#include "clients/calibrate/timings.h"
#include "clients/common/cli/client_arguments.h"
#include "clients/common/cli/token_file.h"
#include "clients/common/cli/wisdom_file.h"
#include "clients/common/random.h"
#include "clients/common/status.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

static const char usage[] =
    "Usage: treefft-calibrate [FLAG...]\n"
    "Times plans of random problems, fits the planner's cost model to them, and stores the result as wisdom.\n"
    "Later plans on this kind of device use it. treefft-tune --import reads what --export writes.\n"
    "The exit status is 1 if anything fails, and 2 for a bad command line or file.";

constexpr int MAX_CONCURRENT_PROBLEMS = 12;
/* A problem needs an input, two outputs and work memory, which is several times the input for a long prime. */
constexpr double DEVICE_BYTES_PER_INPUT_BYTE = 10;
constexpr double MAX_GPU_INPUT_BYTES = 512 << 20;
constexpr double MAX_CPU_INPUT_BYTES = 8 << 20;

struct calibration_run {
  struct client_arguments arguments;
  const char *tokens, *read_timings, *write_timings, *export, *header;
  double time_limit, deadline, max_bytes;
  int64_t max_problem_count;
  int effort;
  struct problem_list given_problems; /* in place of random ones */

  pthread_mutex_t lock; /* of the members below */
  struct timing_list timings;
  size_t failure_count;
};

static treefft_status validate_settings(struct calibration_run *run) {
  if (run->arguments.has_problem || run->arguments.options.scheme)
    return FAIL_ARGUMENT("--length, --token and --scheme do not apply; give problems with --tokens");
  if (run->time_limit < 0)
    return FAIL_ARGUMENT("--time-limit is %g; it cannot be negative", run->time_limit);
  run->arguments.options.effort = (treefft_effort)run->effort;
  TRY(check_file_arguments((struct file_argument[]){{"--tokens", run->tokens, FILE_INPUT},
                                                    {"--read-timings", run->read_timings, FILE_INPUT},
                                                    {"--write-timings", run->write_timings, FILE_TEXT_OUTPUT},
                                                    {"--export", run->export, FILE_TEXT_OUTPUT},
                                                    {"--header", run->header, FILE_TEXT_OUTPUT},
                                                    {}}));
  if (run->tokens) {
    TRY(token_file_read(run->tokens, &run->given_problems));
    run->max_problem_count = MIN(run->max_problem_count, (int64_t)run->given_problems.count);
  }
  return run->read_timings ? timing_list_read(&run->timings, run->read_timings) : TREEFFT_SUCCESS;
}

/* A timing that cannot be stored is left out of the fit. */
static void record_timing(void *list, const treefft_timing *timing) { (void)timing_list_append(list, timing); }

static void time_problem(void *context, int64_t index, int) {
  struct calibration_run *const run = context;
  struct timing_list timings = {};
  treefft_options options = run->arguments.options;
  options.context = &timings;
  options.time_limit = run->deadline - get_wall_seconds();
  if (options.time_limit <= 0)
    return;
  const treefft_problem problem =
      run->tokens ? run->given_problems.problem[index]
                  : draw_problem(random_bits((uint64_t)run->arguments.seed, (uint64_t)index), run->max_bytes);
  treefft_status status = select_requested_device(&run->arguments, &(treefft_device_info){});
  if (!status)
    status = wrap_library_error(treefft_time_plans(&problem, &options, record_timing));
  char token[TOKEN_BYTES];
  token_format(&problem, token);
  if (status || run->arguments.verbose)
    fprintf(stderr, "%s: %s\n", token, status ? error_get_message() : "timed");
  pthread_mutex_lock(&run->lock);
  run->failure_count += status && status != TREEFFT_OUT_OF_MEMORY;
  for (size_t i = 0; i < timings.count; i++)
    record_timing(&run->timings, &timings.timings[i]);
  pthread_mutex_unlock(&run->lock);
  timing_list_free(&timings);
}

static void time_problems(struct calibration_run *run, const treefft_device_info *device) {
  /* On the CPU, another problem's compiling would disturb the timing. */
  const int thread_count = device_is_cpu(device) ? 1 : (int)MIN(run->arguments.threads, MAX_CONCURRENT_PROBLEMS);
  if (run->max_bytes <= 0)
    run->max_bytes = fmin(device_is_cpu(device) ? MAX_CPU_INPUT_BYTES : MAX_GPU_INPUT_BYTES,
                          (double)device->free_bytes / thread_count / DEVICE_BYTES_PER_INPUT_BYTE);
  run->deadline = get_wall_seconds() + run->time_limit;
  parallel_for(run->max_problem_count, thread_count, time_problem, run);
}

/* Writes the weights as the designated initializers that a built-in profile includes. */
static void write_initializers(FILE *file, const void *weights) {
  fprintf(file, "/* The output of treefft-calibrate --header. */\n");
  for (const char *cursor = weights; *cursor; cursor += strspn(cursor, " ")) {
    const int name_length = (int)strcspn(cursor, "="), length = (int)strcspn(cursor, " ");
    fprintf(file, ".%.*s = %.*s,\n", name_length, cursor, length - name_length - 1, cursor + name_length + 1);
    cursor += length;
  }
}

static void print_calibration(const treefft_calibration *calibration) {
  printf("fitted to %zu timings; on %zu others:\n%-16s %10s %10s\n", calibration->fitted_count,
         calibration->held_out_count, "weights", "time_error", "plan_loss");
  printf("%-16s %9.1f%% %9.1f%%\n", "built-in", 100 * calibration->builtin.time_error,
         100 * calibration->builtin.plan_loss);
  printf("%-16s %9.1f%% %9.1f%%\n", "fitted", 100 * calibration->fitted.time_error,
         100 * calibration->fitted.plan_loss);
  puts(calibration->is_stored ? "The fitted weights are stored."
                              : "The fitted weights are no better, and are not stored.");
}

static treefft_status run_calibration(struct calibration_run *run) {
  treefft_device_info device = {};
  TRY(select_requested_device(&run->arguments, &device));
  if (!run->export)
    TRY(wisdom_check_writable());
  printf("treefft %s on %s (%s)\n", treefft_version(), device.name, device.backend);
  time_problems(run, &device);
  TRY(write_output_file(run->write_timings, !run->timings.count, timing_list_write, &run->timings));
  treefft_calibration calibration;
  TRY(wrap_library_error(
      treefft_calibrate(run->timings.timings, run->timings.count, &run->arguments.options, &calibration)));
  print_calibration(&calibration);
  TRY(write_output_file(run->header, false, write_initializers, calibration.weights));
  TRY(run->export ? wisdom_file_export(run->export, false) : wisdom_flush());
  return run->failure_count ? FAIL_CHECK("%zu problems could not be timed", run->failure_count) : TREEFFT_SUCCESS;
}

int main(int argc, char **argv) {
  static struct calibration_run run = {
      .time_limit = 150, .max_problem_count = 10000, .lock = PTHREAD_MUTEX_INITIALIZER};
  const struct flag flags[] = {
      {"time-limit", 0, FLAG_REAL, &run.time_limit, "SECONDS", "after which no more plans are compiled (150)"},
      {"max-problems", 0, FLAG_NATURAL, &run.max_problem_count, "N", "the most problems to time (10000)"},
      {"max-bytes", 0, FLAG_REAL, &run.max_bytes, "N", "the input of the largest problems (512 MiB, or what fits)"},
      {"tokens", 0, FLAG_TEXT, &run.tokens, "FILE", "time these problems in place of random ones"},
      {"effort", 0, FLAG_CHOICE, &run.effort, "estimate|measure|exhaustive",
       "time the plans that such tuning would (estimate)"},
      {"read-timings", 0, FLAG_TEXT, &run.read_timings, "FILE", "also fit to these earlier timings of this device"},
      {"write-timings", 0, FLAG_TEXT, &run.write_timings, "FILE", "write all timings"},
      {"export", 0, FLAG_TEXT, &run.export, "FILE", "at the end, write all stored wisdom as JSON"},
      {"header", 0, FLAG_TEXT, &run.header, "FILE", "write the weights as C initializers, for a built-in profile"},
      {}};
  parse_client_arguments(&run.arguments, argc, argv, usage, flags);
  if (validate_settings(&run))
    exit_with_usage_error();
  const treefft_status status = run_calibration(&run);
  timing_list_free(&run.timings);
  free(run.given_problems.problem);
  treefft_trim();
  return report_exit_status(status);
}
