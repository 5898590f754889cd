/* Helpers for the drop-in's cmocka tests. */
#include "clients/tests/compat/rocfft/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static size_t get_list_length(const size_t list[4]) {
  size_t length = 0;
  while (length < 4 && list[length])
    length++;
  return length;
}

static rocfft_array_type get_array_type(const struct test_layout_arguments *side) {
  return side->type ? *side->type : rocfft_array_type_unset;
}

static rocfft_status add_field(rocfft_plan_description description, const struct test_plan_arguments *arguments,
                               bool is_input) {
  const struct test_brick_arguments *source = is_input ? arguments->input.bricks : arguments->output.bricks;
  rocfft_field field = nullptr;
  rocfft_status status = rocfft_field_create(&field);
  for (; status == rocfft_status_success && source->strides[0]; source++) {
    rocfft_brick brick = nullptr;
    status = rocfft_brick_create(&brick, source->lower, source->upper, source->strides,
                                 get_list_length(arguments->lengths) + !arguments->bricks_omit_batch, source->device);
    if (status == rocfft_status_success)
      status = rocfft_field_add_brick(field, brick);
    rocfft_brick_destroy(brick);
  }
  if (status == rocfft_status_success)
    status = is_input ? rocfft_plan_description_add_infield(description, field)
                      : rocfft_plan_description_add_outfield(description, field);
  rocfft_field_destroy(field);
  return status;
}

rocfft_status try_create_plan(rocfft_plan *plan, const struct test_plan_arguments *arguments) {
  const struct test_layout_arguments *input = &arguments->input;
  const struct test_layout_arguments *output = &arguments->output;
  rocfft_plan_description description = nullptr;
  rocfft_status status = rocfft_plan_description_create(&description);
  if (status == rocfft_status_success && arguments->scale != 0)
    status = rocfft_plan_description_set_scale_factor(description, arguments->scale);
  if (status == rocfft_status_success)
    status = rocfft_plan_description_set_data_layout(description, get_array_type(input), get_array_type(output),
                                                     input->offsets, output->offsets, get_list_length(input->strides),
                                                     input->strides, input->distance, get_list_length(output->strides),
                                                     output->strides, output->distance);
  if (status == rocfft_status_success && input->bricks)
    status = add_field(description, arguments, true);
  if (status == rocfft_status_success && output->bricks)
    status = add_field(description, arguments, false);
  if (status == rocfft_status_success)
    status = rocfft_plan_create(plan, arguments->in_place ? rocfft_placement_inplace : rocfft_placement_notinplace,
                                arguments->type, arguments->precision, get_list_length(arguments->lengths),
                                arguments->lengths, arguments->batch ? arguments->batch : 1, description);
  rocfft_plan_description_destroy(description);
  return status;
}

rocfft_plan create_plan(const struct test_plan_arguments *arguments) {
  rocfft_plan plan = nullptr;
  if (try_create_plan(&plan, arguments) != rocfft_status_success)
    fail_msg("%s", treefft_rocfft_last_error());
  return plan;
}

void run_transform(const struct test_plan_arguments *arguments, void *input[], void *output[],
                   rocfft_execution_info info) {
  rocfft_plan plan = create_plan(arguments);
  if (rocfft_execute(plan, input, output, info) != rocfft_status_success)
    fail_msg("%s", treefft_rocfft_last_error());
  assert_success(rocfft_plan_destroy(plan));
}

static char *read_and_close(FILE *file) {
  struct stat status = {0};
  assert_true(file && fstat(fileno(file), &status) == 0);
  char *text = calloc((size_t)status.st_size + 1, 1);
  assert_true(file && text && pread(fileno(file), text, (size_t)status.st_size, 0) == status.st_size);
  assert_true(file && fclose(file) == 0);
  return text;
}

char *read_text_file(const char *path) { return read_and_close(fopen(path, "r")); }

static FILE *captured;
static int saved_output, saved_error;

void begin_output_capture(void) {
  captured = tmpfile();
  if (!captured) {
    fail_msg("tmpfile() failed");
    return;
  }
  fflush(nullptr);
  saved_output = dup(STDOUT_FILENO);
  saved_error = dup(STDERR_FILENO);
  dup2(fileno(captured), STDOUT_FILENO);
  dup2(fileno(captured), STDERR_FILENO);
}

char *end_output_capture(void) {
  fflush(nullptr);
  dup2(saved_output, STDOUT_FILENO);
  dup2(saved_error, STDERR_FILENO);
  close(saved_output);
  close(saved_error);
  return read_and_close(captured);
}
