/* treefft-bench-operators: times what applications compute, as one treefft plan and as the vendor's FFT library with
 * separate kernels for the other steps. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clients/common/cli/client_arguments.h"
#include "clients/common/status.h"
#include "clients/operator_bench/benchmark_case.h"
#include "shared/support/median.h"
#include "shared/support/parallel.h"

static const char usage[] =
    "Usage: treefft-bench-operators [FLAG...]\n"
    "Times seven applications at several sizes beside the vendor's library, and checks that the\n"
    "results agree. It needs a GPU. With --print-plan it also times each kernel.";

static const struct application *const applications[] = {
    &plane_wave_application, &turbulence_application, &ewald_application, &walls_application,
    &fir_application,        &istft_application,      &welch_application};
enum { APPLICATION_COUNT = sizeof applications / sizeof *applications, MAX_CASES = 12 * APPLICATION_COUNT };

struct session {
  struct client_arguments arguments;
  const struct vendor_plugin *plugin;
  treefft_timer *timer;
  struct buffer work;
  bool transforms_filter;
  int case_count;
  struct benchmark_case cases[MAX_CASES];
};

struct measurement {
  double seconds[2]; /* of treefft, and of the baseline */
  double distance;
  size_t baseline_bytes;
};

static treefft_status plan_case(void *context, int64_t index) {
  struct session *const session = context;
  treefft_device_info device;
  TRY(select_requested_device(&session->arguments, &device));
  return session->cases[index].application->plan(&session->cases[index]);
}

static treefft_status run_treefft(const struct session *session, const struct benchmark_case *benchmark,
                                  treefft_execution execution) {
  execution.work = session->work.data;
  execution.work_bytes = session->work.bytes;
  execution.filter = benchmark->application->is_plain ? benchmark->arrays[2] : nullptr;
  return wrap_library_error(
      benchmark->application->is_plain
          ? treefft_execute(benchmark->plan, benchmark->arrays[0], benchmark->arrays[1], &execution)
          : treefft_operator_execute(benchmark->plan, benchmark->arrays, benchmark->scalars, &execution));
}

static treefft_status time_runs(const struct session *session, const struct benchmark_case *benchmark, bool is_baseline,
                                int run_count, double *seconds) {
  const treefft_execution execution = {.reuses_filter =
                                           benchmark->application->is_plain && !session->transforms_filter};
  if (execution.reuses_filter && !is_baseline) /* the baseline shares the work buffer */
    TRY(run_treefft(session, benchmark, (treefft_execution){}));
  TRY(wrap_library_error(treefft_timer_start(session->timer, nullptr)));
  for (int run = 0; run < run_count; run++)
    TRY(is_baseline ? case_run_baseline(benchmark, session->work.data) : run_treefft(session, benchmark, execution));
  TRY(wrap_library_error(treefft_timer_stop(session->timer, nullptr, seconds)));
  *seconds /= run_count;
  return TREEFFT_SUCCESS;
}

/* A kernel's time includes the gap before it, of a few microseconds. */
static void time_kernel(void *context, const treefft_pass *pass, bool is_launched) {
  double seconds = 0;
  if (!is_launched)
    (void)treefft_timer_start(context, nullptr);
  else if (!treefft_timer_stop(context, nullptr, &seconds))
    printf("  %s: %.1f us, %.1f MB\n", pass->scheme, 1e6 * seconds, 1e-6 * (double)pass->traffic_bytes);
}

/* The results are compared after one run of each, because the baseline may overwrite the input. */
static treefft_status measure_case(struct session *session, const struct benchmark_case *benchmark,
                                   struct measurement *measurement) {
  constexpr int SAMPLE_COUNT = 5;
  constexpr double SAMPLE_SECONDS = 2e-3;
  TRY(benchmark->status);
  const size_t baseline_work_bytes = case_get_baseline_work_bytes(benchmark);
  TRY(buffer_reserve_device(&session->work, MAX(baseline_work_bytes, treefft_plan_work_bytes(benchmark->plan))));
  double *const seconds = measurement->seconds, samples[2][SAMPLE_COUNT];
  for (int i = 0; i < 4; i++) {
    TRY(time_runs(session, benchmark, i % 2, 1, &seconds[i % 2]));
    if (i == 1)
      TRY(case_compare_results(benchmark, &measurement->distance));
  }
  for (int i = 0; i < 2 * SAMPLE_COUNT; i++)
    TRY(time_runs(session, benchmark, i % 2, 2 + (int)(SAMPLE_SECONDS / seconds[i % 2]), &samples[i % 2][i / 2]));
  for (int i = 0; i < 2; i++)
    seconds[i] = compute_median(samples[i], SAMPLE_COUNT);
  size_t pipeline_bytes = 0;
  for (const struct case_stage *stage = benchmark->stages; stage < benchmark->stages + benchmark->stage_count; stage++)
    pipeline_bytes = MAX(pipeline_bytes, stage->pipeline.signal.bytes + stage->pipeline.spectrum.bytes);
  measurement->baseline_bytes = benchmark->temporary_bytes + pipeline_bytes + baseline_work_bytes;
  const double tolerance = 200 * (benchmark->size.precision == TREEFFT_DOUBLE ? DBL_EPSILON : FLT_EPSILON);
  if (!(measurement->distance <= tolerance))
    return FAIL_CHECK("the results differ by %.3g; the tolerance is %.3g", measurement->distance, tolerance);
  return TREEFFT_SUCCESS;
}

