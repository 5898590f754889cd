/* Layouts as programs and frameworks describe them, in every type, placement and direction, against the DFT's
 * definition and the vendors' formula for an element's address. */
#include <complex.h>
#include <math.h>

#include "clients/common/random.h"
#include "clients/tests/compat/hipfft/support.h"

enum { SCALAR_COUNT = 4096, REAL = 1, COMPLEX = 2, IN_PLACE = 4 };
static const double GAP_VALUE = 99;

struct embedded_layout {
  long long embed[3], stride, distance; /* a zero stride means that the embed is null */
};

struct layout_case {
  int flags, rank;
  long long n[3], batch;
  struct embedded_layout signal, spectrum;
};

struct transform_case {
  const struct layout_case *layout;
  bool real, in_place, is_double;
  int direction;
};

static long long count_elements(const struct layout_case *layout) {
  long long count = 1;
  for (int axis = 0; axis < layout->rank; axis++)
    count *= layout->n[axis];
  return count;
}

static long long get_coordinate(const struct layout_case *layout, long long element, int axis) {
  for (int inner = layout->rank - 1; inner > axis; inner--)
    element /= layout->n[inner];
  return element % layout->n[axis];
}

/* In scalars, or -1 for the half of a spectrum that is not stored. */
static long long get_scalar_offset(const struct transform_case *test_case, bool spectrum, long long item,
                                   long long element) {
  const struct layout_case *const layout = test_case->layout;
  const int last = layout->rank - 1;
  const long long half = layout->n[last] / 2 + 1;
  if (test_case->real && spectrum && get_coordinate(layout, element, last) >= half)
    return -1;
  struct embedded_layout embedded = spectrum ? layout->spectrum : layout->signal;
  if (!embedded.stride) {
    memcpy(embedded.embed, layout->n, sizeof embedded.embed);
    if (test_case->real && (spectrum || test_case->in_place))
      embedded.embed[last] = spectrum ? half : 2 * half;
    embedded.stride = 1;
    embedded.distance = count_elements(layout) / layout->n[last] * embedded.embed[last];
  }
  long long index = 0;
  for (int axis = 0; axis <= last; axis++)
    index = index * embedded.embed[axis] + get_coordinate(layout, element, axis);
  return (item * embedded.distance + index * embedded.stride) * (test_case->real && !spectrum ? 1 : 2);
}

static double complex read_value(const double *data, long long offset, bool real) {
  return data[offset] + (real ? 0 : I * data[offset + 1]);
}

static double complex compute_dft_bin(const struct transform_case *test_case, const double *signal, long long item,
                                      long long element) {
  const struct layout_case *const layout = test_case->layout;
  double complex sum = 0;
  for (long long j = 0; j < count_elements(layout); j++) {
    double turns = 0;
    for (int axis = 0; axis < layout->rank; axis++)
      turns +=
          (double)(get_coordinate(layout, j, axis) * get_coordinate(layout, element, axis)) / (double)layout->n[axis];
    sum +=
        read_value(signal, get_scalar_offset(test_case, false, item, j), test_case->real) * cexp(-2 * M_PI * I * turns);
  }
  return sum;
}

static hipfftHandle make_plan(const struct transform_case *test_case) {
  struct layout_case layout = *test_case->layout;
  const bool from_spectrum = test_case->direction == HIPFFT_BACKWARD;
  struct embedded_layout *const layouts[] = {&layout.signal, &layout.spectrum};
  struct embedded_layout *const input = layouts[from_spectrum], *const output = layouts[!from_spectrum];
  const hipDataType complex_type = test_case->is_double ? HIP_C_64F : HIP_C_32F;
  const hipDataType real_type = test_case->is_double ? HIP_R_64F : HIP_R_32F;
  const hipDataType types[] = {test_case->real ? real_type : complex_type, complex_type};
  hipfftHandle plan = create_handle();
  assert_success(hipfftXtMakePlanMany(plan, layout.rank, layout.n, input->stride ? input->embed : nullptr,
                                      input->stride, input->distance, types[from_spectrum],
                                      output->stride ? output->embed : nullptr, output->stride, output->distance,
                                      types[!from_spectrum], layout.batch, nullptr, complex_type));
  return plan;
}

/* The result replaces `data`. Out of place, the output is initialised to GAP_VALUE. */
static void run_transform(const struct transform_case *test_case, double *data) {
  static alignas(16) double doubles[2][SCALAR_COUNT];
  static alignas(16) float floats[2][SCALAR_COUNT];
  for (int i = 0; i < SCALAR_COUNT; i++) {
    floats[0][i] = (float)(doubles[0][i] = data[i]);
    floats[1][i] = (float)(doubles[1][i] = GAP_VALUE);
  }
  const int output_index = !test_case->in_place;
  hipfftHandle plan = make_plan(test_case);
  assert_success(test_case->is_double ? hipfftXtExec(plan, doubles[0], doubles[output_index], test_case->direction)
                                      : hipfftXtExec(plan, floats[0], floats[output_index], test_case->direction));
  assert_success(hipfftDestroy(plan));
  for (int i = 0; i < SCALAR_COUNT; i++) {
    assert_true(test_case->in_place || (doubles[0][i] == data[i] && floats[0][i] == (float)data[i]));
    data[i] = test_case->is_double ? doubles[output_index][i] : floats[output_index][i];
  }
}

