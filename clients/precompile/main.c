/* treefft-precompile: fills a kernel cache for a GPU that need not be present. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "clients/common/cli/client_arguments.h"
#include "clients/common/cli/output_file.h"
#include "clients/common/cli/wisdom_file.h"
#include "clients/common/status.h"
#include "clients/precompile/workers.h"
#include "shared/support/integer_math.h"
#include "shared/support/parallel.h"
#include "shared/token/token.h"

static const char usage[] =
    "Usage: treefft-precompile --target NAME --output FILE (--length N... | --token TOKEN | --tokens FILE) [FLAG...]\n"
    "Compiles the problems' kernels into a cache, without a GPU. Kernels that the file already has are kept.\n"
    "The exit status is 1 if a problem fails, and 2 for a bad command line.";

enum compiler { DEFAULT_COMPILER = -1, HIPRTC, HIPCC, NVRTC };

struct precompile_settings {
  struct client_arguments arguments;
  struct job_list jobs;
  const char *output, *tokens, *wisdom;
  char *wisdom_json;
  int compiler;
  int64_t cache_megabytes, megahertz, gigabytes_per_second;
  bool report;
};

struct progress {
  const struct precompile_settings *settings;
  void *names; /* a search tree of the kernels seen */
  size_t finished_jobs, failures, kernels, compiled;
};

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

static void record_kernel(struct progress *progress, const treefft_kernel_info *kernel, const char *token) {
  progress->compiled += kernel->compiled;
  if (tfind(kernel->name, &progress->names, compare_names))
    return;
  char *const name = strdup(kernel->name);
  if (name && !tsearch(name, &progress->names, compare_names))
    free(name);
  if (progress->settings->report && progress->kernels == 0)
    printf("kernel\tthreads\tregisters\tspilled_registers\tscratch_bytes\tlocal_bytes\tcode_bytes\ttoken\n");
  progress->kernels++;
  if (progress->settings->report)
    printf("%s\t%d\t%d\t%d\t%zu\t%zu\t%zu\t%s\n", kernel->name, kernel->threads, kernel->registers,
           kernel->spilled_registers, kernel->scratch_bytes, kernel->local_bytes, kernel->code_bytes, token);
}

static void on_message(void *context, const struct worker_message *message) {
  struct progress *const progress = context;
  const struct job_list *const jobs = &progress->settings->jobs;
  char token[TOKEN_BYTES];
  token_format(&jobs->problems.problem[message->problem], token);
  if (!message->ends_job) {
    record_kernel(progress, &message->kernel, token);
    return;
  }
  progress->failures += message->status != TREEFFT_SUCCESS;
  fprintf(stderr, "[%zu/%zu] %s%s%s\n", ++progress->finished_jobs, get_job_count(jobs), token,
          message->status ? " FAILED: " : "", message->status ? message->text : "");
}

static treefft_status check_target(struct precompile_settings *settings) {
  struct job_list *const jobs = &settings->jobs;
  if (!jobs->target.name)
    return FAIL_ARGUMENT("give a --target, such as gfx90a or sm_90");
  if (settings->compiler != DEFAULT_COMPILER &&
      (settings->compiler == NVRTC) != (strncmp(jobs->target.name, "sm_", 3) == 0))
    return FAIL_ARGUMENT("the --compiler that was given cannot compile for %s", jobs->target.name);
  if (settings->cache_megabytes > INT_MAX)
    return FAIL_ARGUMENT("--cache-megabytes is %" PRId64 ", but can be at most %d", settings->cache_megabytes, INT_MAX);
  for (int i = 0; i < jobs->units.count; i++)
    if (jobs->units.values[i] < 1 || jobs->units.values[i] > INT_MAX)
      return FAIL_ARGUMENT("--units must lie between 1 and %d, not at %" PRId64, INT_MAX, jobs->units.values[i]);
  jobs->units.count += jobs->units.count == 0;
  jobs->target.hipcc = settings->compiler == HIPCC;
  jobs->target.cache_bytes = (size_t)settings->cache_megabytes << 20;
  jobs->target.megahertz = (int)minimum(settings->megahertz, INT_MAX);
  jobs->target.gigabytes_per_second = (int)minimum(settings->gigabytes_per_second, INT_MAX);
  return TREEFFT_SUCCESS;
}