/* Returns the speedup over the fastest variant of the baseline, or NaN after printing a failure. */
static double run_case(struct session *session, struct benchmark_case *benchmark) {
  const int64_t *const size = benchmark->size.value;
  printf("%s\t%s\t%" PRId64, benchmark->application->name,
         benchmark->size.precision == TREEFFT_DOUBLE ? "double" : "single", size[0]);
  for (int i = 1; i < 3 && size[i]; i++)
    printf(" %" PRId64, size[i]);
  struct measurement best = {.seconds[1] = INFINITY};
  treefft_status status = TREEFFT_SUCCESS;
  for (int variant = 0; variant < benchmark->application->variant_count && !status; variant++) {
    struct measurement measurement = {};
    case_release(benchmark);
    benchmark->plugin = session->plugin;
    benchmark->application->prepare(benchmark, variant);
    status = measure_case(session, benchmark, &measurement);
    best = measurement.seconds[1] < best.seconds[1] ? measurement : best;
  }
  if (status)
    printf("\tFAILED: %s\n", error_get_message());
  else
    printf("\t%.1f\t%.1f\t%.2f\t%.1f\t%.1f\t%.1e\n", 1e6 * best.seconds[0], 1e6 * best.seconds[1],
           best.seconds[1] / best.seconds[0], 1e-6 * (double)treefft_plan_work_bytes(benchmark->plan),
           1e-6 * (double)best.baseline_bytes, best.distance);
  if (session->arguments.print_plan && !status) {
    printf("%s", treefft_plan_text(benchmark->plan));
    status = run_treefft(session, benchmark, (treefft_execution){.on_pass = time_kernel, .context = session->timer});
  }
  case_release(benchmark);
  return status ? NAN : best.seconds[1] / best.seconds[0];
}

static treefft_status run_cases(struct session *session) {
  treefft_device_info device;
  TRY(select_requested_device(&session->arguments, &device));
  if (device_is_cpu(&device))
    return FAIL(TREEFFT_NO_DEVICE, "the baselines need a GPU, but the back end is cpu");
  TRY(vendor_plugin_open(&device, &session->plugin));
  if (!session->plugin->baseline)
    return FAIL(TREEFFT_UNSUPPORTED, "the %s plugin was built without the vendor's FFT library", device.backend);
  TRY(wrap_library_error(treefft_timer_create(&session->timer)));
  TRY(parallel_try(session->case_count, (int)session->arguments.threads, plan_case, session));
  printf("treefft %s and %s on %s\n", treefft_version(), session->plugin->baseline->name, device.name);
  printf("application\tprecision\tsize\ttreefft us\tbaseline us\tspeedup\twork MB\tbaseline MB\tdistance\n");
  bool has_failed = false;
  const struct benchmark_case *const end = session->cases + session->case_count;
  for (struct benchmark_case *benchmark = session->cases; benchmark < end;) {
    const struct benchmark_case *const first = benchmark;
    double log_sum = 0;
    for (; benchmark < end && benchmark->application == first->application; benchmark++)
      log_sum += log(run_case(session, benchmark));
    printf("%s (%s): geometric mean %.2f\n", first->application->name, first->application->size_legend,
           exp(log_sum / (double)(benchmark - first)));
    has_failed = has_failed || isnan(log_sum);
  }
  return has_failed ? FAIL_CHECK("a case has failed") : TREEFFT_SUCCESS;
}

int main(int argc, char **argv) {
  static struct session session;
  int selected = -1;
  const struct flag flags[] = {
      {"application", 0, FLAG_CHOICE, &selected, "plane-wave|turbulence|ewald|walls|fir|istft|welch", "only this one"},
      {"transform-filter", 0, FLAG_ON, &session.transforms_filter, nullptr,
       "treefft transforms the FIR filter in each execution, which the baseline does not"},
      {0}};
  parse_client_arguments(&session.arguments, argc, argv, usage, flags);
  for (int a = 0; a < APPLICATION_COUNT; a++)
    for (const struct case_size *size = applications[a]->sizes; size->value[0] && (selected < 0 || selected == a);
         size++)
      session.cases[session.case_count++] =
          (struct benchmark_case){.application = applications[a], .size = *size, .options = &session.arguments.options};
  const treefft_status status = run_cases(&session);
  for (int c = 0; c < session.case_count; c++)
    treefft_plan_destroy(session.cases[c].plan);
  buffer_free(&session.work);
  treefft_timer_destroy(session.timer);
  return report_exit_status(status);
}
