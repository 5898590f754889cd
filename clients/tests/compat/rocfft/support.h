/* Helpers for the drop-in's cmocka tests. The tests run on the CPU back end, where host memory is device memory. */
#pragma once

#include "clients/tests/assertions.h"
#include "rocfft/rocfft.h"

#define assert_success(call) assert_int_equal(call, rocfft_status_success)
/* The status is rocFFT's here, given without its prefix. */
#undef assert_refused
#define assert_refused(call, status, cause)                                                                            \
  assert_fails(call, rocfft_status_##status, treefft_rocfft_last_error(), cause)

#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define BUFFERS(...) ((void *[]){__VA_ARGS__})

/* The arguments of rocfft_plan_create() and of the description's setters. Zero lengths and strides end their lists. */
struct test_plan_arguments {
  bool in_place, bricks_omit_batch;
  rocfft_transform_type type;
  rocfft_precision precision;
  size_t lengths[4], batch; /* zero means 1 */
  double scale;             /* zero means 1 */
  struct test_layout_arguments {
    const rocfft_array_type *type; /* null means unset */
    size_t strides[4], distance, offsets[2];
    const struct test_brick_arguments *bricks; /* null means no field */
  } input, output;
};

#define ARRAY_TYPE(name) (&(const rocfft_array_type){rocfft_array_type_##name})

/* The arguments of rocfft_brick_create(). A list ends with a brick whose first stride is zero. */
struct test_brick_arguments {
  size_t lower[4], upper[4], strides[4];
  int device;
};

rocfft_status try_create_plan(rocfft_plan *plan, const struct test_plan_arguments *arguments);
rocfft_plan create_plan(const struct test_plan_arguments *arguments);
/* Plans, executes and destroys. */
void run_transform(const struct test_plan_arguments *arguments, void *input[], void *output[],
                   rocfft_execution_info info);

/* A whole file, from malloc(). */
char *read_text_file(const char *path);

/* Sends standard output and standard error to a file until end_output_capture(), which returns the text, from malloc().
 */
void begin_output_capture(void);
char *end_output_capture(void);