static treefft_status read_problems(const struct precompile_settings *settings, struct problem_list *problems) {
  const struct client_arguments *const arguments = &settings->arguments;
  if (arguments->has_problem == (settings->tokens != nullptr))
    return FAIL_ARGUMENT("give one of --length, --token and --tokens");
  if (arguments->has_problem)
    return problem_list_append(problems, &arguments->problem);
  TRY(token_file_read(settings->tokens, problems));
  size_t kept = 0;
  for (size_t i = 0; i < problems->count; i++)
    if (arguments->precision < 0 || arguments->precision == (int)problems->problem[i].precision)
      problems->problem[kept++] = problems->problem[i];
  problems->count = kept;
  return kept ? TREEFFT_SUCCESS : FAIL_ARGUMENT("%s has no token of that precision", settings->tokens);
}

static treefft_status prepare_jobs(struct precompile_settings *settings) {
  struct job_list *const jobs = &settings->jobs;
  jobs->options = settings->arguments.options;
  TRY(check_target(settings));
  if (settings->output ? !*settings->output : !settings->report && !jobs->source_directory)
    return FAIL_ARGUMENT("give an --output file, or at least one of --report and --sources");
  TRY(read_problems(settings, &jobs->problems));
  TRY(check_file_arguments((struct file_argument[]){{"--tokens", settings->tokens, FILE_INPUT},
                                                    {"--wisdom", settings->wisdom, FILE_INPUT},
                                                    {"--output", settings->output, FILE_DATABASE_OUTPUT},
                                                    {0}}));
  if (settings->wisdom)
    TRY(wisdom_file_read(settings->wisdom, &settings->wisdom_json));
  if (jobs->source_directory && mkdir(jobs->source_directory, ACCESSPERMS) != 0 && errno != EEXIST)
    return FAIL_ARGUMENT("%s: %s", jobs->source_directory, strerror(errno));
  /* The system cache is disabled, so that the output contains every kernel itself. */
  TRY(wrap_library_error(treefft_cache_configure(&(treefft_cache_settings){
      .path = settings->output ? settings->output : ":memory:", .system_path = ":memory:", .limit_bytes = SIZE_MAX})));
  return settings->wisdom ? wisdom_import_json(settings->wisdom_json) : TREEFFT_SUCCESS;
}

int main(int argc, char **argv) {
  static struct precompile_settings settings = {.compiler = DEFAULT_COMPILER};
  struct job_list *const jobs = &settings.jobs;
  const struct flag flags[] = {
      {"target", 0, FLAG_TEXT, &jobs->target.name, "NAME", "the GPU: gfx90a, gfx942, sm_90, ..."},
      {"output", 0, FLAG_TEXT, &settings.output, "FILE", "the cache to make or add to"},
      {"tokens", 0, FLAG_TEXT, &settings.tokens, "FILE", "a token on each line; - is standard input"},
      {"wisdom", 0, FLAG_TEXT, &settings.wisdom, "FILE",
       "plan with this exported wisdom, and keep it beside the output"},
      {"compiler", 0, FLAG_CHOICE, &settings.compiler, "hiprtc|hipcc|nvrtc", "(hiprtc or nvrtc, by the target)"},
      {"units", 0, FLAG_LIST, &jobs->units, "N...", "plan for each of these counts of compute units (the target's)"},
      {"megahertz", 0, FLAG_POSITIVE, &settings.megahertz, "N", "the GPU's clock (the target's)"},
      {"bandwidth", 0, FLAG_POSITIVE, &settings.gigabytes_per_second, "N", "its memory's peak GB/s (the target's)"},
      {"cache-megabytes", 0, FLAG_POSITIVE, &settings.cache_megabytes, "N", "the GPU's cache in MiB (the target's)"},
      {"sources", 0, FLAG_TEXT, &jobs->source_directory, "DIRECTORY", "write each kernel's HIP source here"},
      {"report", 0, FLAG_ON, &settings.report, nullptr, "print each kernel's registers, local memory and spills"},
      {0}};
  parse_client_arguments(&settings.arguments, argc, argv, usage, flags);
  if (prepare_jobs(&settings))
    exit_with_usage_error();

  const double start = get_wall_seconds();
  struct progress progress = {.settings = &settings};
  const treefft_status status = workers_run(jobs, (int)settings.arguments.threads, on_message, &progress);
  const size_t done = progress.finished_jobs - progress.failures;
  fprintf(stderr, "%zu of %zu problems done for %s: %zu kernels, %zu compiles, %.1f s\n", done, get_job_count(jobs),
          jobs->target.name, progress.kernels, progress.compiled, get_wall_seconds() - start);
  tdestroy(progress.names, free);
  free(jobs->problems.problem);
  free(settings.wisdom_json);
  return report_exit_status(status) || done < get_job_count(jobs) ? EXIT_FAILURE : EXIT_SUCCESS;
}
