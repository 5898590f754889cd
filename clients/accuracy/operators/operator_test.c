/* An operator runs twice, with and without a work buffer. The results must have the same bits, and nothing but the
 * elements of the outputs and the sums may change. */
#include "clients/accuracy/operators/operator_test.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/accuracy/operators/operator_reference.h"
#include "clients/common/random.h"
#include "clients/common/status.h"
#include "shared/support/parallel.h"

/* The memory of one array, or of an input and an output that are in place. */
struct array_memory {
  struct buffer device, initial, result[2];
  int64_t origin_bytes; /* the offset of the pointer */
  size_t bytes;
};

struct operator_case {
  const struct client_arguments *arguments;
  struct random_operator drawn;
  size_t scalar_bytes;
  treefft_plan *plan;
  struct buffer work;
  struct array_memory memory[TREEFFT_MAX_ARRAYS];
  int owner[TREEFFT_MAX_ARRAYS]; /* by array: the index of its memory */
  struct reference_array reference[TREEFFT_MAX_ARRAYS];
};

static int64_t get_element_bytes(const struct operator_case *test, int array) {
  return (int64_t)test->scalar_bytes * (test->drawn.description.arrays[array].real ? 1 : 2);
}

static bool is_written(const treefft_array *array) {
  return array->role == TREEFFT_OUTPUT || array->role == TREEFFT_SUM;
}

/* The byte offset in an array's memory of entry `entry` of its reference. */
static int64_t get_entry_offset(const struct operator_case *test, int array, int64_t entry) {
  return test->memory[test->owner[array]].origin_bytes +
         (test->drawn.array[array].begin + entry) * get_element_bytes(test, array);
}

static long double complex read_entry(const struct operator_case *test, int array, const struct buffer *buffer,
                                      int64_t entry) {
  const void *const element = (const char *)buffer->data + get_entry_offset(test, array, entry);
  long double parts[2] = {};
  for (int part = 0; part < (test->drawn.description.arrays[array].real ? 1 : 2); part++)
    parts[part] =
        test->scalar_bytes == sizeof(double) ? ((const double *)element)[part] : ((const float *)element)[part];
  return parts[0] + parts[1] * I;
}

static void assign_memory(struct operator_case *test) {
  const treefft_operator *const description = &test->drawn.description;
  int64_t end_bytes[TREEFFT_MAX_ARRAYS] = {};
  for (int a = 0; a < test->drawn.array_count; a++) {
    int owner = description->in_place ? 0 : a;
    while (strcmp(description->arrays[owner].name, description->arrays[a].name) != 0)
      owner++;
    test->owner[a] = owner;
    struct array_memory *const memory = &test->memory[owner];
    const int64_t unit = get_element_bytes(test, a), begin = -test->drawn.array[a].begin * unit;
    if (begin > memory->origin_bytes)
      memory->origin_bytes = (begin + 15) / 16 * 16;
    if (test->drawn.array[a].end * unit > end_bytes[owner])
      end_bytes[owner] = test->drawn.array[a].end * unit;
    memory->bytes = (size_t)(memory->origin_bytes + end_bytes[owner]);
  }
}

