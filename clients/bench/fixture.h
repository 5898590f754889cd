/* The device buffers on which treefft, a baseline library and a plain copy run each problem, and their timing. */
#pragma once

#include "clients/bench/baseline/pipeline.h"
#include "clients/common/cli/client_arguments.h"
#include "clients/common/reference/reference.h"

enum implementation { IMPLEMENTATION_TREEFFT, IMPLEMENTATION_BASELINE, IMPLEMENTATION_COPY, IMPLEMENTATION_COUNT };

struct benchmark_fixture {
  const struct client_arguments *arguments;
  treefft_device_info device;
  const struct vendor_plugin *plugin;
  const struct baseline_library *baseline; /* null for none */
  treefft_timer *timer;
  /* `source` preserves the input, which a run may overwrite. treefft and the baseline have an output each. */
  struct buffer source, input, outputs[2], work;
  bool omits_work_buffer; /* executions allocate their own work memory */
  struct buffer filter, window, callback_factors;
  struct buffer staging[3];
  struct reference reference;

  /* The problem that is currently loaded. */
  const treefft_problem *problem;
  struct problem_layouts layouts;
  const treefft_plan *plan;
  const treefft_plan *callback_free_plan; /* replaces the baseline if the problem has callbacks; otherwise null */
  struct baseline_pipeline pipeline;
};

/* `baseline_name` may be null. Call fixture_close() even if this fails. */
treefft_status fixture_open(struct benchmark_fixture *fixture, const struct client_arguments *arguments,
                            const char *baseline_name);
void fixture_close(struct benchmark_fixture *fixture);

/* Replaces the text of the problem's source callbacks, if any, by the benchmark's. */
void set_benchmark_sources(treefft_problem *problem);
/* Grows the buffers, so that loading this problem later allocates only the baseline's own memory. */
treefft_status fixture_reserve(struct benchmark_fixture *fixture, const treefft_problem *problem,
                               const treefft_plan *plan);
/* Plans the baseline, generates the input and poisons the outputs. */
treefft_status fixture_load(struct benchmark_fixture *fixture, const treefft_problem *problem, const treefft_plan *plan,
                            const treefft_plan *callback_free_plan);
/* Whether the loaded problem has a baseline to compare with. */
bool fixture_has_baseline(const struct benchmark_fixture *fixture);
/* Restores the input, times `calls` consecutive runs, and returns the mean time of one. */
treefft_status fixture_time(struct benchmark_fixture *fixture, enum implementation implementation, int64_t calls,
                            double *seconds);

/* The functions below are in verify.c. These two check the outputs that one run of each implementation left. */

/* Compares treefft's output with the reference: the whole batch, or samples from its start, middle and end. */
treefft_status verify_against_reference(struct benchmark_fixture *fixture, bool whole_batch, double *error);
/* Compares the two outputs on the device. If they differ, the baseline's is checked against the reference. */
treefft_status verify_against_baseline(struct benchmark_fixture *fixture);

/* These two take a resolved Fourier transform with no steps, no offsets and no scale. */

/* Returns the inverse problem, with this scale. */
treefft_problem get_inverse_problem(const treefft_problem *problem, double scale);
/* Runs an implementation and then its own inverse, and returns a sample's relative L2 distance from the input.
 * treefft's plan `inverse` must include the normalisation, and fails above the tolerance. The baseline's error is only
 * measured, and is NaN if it has no inverse. */
treefft_status verify_round_trip(struct benchmark_fixture *fixture, enum implementation implementation,
                                 const treefft_plan *inverse, double *error);
