/* Complex arrays that are aligned only to a scalar give the same bits as aligned ones. The checked mode fails on any
 * access that is wider than its address allows. */
#include "clients/common/random.h"
#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#define LINE(length, count) .rank = 1, .shape = {length}, .batch = count
#define PLANE(rows, columns) .rank = 2, .shape = {rows, columns}

constexpr size_t BUFFER_BYTES = 1 << 20;

enum { INPUT, OUTPUT, FILTER, ARRAY_COUNT };

alignas(16) static char buffers[ARRAY_COUNT][BUFFER_BYTES + 16];
static uint16_t initial[ARRAY_COUNT][BUFFER_BYTES / 2];
static char expected[BUFFER_BYTES];

static const treefft_problem problems[] = {
    {LINE(64, 5)},
    {TREEFFT_C2C_INVERSE, LINE(105, 3), .in_place = true},
    {LINE(1, 40)},
    {LINE(257, 2)},
    {LINE(4099, 1)},
    {LINE(32768, 1)},
    {LINE(48, 3), .input.strides = {3}, .output = {.strides = {-1}, .offset = 47}},
    {LINE(48, 3), .input.shape = {20}, .sample = TREEFFT_SAMPLE_INT16, .centred = true},
    {PLANE(128, 128)},
    {PLANE(40, 36), .output.strides = {1, 40}},
    {.rank = 3, .shape = {16, 12, 20}, .in_place = true},
    {TREEFFT_R2C, LINE(100, 3)},
    {TREEFFT_R2C, LINE(32768, 1)},
    {TREEFFT_R2C, PLANE(30, 21), .in_place = true},
    {TREEFFT_C2R, LINE(99, 4)},
    {TREEFFT_C2R, PLANE(96, 128)},
    {TREEFFT_CONVOLVE, LINE(60, 3)},
    {TREEFFT_CONVOLVE, PLANE(24, 20), .filter_form = TREEFFT_FILTER_SPECTRUM},
    {TREEFFT_CONVOLVE, LINE(16384, 1), .filter_form = TREEFFT_FILTER_SPECTRUM, .correlate = true},
    {TREEFFT_CONVOLVE_REAL, LINE(128, 2), .filter_form = TREEFFT_FILTER_SPECTRUM}};

/* These 16-bit words make small finite values in every precision. */
static void fill_initial_data(void) {
  for (uint64_t array = 0; array < ARRAY_COUNT; array++)
    for (uint64_t i = 0; i < BUFFER_BYTES / 2; i++)
      initial[array][i] = (uint16_t)(0x2800 | (random_bits(array, i) & 0x81ff));
}

/* Shifts each array in `shifted_arrays` by one scalar, and returns the output. */
static const char *run_shifted(const treefft_plan *plan, const treefft_problem *problem, unsigned shifted_arrays) {
  const size_t scalar_bytes = problem->precision == TREEFFT_DOUBLE ? 8 : problem->precision == TREEFFT_SINGLE ? 4 : 2;
  char *pointers[ARRAY_COUNT];
  for (int array = 0; array < ARRAY_COUNT; array++) {
    const size_t shift = array == INPUT && problem->sample ? sizeof(int16_t) : scalar_bytes;
    pointers[array] = memcpy(buffers[array] + (shifted_arrays >> array & 1) * shift, initial[array], BUFFER_BYTES);
  }
  char *const output = pointers[problem->in_place ? INPUT : OUTPUT];
  const treefft_execution execution = {.filter = problem->kind >= TREEFFT_CONVOLVE ? pointers[FILTER] : nullptr};
  if (treefft_execute(plan, pointers[INPUT], output, &execution))
    fail_msg("%s\n%s", treefft_last_error(), treefft_plan_text(plan));
  return output;
}

static void test_execute_accepts_scalar_aligned_pointers(void **profile) {
  for (size_t index = 0; index < sizeof problems / sizeof *problems; index++)
    for (treefft_precision precision = TREEFFT_SINGLE; precision <= TREEFFT_BFLOAT16; precision++) {
      treefft_problem problem = problems[index];
      problem.precision = precision;
      treefft_plan *plan = nullptr;
      const treefft_options options = {.profile = *profile, .checked = true};
      assert_int_equal(treefft_plan_create(&plan, &problem, &options), TREEFFT_SUCCESS);
      memcpy(expected, run_shifted(plan, &problem, 0), BUFFER_BYTES);
      for (int array = INPUT; array <= (problem.kind >= TREEFFT_CONVOLVE ? FILTER : OUTPUT); array++)
        if (memcmp(run_shifted(plan, &problem, 1U << array), expected, BUFFER_BYTES) != 0)
          fail_msg("problem %zu differs with array %d shifted:\n%s", index, array, treefft_plan_text(plan));
      treefft_plan_destroy(plan);
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_execute_accepts_scalar_aligned_pointers, "sm_90"),
                                     cmocka_unit_test_prestate(test_execute_accepts_scalar_aligned_pointers, "gfx90a")};
  fill_initial_data();
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
