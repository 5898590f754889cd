/* treefft-bench-mpi: times one problem over all ranks, on the decomposition that the library proposes. */
#include "clients/distributed/benchmark.h"

static const char usage[] =
    "Usage: mpirun -n N treefft-bench-mpi (--length N... | --token TOKEN) [FLAG...]\n"
    "Times one transform over all ranks. Rank r starts at device --device + r * --bricks, modulo the device count.\n"
    "The exit status is 1 if a plan fails or a result is wrong, and 2 for a bad command line.";

int main(int argc, char **argv) {
  static struct distributed_benchmark bench = {
      .trial_count = 1, .call_count = 1, .brick_count = 1, .ignore_runtime_failures = true};
  int effort = TREEFFT_ESTIMATE;
  const struct flag flags[] = {
      {"ntrial", 'N', FLAG_POSITIVE, &bench.trial_count, "N", "timings (1)"},
      {"calls", 0, FLAG_POSITIVE, &bench.call_count, "N", "calls back to back in a timing (1)"},
      {"verify", 0, FLAG_ON, &bench.verify, NULL, "check the result against FFTW; each rank holds the whole array"},
      {"ignore_runtime_failures", 0, FLAG_ON, &bench.ignore_runtime_failures, NULL,
       "without a device or memory, skip and exit 0 (on)"},
      {"no-ignore_runtime_failures", 0, FLAG_OFF, &bench.ignore_runtime_failures, NULL,
       "without a device or memory, exit 1"},
      {"effort", 0, FLAG_CHOICE, &effort, "estimate|measure|exhaustive", "tune the local plans first (estimate)"},
      {"no-wisdom", 0, FLAG_ON, &bench.request.options.no_wisdom, NULL, "time the cost model's plans"},
      {"transposed", 0, FLAG_ON, &bench.transposed, NULL, "leave the spectrum cut along other axes"},
      {"bricks", 0, FLAG_POSITIVE, &bench.brick_count, "N", "bricks per rank, on consecutive devices (1)"},
      {"chunk-bytes", 0, FLAG_POSITIVE, &bench.chunk_bytes, "N", "the minimum chunk size of an exchange (4 MiB)"},
      {"staged", 0, FLAG_ON, &bench.staged, NULL, "send through pinned memory even with a GPU-aware MPI"},
      {"against-plain", 0, FLAG_ON, &bench.plain, NULL, "on one rank, also time a single-device plan"},
      {0}};
  parse_client_arguments(&bench.request, argc, argv, usage, flags);
  bench.request.options.effort = (treefft_effort)effort;
  return distributed_benchmark_run(&bench);
}
