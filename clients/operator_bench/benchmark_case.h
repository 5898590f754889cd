/* One application at one size: treefft's plan, the baseline's sequence of kernels, and their arrays. The functions
 * that build it keep the first failure in `status`, and then do nothing. */
#pragma once

#include "clients/bench/baseline/pipeline.h"
#include "treefft/operator.h"

enum { MAX_CASE_BUFFERS = 16, MAX_CASE_STAGES = 5, MAX_CASE_RESULTS = 2 };

/* Each application says what the values mean. */
struct case_size {
  treefft_precision precision;
  int64_t value[3];
};

#define SINGLE(...)                                                                                                    \
  {                                                                                                                    \
    TREEFFT_SINGLE, { __VA_ARGS__ }                                                                                    \
  }
#define DOUBLE(...)                                                                                                    \
  {                                                                                                                    \
    TREEFFT_DOUBLE, { __VA_ARGS__ }                                                                                    \
  }

/* A transform if the pipeline has stages, and otherwise a step. */
struct case_stage {
  struct baseline_pipeline pipeline;
  struct operator_step step;
};

/* Two arrays of reals that must agree. */
struct case_result {
  void *actual, *expected;
  int64_t count;
};

struct benchmark_case {
  const struct application *application;
  struct case_size size;
  const treefft_options *options;
  treefft_plan *plan;
  treefft_status status;

  /* From here on it is zero between two preparations. */
  const struct vendor_plugin *plugin;
  void *arrays[TREEFFT_MAX_ARRAYS]; /* an operator's; or the input, the output and the filter of a plain problem */
  double scalars[TREEFFT_MAX_SCALARS];
  int buffer_count, stage_count, result_count;
  void *buffers[MAX_CASE_BUFFERS];
  struct case_stage stages[MAX_CASE_STAGES];
  struct case_result results[MAX_CASE_RESULTS];
  size_t temporary_bytes; /* of the baseline, without its library's work area */
};

struct application {
  const char *name, *size_legend;
  bool is_plain;     /* its plan is not an operator's */
  int variant_count; /* of the baseline, whose fastest counts */
  treefft_status (*plan)(struct benchmark_case *benchmark);
  void (*prepare)(struct benchmark_case *benchmark, int variant);
  struct case_size sizes[12]; /* up to the first that is zero */
};

extern const struct application plane_wave_application, turbulence_application, ewald_application, walls_application,
    fir_application, istft_application, welch_application;

/* Counts are of reals. The buffers last until case_release(). */
void *case_allocate(struct benchmark_case *benchmark, int64_t count);
void *case_allocate_temporary(struct benchmark_case *benchmark, int64_t count);
void *case_allocate_random(struct benchmark_case *benchmark, int64_t count);
/* Random half spectra of `batch` real arrays of a shape. */
void *case_allocate_spectra(struct benchmark_case *benchmark, int64_t batch, int rank, const int64_t *shape);
/* A table whose entry j is function(j, length), or that holds these bytes. */
void *case_upload_table(struct benchmark_case *benchmark, int64_t length, double (*function)(double j, double length));
void *case_upload_bytes(struct benchmark_case *benchmark, const void *values, size_t bytes);
/* Allocates treefft's result as array `index`, and returns the baseline's. */
void *case_add_result(struct benchmark_case *benchmark, int index, int64_t count);
/* These append to the baseline. The precision is the case's. */
void case_add_transform(struct benchmark_case *benchmark, treefft_problem problem, void *input, void *output);
void case_add_step(struct benchmark_case *benchmark, struct operator_step step);
/* Runs the stages so far once, and removes them. */
void case_precompute(struct benchmark_case *benchmark);

size_t case_get_baseline_work_bytes(const struct benchmark_case *benchmark);
treefft_status case_run_baseline(const struct benchmark_case *benchmark, void *work);
/* The greatest relative L2 distance of a result from the baseline's. */
treefft_status case_compare_results(const struct benchmark_case *benchmark, double *distance);
void case_release(struct benchmark_case *benchmark);

static inline int64_t case_get_scalar_bytes(const struct benchmark_case *benchmark) {
  return benchmark->size.precision == TREEFFT_DOUBLE ? 8 : 4;
}

/* The number of vectors that hold `count` reals. */
static inline uint32_t case_count_vectors(const struct benchmark_case *benchmark, int64_t count) {
  return (uint32_t)((count * case_get_scalar_bytes(benchmark) + STEP_VECTOR_BYTES - 1) / STEP_VECTOR_BYTES);
}
