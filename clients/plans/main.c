/* treefft-bench-plans: measures the time and the memory that planning takes. */
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "clients/plans/benchmarks.h"

static const char usage[] = "Usage: treefft-bench-plans [--suite FILE] [--lengths N] [--first N] [--reset] [FLAG...]\n"
                            "Times planning. Run it twice with a new TREEFFT_CACHE_PATH: cold, and then warm.";

static treefft_status time_suite(const struct client_arguments *arguments, const char *path, size_t row_stride) {
  struct suite suite;
  TRY(suite_read(path, &suite));
  size_t kept = 0;
  for (size_t row = 0; row < suite.count; row += row_stride)
    suite.entries[kept++] = suite.entries[row];
  suite.count = kept;
  const treefft_status status = measure_latency(arguments, &suite);
  free(suite.entries);
  return status;
}

/* Applications allocate device memory before they plan, so context creation is kept out of the timings. */
static treefft_status start_device(const struct client_arguments *arguments, void **memory) {
  treefft_device_info device;
  TRY(select_requested_device(arguments, &device));
  printf("treefft %s on %s (%s)\n", treefft_version(), device.name, device.backend);
  return wrap_library_error(treefft_allocate(memory, 1));
}

int main(int argc, char **argv) {
  const char *suite = nullptr;
  int64_t row_stride = 1;
  int64_t length_count = 0;
  int64_t first_count = 0;
  bool reset = false;
  const struct flag flags[] = {
      {"suite", 0, FLAG_TEXT, &suite, "FILE", "time a first and a repeated plan for each row"},
      {"every", 0, FLAG_POSITIVE, &row_stride, "N", "only every N-th row (1)"},
      {"lengths", 0, FLAG_POSITIVE, &length_count, "N", "plan N real lengths in parallel, and show the memory in use"},
      {"first", 0, FLAG_POSITIVE, &first_count, "N",
       "plan N real lengths with adaptive compilation, and run each once"},
      {"reset", 0, FLAG_ON, &reset, nullptr, "check plans across resets of this process's context on the GPU"},
      {0}};
  struct client_arguments arguments;
  parse_client_arguments(&arguments, argc, argv, usage, flags);
  if (arguments.has_problem || !(suite || length_count || first_count || reset)) {
    error_record("give --suite, --lengths, --first or --reset, and no single problem");
    exit_with_usage_error();
  }
  void *memory = nullptr;
  treefft_status status = start_device(&arguments, &memory);
  if (!status && suite)
    status = time_suite(&arguments, suite, (size_t)row_stride);
  if (!status && length_count)
    status = measure_growth(&arguments, length_count);
  if (!status && first_count)
    status = measure_first_results(&arguments, first_count);
  treefft_free(memory);
  if (!status && reset)
    status = check_reset(&arguments);
  return report_exit_status(status);
}
