/* Runs every row of layouts.tsv through the rocFFT interface and compares it with FFTW. No byte but the output's
 * elements may change: not the input, the gaps, or the margins around the buffers.
 *
 * It needs no test framework and runs on any back end: test_rocfft_layouts [FILE] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/flags.h"
#include "clients/common/reference/reference.h"
#include "clients/common/status.h"
#include "rocfft/rocfft.h"
#include "shared/layout/layout.h"
#include "shared/support/parallel.h"

enum layout_column {
  KIND,
  PRECISION,
  PLACEMENT,
  LENGTHS,
  BATCH,
  INPUT_STRIDES,
  INPUT_DISTANCE,
  OUTPUT_STRIDES,
  OUTPUT_DISTANCE,
  COLUMN_COUNT
};
enum { MARGIN_BYTES = 1024 };

/* The numeric columns, fastest axis first, with a count of zero for "-"; and the problem that the row describes. */
struct layout_row {
  size_t counts[COLUMN_COUNT], values[COLUMN_COUNT][TREEFFT_MAX_RANK];
  treefft_problem problem;
};

/* By enum array_role. In place, the output's hold the input too. */
struct test_buffers {
  struct buffer before[2], device[2], after[2];
  struct reference reference;
};

static treefft_status parse_row(char *line, struct layout_row *row) {
  const char *cells[COLUMN_COUNT];
  for (int column = 0; column < COLUMN_COUNT; column++) {
    cells[column] = strsep(&line, "\t");
    struct integer_list list = {0};
    if (!cells[column] ||
        (column >= LENGTHS && strcmp(cells[column], "-") != 0 && !integer_list_parse(cells[column], ",", &list)))
      return FAIL_ARGUMENT("column %d cannot be read", column + 1);
    row->counts[column] = (size_t)list.count;
    for (int index = 0; index < list.count; index++)
      row->values[column][index] = (size_t)list.values[index];
  }
  treefft_problem *problem = &row->problem;
  *problem = (treefft_problem){.kind = find_in_delimited_list(cells[KIND], "c2c|c2c_inverse|r2c|c2r", '|'),
                               .precision = find_in_delimited_list(cells[PRECISION], "single|double|half", '|'),
                               .in_place = strcmp(cells[PLACEMENT], "ip") == 0,
                               .rank = (int)row->counts[LENGTHS],
                               .batch = row->values[BATCH][0],
                               .input = {.batch_stride = (int64_t)row->values[INPUT_DISTANCE][0]},
                               .output = {.batch_stride = (int64_t)row->values[OUTPUT_DISTANCE][0]}};
  for (int axis = 0; axis < problem->rank; axis++) {
    const int dimension = problem->rank - 1 - axis;
    problem->shape[axis] = row->values[LENGTHS][dimension];
    problem->input.strides[axis] = (int64_t)row->values[INPUT_STRIDES][dimension];
    problem->output.strides[axis] = (int64_t)row->values[OUTPUT_STRIDES][dimension];
  }
  return layout_resolve(problem);
}

static treefft_status convert_rocfft_status(rocfft_status status) {
  return status ? FAIL_CHECK("status %d: %s", (int)status, treefft_rocfft_last_error()) : TREEFFT_SUCCESS;
}

static treefft_status plan_row(const struct layout_row *row, rocfft_plan_description description, rocfft_plan *plan) {
  const treefft_problem *problem = &row->problem;
  TRY(convert_rocfft_status(rocfft_plan_description_set_data_layout(
      description, rocfft_array_type_unset, rocfft_array_type_unset, nullptr, nullptr, row->counts[INPUT_STRIDES],
      row->values[INPUT_STRIDES], row->values[INPUT_DISTANCE][0], row->counts[OUTPUT_STRIDES],
      row->values[OUTPUT_STRIDES], row->values[OUTPUT_DISTANCE][0])));
  return convert_rocfft_status(
      rocfft_plan_create(plan, problem->in_place ? rocfft_placement_inplace : rocfft_placement_notinplace,
                         (rocfft_transform_type)problem->kind, (rocfft_precision)problem->precision,
                         row->counts[LENGTHS], row->values[LENGTHS], problem->batch, description));
}

static treefft_status run_transform(const struct layout_row *row, void *input, void *output) {
  rocfft_plan_description description = nullptr;
  rocfft_plan plan = nullptr;
  TRY(convert_rocfft_status(rocfft_plan_description_create(&description)));
  treefft_status status = plan_row(row, description, &plan);
  if (!status)
    status = convert_rocfft_status(rocfft_execute(plan, &input, &output, nullptr));
  if (!status)
    status = wrap_library_error(treefft_synchronize(nullptr));
  rocfft_plan_destroy(plan);
  rocfft_plan_description_destroy(description);
  return status;
}

