/* treefft_layout.range and treefft_layout.expression, against the full transform of a copy that the host prepares. */
#include <math.h>
#include <stdlib.h>

#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define LOW .range = TREEFFT_LOW_MODES
#define CENTRED .range = TREEFFT_CENTRED_MODES
#define LINE(n) .precision = TREEFFT_DOUBLE, .rank = 2, .shape = {1, n}
#define PLANE(rows, columns) .precision = TREEFFT_DOUBLE, .rank = 2, .shape = {rows, columns}

enum { BATCH = 3 };

static const treefft_problem problems[] = {
    {LINE(16), .input = {.shape = {1, 5}, LOW}},
    {LINE(15), .output = {.shape = {1, 6}, CENTRED}},
    {LINE(9), .kind = TREEFFT_C2C_INVERSE, .input = {CENTRED}},
    {LINE(1009), .input = {.shape = {1, 100}, CENTRED}, .output = {.shape = {1, 77}, LOW}},
    {LINE(20011), .input = {.shape = {1, 3001}, LOW}, .output = {CENTRED}},
    {LINE(65536), .input = {.shape = {1, 9000}, CENTRED}, .output = {.shape = {1, 12345}, LOW}},
    {PLANE(12, 10), .input = {.shape = {7, 4}, LOW}, .output = {.shape = {5, 9}, CENTRED}},
    {PLANE(192, 250), .input = {.shape = {64, 99}, CENTRED}, .output = {.shape = {127, 80}, LOW}},
    {PLANE(96, 128), .kind = TREEFFT_R2C, .output = {.shape = {63, 43}, LOW}},
    {PLANE(45, 63), .kind = TREEFFT_R2C, .output = {CENTRED}},
    {PLANE(96, 128), .kind = TREEFFT_C2R, .input = {.shape = {63, 43}, CENTRED}},
};

/* An array of a problem of rank 2, with or without its range. */
struct array {
  size_t extent[2], count[2];
  treefft_range range[2];
  bool is_real, is_signed[2];
};

static struct array get_array(const treefft_problem *problem, bool is_input) {
  const treefft_layout *layout = is_input ? &problem->input : &problem->output;
  const bool has_real_axis = problem->kind == TREEFFT_R2C || problem->kind == TREEFFT_C2R;
  struct array array = {.extent = {problem->shape[0], problem->shape[1]},
                        .range = {layout->range, has_real_axis ? TREEFFT_LEADING : layout->range},
                        .is_real = problem->kind == (is_input ? TREEFFT_R2C : TREEFFT_C2R),
                        .is_signed = {true, !has_real_axis}};
  if (has_real_axis && !array.is_real)
    array.extent[1] = array.extent[1] / 2 + 1;
  for (int axis = 0; axis < 2; axis++)
    array.count[axis] = layout->shape[axis] ? layout->shape[axis] : array.extent[axis];
  return array;
}

static size_t get_position(const struct array *array, int axis, size_t index) {
  const size_t count = array->count[axis], extent = array->extent[axis];
  if (array->range[axis] == TREEFFT_CENTRED_MODES)
    return (index + extent - count / 2) % extent;
  return array->range[axis] == TREEFFT_LOW_MODES && index >= count - count / 2 ? index + extent - count : index;
}

static const char expression[] = "value *= 2 + cos(k0 + 0.5 * k1 + item) + j1 / n1";

/* The index in the full array of a stored element, and the factor that `expression` gives it. */
static size_t locate_element(const treefft_problem *problem, const struct array *array, size_t element,
                             double *factor) {
  const size_t item = element / array->count[1] / array->count[0];
  const size_t position[2] = {get_position(array, 0, element / array->count[1] % array->count[0]),
                              get_position(array, 1, element % array->count[1])};
  double wavenumber[2];
  for (int axis = 0; axis < 2; axis++) {
    const bool is_negative = array->is_signed[axis] && 2 * position[axis] >= problem->shape[axis];
    wavenumber[axis] = (double)position[axis] - (is_negative ? (double)problem->shape[axis] : 0);
  }
  *factor =
      2 + cos(wavenumber[0] + 0.5 * wavenumber[1] + (double)item) + (double)position[1] / (double)problem->shape[1];
  return (item * array->extent[0] + position[0]) * array->extent[1] + position[1];
}

static void run_problem(treefft_problem problem, const char *profile, const double *input, double *output) {
  treefft_plan *plan = nullptr;
  problem.batch = BATCH;
  assert_int_equal(treefft_plan_create(&plan, &problem, &(treefft_options){.profile = profile}), TREEFFT_SUCCESS);
  assert_int_equal(treefft_execute(plan, input, output, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_synchronize(nullptr), TREEFFT_SUCCESS);
  treefft_plan_destroy(plan);
}

static void check_problem(treefft_problem problem, const char *profile, bool has_expressions) {
  const struct array in = get_array(&problem, true), out = get_array(&problem, false);
  const size_t scalar_count = 2 * BATCH * problem.shape[0] * problem.shape[1];
  const size_t in_parts = in.is_real ? 1 : 2, out_parts = out.is_real ? 1 : 2;
  double *const input = calloc(4 * scalar_count, sizeof *input), *const full_input = input + scalar_count;
  double *const output = full_input + scalar_count, *const full_output = output + scalar_count;
  double factor = 1, error = 0, norm = 0;
  for (size_t scalar = 0; scalar < BATCH * in.count[0] * in.count[1] * in_parts; scalar++) {
    const size_t index = locate_element(&problem, &in, scalar / in_parts, &factor);
    /* A zero column is Hermitian, whatever the factors are. */
    input[scalar] =
        problem.kind == TREEFFT_C2R && index % in.extent[1] == 0 ? 0 : sin(0.37 * (double)(scalar * scalar));
    full_input[index * in_parts + scalar % in_parts] = input[scalar] * (has_expressions ? factor : 1);
  }
  problem.input.expression = problem.output.expression = has_expressions ? expression : nullptr;
  run_problem(problem, profile, input, output);
  run_problem((treefft_problem){.kind = problem.kind, PLANE(problem.shape[0], problem.shape[1])}, profile, full_input,
              full_output);
  for (size_t scalar = 0; scalar < BATCH * out.count[0] * out.count[1] * out_parts; scalar++) {
    const size_t index = locate_element(&problem, &out, scalar / out_parts, &factor);
    const double expected = full_output[index * out_parts + scalar % out_parts] * (has_expressions ? factor : 1);
    error += pow(output[scalar] - expected, 2);
    norm += expected * expected;
  }
  free(input);
  if (!(sqrt(error / norm) < 1e-14))
    fail_msg("%zu x %zu on %s: the error is %g", problem.shape[0], problem.shape[1], profile, sqrt(error / norm));
}

static void check_problems(bool has_expressions) {
  for (size_t index = 0; index < sizeof problems / sizeof *problems; index++) {
    check_problem(problems[index], "gfx90a", has_expressions);
    check_problem(problems[index], "sm_90", has_expressions);
  }
}

static void test_ranges_select_modes(void **) { check_problems(false); }

static void test_expressions_see_positions(void **) { check_problems(true); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_ranges_select_modes),
                                     cmocka_unit_test(test_expressions_see_positions)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
