/* The signal is a product of one chirp for each axis. For even n,
 *
 *   x[j] = exp(i pi (j + s)^2 / n)   has the transform   X[k] = sqrt(n) exp(i pi (1/4 + (2 k s - k^2) / n)).
 *
 * Both have the same magnitude everywhere, so any element that is wrong or misplaced adds to the error. They go to and
 * from the device in chunks. */
#include "clients/accuracy/huge_transform.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "clients/common/reference/reference.h"
#include "clients/common/status.h"
#include "shared/layout/layout.h"
#include "shared/support/parallel.h"

enum { CHUNK_ELEMENTS = 1 << 21 };

struct worker_state {
  struct buffer chunk;
  double squared_error;
  treefft_status status;
  char error_message[256];
};

struct huge_test {
  const struct client_arguments *arguments;
  const int64_t *lengths;
  treefft_plan *plan;
  struct buffer data, work, chirps[3];
  int64_t rows, chunk_rows;
  bool checking; /* false while the signal is written, and true while the spectrum is checked */
  struct worker_state workers[PARALLEL_MAX_THREADS];
};

static treefft_status compute_chirps(struct huge_test *test) {
  for (int axis = 0; axis < 3; axis++) {
    const int64_t n = test->lengths[axis];
    const int64_t s = axis + 1;
    TRY(buffer_reserve_host(&test->chirps[axis], (size_t)n * sizeof(double complex)));
    double complex *chirp = test->chirps[axis].data;
    for (int64_t j = 0; j < n; j++) {
      const int64_t phase_numerator = (test->checking ? 2 * j * s - j * j : (j + s) * (j + s)) % (2 * n);
      const double half_turns = (double)phase_numerator / (double)n;
      chirp[j] = test->checking ? sqrt((double)n) * cexp(I * M_PI * (0.25 + half_turns)) : cexp(I * M_PI * half_turns);
    }
  }
  return TREEFFT_SUCCESS;
}

/* Writes a row of the signal, or returns the squared error of a row of the spectrum. */
static double process_row(const struct huge_test *test, int64_t row, float *values) {
  const double complex *slow = test->chirps[0].data;
  const double complex *middle = test->chirps[1].data;
  const double complex *fast = test->chirps[2].data;
  const double complex outer = slow[row / test->lengths[1]] * middle[row % test->lengths[1]];
  const bool checking = test->checking;
  double squared_error = 0;
  for (int64_t k = 0; k < test->lengths[2]; k++, values += 2) {
    const double complex exact = outer * fast[k];
    if (checking) {
      const double real = values[0] - creal(exact);
      const double imaginary = values[1] - cimag(exact);
      squared_error += real * real + imaginary * imaginary;
    } else {
      values[0] = (float)creal(exact);
      values[1] = (float)cimag(exact);
    }
  }
  return squared_error;
}

static treefft_status process_rows(const struct huge_test *test, int64_t first, struct worker_state *state) {
  const int64_t rows = MIN(test->chunk_rows, test->rows - first);
  const int64_t row_scalars = 2 * test->lengths[2];
  const size_t bytes = (size_t)(rows * row_scalars) * sizeof(float);
  treefft_device_info device;
  TRY(select_requested_device(test->arguments, &device));
  TRY(buffer_reserve_host(&state->chunk, bytes));
  float *on_host = state->chunk.data;
  float *on_device = (float *)test->data.data + first * row_scalars;
  if (test->checking)
    TRY(wrap_library_error(treefft_copy(on_host, on_device, bytes)));
  for (int64_t row = 0; row < rows; row++)
    state->squared_error += process_row(test, first + row, on_host + row * row_scalars);
  return test->checking ? TREEFFT_SUCCESS : wrap_library_error(treefft_copy(on_device, on_host, bytes));
}

static void process_chunk(void *context, int64_t index, int worker) {
  struct huge_test *test = context;
  struct worker_state *state = &test->workers[worker];
  if (state->status)
    return;
  state->status = process_rows(test, index * test->chunk_rows, state);
  snprintf(state->error_message, sizeof state->error_message, "%s", error_get_message());
}

static treefft_status process_array(struct huge_test *test, bool checking, double *squared_error) {
  test->checking = checking;
  TRY(compute_chirps(test));
  parallel_for(howmany(test->rows, test->chunk_rows), (int)test->arguments->threads, process_chunk, test);
  for (const struct worker_state *state = test->workers; state < test->workers + PARALLEL_MAX_THREADS; state++) {
    if (state->status)
      return FAIL(state->status, "%s", state->error_message);
    *squared_error += state->squared_error;
  }
  return TREEFFT_SUCCESS;
}

/* With overcommit, a host allocation may succeed and still not fit, so the free memory is queried first. */
static treefft_status check_free_memory(const struct client_arguments *arguments, size_t bytes) {
  treefft_device_info device;
  TRY(select_requested_device(arguments, &device));
  if (bytes > device.free_bytes)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "the transform needs %zu MiB, and %zu are free", bytes >> 20,
                device.free_bytes >> 20);
  return TREEFFT_SUCCESS;
}

static treefft_status transform_and_check(struct huge_test *test, double *error) {
  const int64_t *lengths = test->lengths;
  treefft_problem problem = {
      .rank = 3, .shape = {(size_t)lengths[0], (size_t)lengths[1], (size_t)lengths[2]}, .in_place = true};
  TRY(layout_resolve(&problem));
  const size_t elements = (size_t)get_element_count(&problem);
  const size_t bytes = elements * sizeof(float complex);
  test->rows = lengths[0] * lengths[1];
  test->chunk_rows = MAX(CHUNK_ELEMENTS / lengths[2], 1);
  TRY(check_free_memory(test->arguments, bytes));
  TRY(wrap_library_error(treefft_plan_create(&test->plan, &problem, &test->arguments->options)));
  if (test->arguments->print_plan)
    printf("%s\n", treefft_plan_text(test->plan));
  const size_t work_bytes = treefft_plan_work_bytes(test->plan);
  TRY(check_free_memory(test->arguments, bytes + work_bytes));
  TRY(buffer_reserve_device(&test->data, bytes));
  TRY(buffer_reserve_device(&test->work, work_bytes));

  double squared_error = 0;
  TRY(process_array(test, false, &squared_error));
  const treefft_execution execution = {.work = test->work.data, .work_bytes = work_bytes};
  TRY(wrap_library_error(treefft_execute(test->plan, test->data.data, nullptr, &execution)));
  TRY(wrap_library_error(treefft_synchronize(nullptr)));
  TRY(process_array(test, true, &squared_error));
  *error = sqrt(squared_error) / (double)elements;
  return check_accuracy((struct accuracy){.error = *error}, get_error_tolerance(&problem));
}

treefft_status run_huge_test(const struct client_arguments *arguments, const int64_t lengths[3], double *error) {
  struct huge_test test = {.arguments = arguments, .lengths = lengths};
  const treefft_status status = transform_and_check(&test, error);
  treefft_plan_destroy(test.plan);
  buffer_free(&test.data);
  buffer_free(&test.work);
  for (int axis = 0; axis < 3; axis++)
    buffer_free(&test.chirps[axis]);
  for (int worker = 0; worker < PARALLEL_MAX_THREADS; worker++)
    buffer_free(&test.workers[worker].chunk);
  return status;
}