static treefft_status initialise_array(struct operator_case *test, int array, uint64_t seed) {
  struct array_memory *const memory = &test->memory[array];
  if (test->owner[array] == array) {
    TRY(buffer_reserve_device(&memory->device, memory->bytes));
    TRY(buffer_reserve_host(&memory->initial, memory->bytes));
    for (size_t s = 0; s < memory->bytes / test->scalar_bytes; s++)
      if (test->scalar_bytes == sizeof(double))
        ((double *)memory->initial.data)[s] = random_unit(seed, s) - 0.5;
      else
        ((float *)memory->initial.data)[s] = (float)(random_unit(seed, s) - 0.5);
  }
  struct reference_array *const reference = &test->reference[array];
  const int64_t count = test->drawn.array[array].end - test->drawn.array[array].begin;
  reference->values = calloc((size_t)count, sizeof *reference->values);
  reference->term_counts = calloc((size_t)count, sizeof *reference->term_counts);
  if (!reference->values || !reference->term_counts)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (an operator's reference)");
  for (int64_t e = 0; !is_written(&test->drawn.description.arrays[array]) && e < count; e++)
    reference->values[e] = read_entry(test, array, &memory->initial, e);
  return TREEFFT_SUCCESS;
}

static treefft_status execute_operator(struct operator_case *test, int repetition) {
  void *pointers[TREEFFT_MAX_ARRAYS];
  for (int a = 0; a < test->drawn.array_count; a++) {
    const struct array_memory *const memory = &test->memory[test->owner[a]];
    pointers[a] = (char *)memory->device.data + memory->origin_bytes;
    TRY(wrap_library_error(treefft_copy(memory->device.data, memory->initial.data, memory->bytes)));
  }
  if (repetition)
    TRY(buffer_reserve_device(&test->work, treefft_plan_work_bytes(test->plan)));
  const treefft_execution execution = {.work = test->work.data, .work_bytes = treefft_plan_work_bytes(test->plan)};
  TRY(wrap_library_error(treefft_operator_execute(test->plan, pointers, (double[]){SCALAR_VALUE}, &execution)));
  for (struct array_memory *memory = test->memory; memory < test->memory + test->drawn.array_count; memory++) {
    TRY(buffer_reserve_host(&memory->result[repetition], memory->bytes));
    if (memory->bytes)
      TRY(wrap_library_error(treefft_copy(memory->result[repetition].data, memory->device.data, memory->bytes)));
  }
  return TREEFFT_SUCCESS;
}

/* It copies the elements that it has checked over their initial values. */
static treefft_status check_results(const struct operator_case *test, int array) {
  const struct array_memory *const memory = &test->memory[test->owner[array]];
  const struct reference_array *const reference = &test->reference[array];
  const size_t element_bytes = (size_t)get_element_bytes(test, array);
  long double squared_error = 0, squared_norm = 0;
  for (int64_t e = 0; e < test->drawn.array[array].end - test->drawn.array[array].begin; e++) {
    if (!reference->term_counts[e])
      continue;
    const int64_t offset = get_entry_offset(test, array, e);
    const long double complex error = read_entry(test, array, &memory->result[0], e) - reference->values[e];
    squared_error += creall(error * conjl(error));
    squared_norm += creall(reference->values[e] * conjl(reference->values[e]));
    if (memcmp((char *)memory->result[0].data + offset, (char *)memory->result[1].data + offset, element_bytes) != 0)
      return FAIL_CHECK("two executions differ in element %" PRId64 " of arrays[%d]", e, array);
    memcpy((char *)memory->initial.data + offset, (char *)memory->result[0].data + offset, element_bytes);
  }
  if (!(sqrtl(squared_error) <= reference->tolerance))
    return FAIL_CHECK("arrays[%d] has the norm %.3Lg and the error %.3Lg; the tolerance is %.3g", array,
                      sqrtl(squared_norm), sqrtl(squared_error), reference->tolerance);
  return TREEFFT_SUCCESS;
}

static treefft_status run_case(struct operator_case *test, const struct case_selection *selection, int64_t index) {
  treefft_device_info device;
  TRY(select_requested_device(test->arguments, &device));
  struct rng rng = make_case_rng(selection, STREAM_OPERATORS, index);
  const int precision = test->arguments->precision < 0 ? (int)rng_draw_below(&rng, 2) : test->arguments->precision;
  test->scalar_bytes = precision == TREEFFT_DOUBLE ? sizeof(double) : sizeof(float);
  TRY(draw_operator(&rng, draw_elements(&rng, selection), (treefft_precision)precision, &test->drawn));
  TRY(wrap_library_error(
      treefft_operator_plan_create(&test->plan, &test->drawn.description, &test->arguments->options)));
  assign_memory(test);
  for (int a = 0; a < test->drawn.array_count; a++)
    TRY(initialise_array(test, a, random_bits(rng.seed, (uint64_t)a)));
  TRY(evaluate_operator(&test->drawn, precision == TREEFFT_DOUBLE ? DBL_EPSILON : FLT_EPSILON, test->reference));
  for (int repetition = 0; repetition < 2; repetition++)
    TRY(execute_operator(test, repetition));
  bool is_shared[TREEFFT_MAX_ARRAYS] = {};
  for (int a = 0; a < test->drawn.array_count; a++) {
    is_shared[test->owner[a]] |= test->owner[a] != a;
    if (is_written(&test->drawn.description.arrays[a]))
      TRY(check_results(test, a));
  }
  for (int a = 0; a < test->drawn.array_count; a++) {
    const struct array_memory *const memory = &test->memory[a];
    if (memory->bytes && !is_shared[a] && memcmp(memory->initial.data, memory->result[0].data, memory->bytes) != 0)
      return FAIL_CHECK("memory of arrays[%d] that is not a result has changed", a);
  }
  return TREEFFT_SUCCESS;
}

static void print_operator(const treefft_operator *description) {
  printf("precision %d, batch %zu, in place %d, shape (type)", description->precision, description->batch,
         description->in_place);
  for (int axis = 0; axis < description->rank; axis++)
    printf(" %zu (%d)", description->shape[axis], description->types[axis]);
  for (const treefft_array *array = description->arrays; array->name; array++) {
    printf("\n  %s: role %d, real %d, components %d, range %d, absent 0x%x, indices %zu, fold %d, batch stride %" PRId64
           ", shape (stride)",
           array->name, array->role, array->real, array->components, array->range, array->absent_axes,
           array->index_count, array->fold_count, array->batch_stride);
    for (int axis = 0; axis < description->rank; axis++)
      printf(" %zu (%" PRId64 ")", array->shape[axis], array->strides[axis]);
  }
  putchar('\n');
  for (const treefft_stage *stage = description->stages; stage->kind || stage->code; stage++)
    if (stage->code)
      printf("%s", stage->code);
    else
      printf("%s 0x%x\n", stage->kind == TREEFFT_FORWARD ? "forward" : "inverse", stage->axes);
}

static void free_case(struct operator_case *test) {
  for (int a = 0; a < TREEFFT_MAX_ARRAYS; a++) {
    struct array_memory *const memory = &test->memory[a];
    buffer_free(&memory->device);
    buffer_free(&memory->initial);
    buffer_free(&memory->result[0]);
    buffer_free(&memory->result[1]);
    free(test->reference[a].values);
    free(test->reference[a].term_counts);
  }
  buffer_free(&test->work);
  treefft_plan_destroy(test->plan);
  random_operator_free(&test->drawn);
}

struct operator_group {
  struct test_run *run;
  int64_t first;
};

/* The lock of standard output also guards the statistics. */
static void run_and_report(void *context, int64_t offset, int) {
  const struct operator_group *const group = context;
  struct test_run *const run = group->run;
  struct operator_case test = {.arguments = run->session.arguments};
  const treefft_status status = run_case(&test, &run->selection, group->first + offset);
  flockfile(stdout);
  *(status ? &run->statistics.failed : &run->statistics.passed) += 1;
  if (status) {
    printf("FAILED: %s\n  replay: ", error_get_message());
    print_replay_command(run, test.arguments->options.scheme);
    if (test.arguments->precision >= 0)
      printf(" --precision %s", test.arguments->precision == TREEFFT_DOUBLE ? "double" : "single");
    if (run->selection.min_elements)
      printf(" --min-elements %" PRId64, run->selection.min_elements);
    printf(" --max-elements %" PRId64 " --operators 1 --first-operator %" PRId64 "\n", run->selection.max_elements,
           group->first + offset);
  }
  if (test.arguments->print_plan) {
    print_operator(&test.drawn.description);
    printf("%s\n", treefft_plan_text(test.plan));
  }
  funlockfile(stdout);
  free_case(&test);
}

void run_operator_tests(struct test_run *run, int64_t first, int64_t count) {
  const double start = get_wall_seconds();
  parallel_for(count, (int)run->session.arguments->threads, run_and_report, &(struct operator_group){run, first});
  printf("operators: %" PRId64 " after %.0f s\n", count, get_wall_seconds() - start);
}