/* Gaps are random too, and a spectrum is not made Hermitian. */
static treefft_status fill_buffers(struct test_buffers *memory, int side, const struct array_layout *array) {
  TRY(buffer_reserve_host(&memory->before[side], array->bytes));
  TRY(buffer_reserve_host(&memory->after[side], array->bytes));
  TRY(buffer_reserve_device(&memory->device[side], array->bytes));
  const struct host_array image = {*array, memory->before[side].data};
  for (size_t position = 0; position < array->bytes / array->scalar_bytes; position++)
    host_array_set(&image, (int64_t)position, random_unit((uint64_t)side, position) - 0.5);
  return wrap_library_error(treefft_copy(memory->device[side].data, image.data, array->bytes));
}

static void *get_data_pointer(const struct buffer *buffer, const struct array_layout *array) {
  return (char *)buffer->data + (size_t)array->pointer * array->scalar_bytes;
}

static void restore_elements(const struct array_layout *array, void *after, const void *before) {
  FOR_EACH_ELEMENT(at, array) {
    const size_t byte = (size_t)at.position * array->scalar_bytes;
    memcpy((char *)after + byte, (const char *)before + byte, (size_t)array->parts * array->scalar_bytes);
  }
}

static treefft_status check_row(const struct layout_row *row, struct test_buffers *memory) {
  const treefft_problem *problem = &row->problem;
  const struct problem_layouts both = get_problem_layouts(problem, MARGIN_BYTES, false);
  const struct array_layout *arrays[] = {&both.input, &both.output};
  const int source = problem->in_place ? ARRAY_OUTPUT : ARRAY_INPUT;
  const int threads = get_core_count();
  for (int side = source; side <= ARRAY_OUTPUT; side++)
    TRY(fill_buffers(memory, side, arrays[side]));
  TRY(run_transform(row, get_data_pointer(&memory->device[source], &both.input),
                    get_data_pointer(&memory->device[ARRAY_OUTPUT], &both.output)));
  for (int side = source; side <= ARRAY_OUTPUT; side++)
    TRY(wrap_library_error(treefft_copy(memory->after[side].data, memory->device[side].data, arrays[side]->bytes)));

  const struct host_array input = {both.input, memory->before[source].data};
  const struct host_array output = {both.output, memory->after[ARRAY_OUTPUT].data};
  TRY(reference_compute(&memory->reference, problem, &input, threads));
  TRY(check_accuracy(host_array_compare(&output, &memory->reference.result, threads), get_error_tolerance(problem)));

  restore_elements(&both.output, output.data, memory->before[ARRAY_OUTPUT].data);
  if (problem->in_place)
    restore_elements(&both.input, output.data, input.data);
  for (int side = source; side <= ARRAY_OUTPUT; side++)
    if (memcmp(memory->after[side].data, memory->before[side].data, arrays[side]->bytes) != 0)
      return FAIL_CHECK("%s changed", side == ARRAY_INPUT ? "the input" : "a gap or a margin of the output");
  return TREEFFT_SUCCESS;
}

static treefft_status check_line(char *line, struct test_buffers *memory) {
  struct layout_row row = {0};
  TRY(parse_row(line, &row));
  TRY(check_row(&row, memory));
  if (row.problem.kind != TREEFFT_C2C_FORWARD)
    return TREEFFT_SUCCESS;
  row.problem.kind = TREEFFT_C2C_INVERSE;
  return add_error_context("inverse", check_row(&row, memory));
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : LAYOUTS_PATH;
  FILE *file = fopen(path, "r");
  if (!file) {
    perror(path);
    return EXIT_USAGE;
  }
  static struct test_buffers memory; /* serves every row, until the process ends */
  int row_count = 0;
  int failure_count = 0;
  char line[256];
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\r\n")] = '\0';
    if (!line[0] || line[0] == '#')
      continue;
    printf("%s\t", line);
    fflush(stdout);
    const treefft_status status = check_line(line, &memory);
    printf("%s%s\n", status ? "FAILED: " : "ok", status ? error_get_message() : "");
    row_count++;
    failure_count += status != TREEFFT_SUCCESS;
  }
  fclose(file);
  printf("%d of %d rows passed\n", row_count - failure_count, row_count);
  return row_count && !failure_count ? EXIT_SUCCESS : EXIT_FAILURE;
}
