/* Plans the real lengths of a reduced Gaussian grid. The first round also
 * loads the compiler and fills the cache; later rounds show whether anything grows. */
#include <inttypes.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/common/status.h"
#include "clients/plans/benchmarks.h"
#include "shared/support/parallel.h"

enum { ROUND_COUNT = 3 };

struct planning_round {
  const struct client_arguments *arguments;
  treefft_plan **plans;
  atomic_int failures;
};

static void plan_length(void *context, int64_t index, int) {
  struct planning_round *const round = context;
  const treefft_problem problem = get_grid_problem(index);
  if (treefft_device_set((int)round->arguments->device) ||
      treefft_plan_create(&round->plans[index], &problem, &round->arguments->options)) {
    fprintf(stderr, "length %zu: %s\n", problem.shape[0], treefft_last_error());
    round->failures++;
  }
}

static treefft_status print_memory(const char *label) {
  treefft_device_info device = {0};
  TRY(wrap_library_error(treefft_device_get(&device)));
  const struct mallinfo2 heap = mallinfo2();
  printf("  %-10s host heap %8.2f MiB, device %10.2f MiB\n", label, (double)(heap.uordblks + heap.hblkhd) / (1 << 20),
         (double)(device.total_bytes - device.free_bytes) / (1 << 20));
  return TREEFFT_SUCCESS;
}

static treefft_status run_round(struct planning_round *round, int64_t length_count) {
  const double start = get_wall_seconds();
  parallel_for(length_count, (int)round->arguments->threads, plan_length, round);
  printf("%" PRId64 " real lengths on %" PRId64 " threads: %.3f s\n", length_count, round->arguments->threads,
         get_wall_seconds() - start);
  const treefft_status status = round->failures ? FAIL_CHECK("some plans failed") : print_memory("alive");
  for (int64_t i = 0; i < length_count; i++)
    treefft_plan_destroy(round->plans[i]);
  TRY(status);
  TRY(print_memory("destroyed"));
  treefft_trim();
  return print_memory("trimmed");
}

treefft_status measure_growth(const struct client_arguments *arguments, int64_t length_count) {
  struct planning_round round = {.arguments = arguments, .plans = calloc((size_t)length_count, sizeof(treefft_plan *))};
  if (!round.plans)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for --lengths %" PRId64, length_count);
  treefft_status status = print_memory("before");
  for (int i = 0; i < ROUND_COUNT && !status; i++)
    status = run_round(&round, length_count);
  free(round.plans);
  return status;
}