static void check_transform(const struct transform_case *test_case) {
  static double signal[SCALAR_COUNT], spectrum[SCALAR_COUNT], data[SCALAR_COUNT];
  const struct layout_case *const layout = test_case->layout;
  const long long count = count_elements(layout);
  for (int i = 0; i < SCALAR_COUNT; i++)
    spectrum[i] = signal[i] = random_unit(1, (uint64_t)i) - 0.5;
  for (long long i = 0; i < layout->batch * count; i++) {
    const long long offset = get_scalar_offset(test_case, true, i / count, i % count);
    if (offset < 0)
      continue;
    const double complex value = compute_dft_bin(test_case, signal, i / count, i % count);
    spectrum[offset] = creal(value);
    spectrum[offset + 1] = cimag(value);
  }

  const bool forward = test_case->direction == HIPFFT_FORWARD, real_output = test_case->real && !forward;
  memcpy(data, forward ? signal : spectrum, sizeof data);
  run_transform(test_case, data);
  for (long long i = 0; i < layout->batch * count; i++) {
    const long long offset = get_scalar_offset(test_case, forward, i / count, i % count);
    if (offset < 0)
      continue;
    const double complex expected =
        forward ? read_value(spectrum, offset, false) : (double)count * read_value(signal, offset, real_output);
    assert_true(cabs(read_value(data, offset, real_output) - expected) < (test_case->is_double ? 1e-11 : 1e-4));
    data[offset] = data[offset + !real_output] = GAP_VALUE;
  }
  for (int i = 0; i < SCALAR_COUNT && !test_case->in_place; i++)
    assert_true(data[i] == GAP_VALUE);
}

static void check_all_variants(const struct layout_case *layout, bool forward_only) {
  for (int bits = 0; bits < (forward_only ? 8 : 16); bits++) {
    const struct transform_case test_case = {layout, bits & 1, bits & 2, bits & 4,
                                             bits & 8 ? HIPFFT_BACKWARD : HIPFFT_FORWARD};
    if (layout->flags & (test_case.real ? REAL : COMPLEX) && (!test_case.in_place || layout->flags & IN_PLACE))
      check_transform(&test_case);
  }
}

static void test_default_layout_pads_rows_only_in_place(void **) {
  static const struct layout_case layouts[] = {{.rank = 1, .n = {1}, .batch = 3},
                                               {.rank = 1, .n = {30}, .batch = 3},
                                               {.rank = 2, .n = {4, 7}, .batch = 2},
                                               {.rank = 3, .n = {3, 1, 6}, .batch = 1}};
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    struct layout_case layout = layouts[i];
    layout.flags = REAL | COMPLEX | IN_PLACE;
    check_all_variants(&layout, false);
  }
}

static void test_layout_follows_embeds_strides_and_distances(void **) {
  static const struct layout_case layouts[] = {
      /* The documented padding in place, with explicit embeds. */
      {REAL | IN_PLACE, 2, {3, 6}, 2, {{3, 8}, 1, 24}, {{3, 4}, 1, 12}},
      /* A batch along the fastest axis. */
      {COMPLEX | IN_PLACE, 2, {4, 5}, 3, {{4, 5}, 3, 1}, {{4, 5}, 3, 1}},
      {REAL, 2, {4, 6}, 3, {{4, 6}, 3, 1}, {{4, 4}, 3, 1}},
      /* One transform, with any distance and any first embed. */
      {REAL | COMPLEX, 2, {4, 6}, 1, {{0, 6}, 1, 1}, {{-1, 6}, 1, -5}},
      /* Unit axes, with an embed of 1 and any stride. */
      {REAL | COMPLEX, 3, {4, 1, 5}, 2, {{4, 1, 7}, 2, 60}, {{4, 1, 5}, 1, 20}},
      {REAL | COMPLEX | IN_PLACE, 2, {6, 1}, 2, {{6, 1}, 4, 24}, {{6, 1}, 2, 12}},
      /* Input and output layouts that differ, which the vendors allow only out of place. */
      {REAL | COMPLEX | IN_PLACE, 3, {2, 3, 4}, 2, {{2, 4, 5}, 2, 90}, {{2, 3, 6}, 3, 120}},
  };
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    check_all_variants(&layouts[i], false);
}

static void test_layout_input_may_overlap_itself(void **) {
  check_all_variants(&(struct layout_case){REAL | COMPLEX, 1, {16}, 5, {{16}, 1, 4}, {{16}, 1, 16}}, true);
  check_all_variants(&(struct layout_case){REAL | COMPLEX, 2, {5, 8}, 1, {{5, 2}, 1, 40}, {{5, 8}, 1, 40}}, true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_default_layout_pads_rows_only_in_place),
      cmocka_unit_test(test_layout_follows_embeds_strides_and_distances),
      cmocka_unit_test(test_layout_input_may_overlap_itself),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
