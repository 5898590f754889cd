/* Host and device pointers on the mock HIP runtime, which refuses a kernel that is given a host pointer. */
#include <hipfft/hipfftw.h>
#include <pthread.h>

#include "clients/tests/assertions.h"
#include "clients/tests/backend/hip/mock/mock.h"
#include "treefft/treefft.h"

/* The tests transform columns of a matrix. Each column is a multiple of {1, 2, 3, 4}. */
enum { ROW_COUNT = 4, COLUMN_COUNT = 3 };
typedef fftw_complex matrix[ROW_COUNT][COLUMN_COUNT];

static void fill_matrix(matrix data) {
  for (int row = 0; row < ROW_COUNT; row++)
    for (int column = 0; column < COLUMN_COUNT; column++)
      memcpy(data[row][column], (fftw_complex){(row + 1) * (column + 1), 0}, sizeof(fftw_complex));
}

static void assert_columns_transformed(matrix data, int column_count) {
  static const fftw_complex spectrum[ROW_COUNT] = {{10, 0}, {-2, 2}, {-2, 0}, {-2, -2}};
  for (int row = 0; row < ROW_COUNT; row++)
    for (int column = 0; column < COLUMN_COUNT; column++)
      for (int part = 0; part < 2; part++)
        assert_true(data[row][column][part] ==
                    (column + 1) * (column < column_count ? spectrum[row][part] : (row + 1) * !part));
}

static fftw_plan plan_column(fftw_complex *in, fftw_complex *out) {
  const fftw_iodim dimension = {ROW_COUNT, COLUMN_COUNT, COLUMN_COUNT};
  return fftw_plan_guru_dft(1, &dimension, 0, nullptr, in, out, FFTW_FORWARD, FFTW_MEASURE);
}

static void test_execute_accepts_any_pair_of_pointers(void **) {
  matrix host[2];
  void *device[2];
  for (int i = 0; i < 2; i++)
    assert_int_equal(treefft_allocate(&device[i], sizeof(matrix)), TREEFFT_SUCCESS);
  fftw_plan plan = plan_column(device[0], device[1]);
  assert_non_null(plan);
  for (int host_mask = 0; host_mask < 4; host_mask++) {
    for (int i = 0; i < 2; i++) {
      fill_matrix(host[i]);
      assert_int_equal(treefft_copy(device[i], host[i], sizeof(matrix)), TREEFFT_SUCCESS);
    }
    const int allocation_count = mock_count_created_objects(MOCK_MEMORY);
    void *const output = host_mask & 2 ? host[1] : device[1];
    fftw_execute_dft(plan, host_mask & 1 ? host[0][0] : device[0], output);
    if (!host_mask) /* device arrays need no staging buffer */
      assert_int_equal(mock_count_created_objects(MOCK_MEMORY), allocation_count);
    matrix result;
    assert_int_equal(treefft_copy(result, output, sizeof result), TREEFFT_SUCCESS);
    assert_columns_transformed(result, 1);
  }
  fftw_destroy_plan(plan);
  treefft_free(device[0]);
  treefft_free(device[1]);
}

struct column_job {
  fftw_plan plan;
  fftw_complex *column;
};

static void *transform_column(void *context) {
  const struct column_job *const job = context;
  fftw_execute_dft(job->plan, job->column, job->column);
  return nullptr;
}

/* Each thread's array lies in the gaps of the others'. The threads start on device 0. */
static void test_execute_shares_plan_between_threads_and_devices(void **) {
  matrix data;
  assert_int_equal(treefft_device_set(1), TREEFFT_SUCCESS);
  fftw_plan plan = plan_column(data[0], data[0]);
  assert_non_null(plan);
  assert_int_equal(treefft_device_set(0), TREEFFT_SUCCESS);
  for (int round = 0; round < 10; round++) {
    pthread_t threads[COLUMN_COUNT];
    struct column_job jobs[COLUMN_COUNT];
    fill_matrix(data);
    for (int column = 0; column < COLUMN_COUNT; column++) {
      jobs[column] = (struct column_job){plan, &data[0][column]};
      assert_int_equal(pthread_create(&threads[column], nullptr, transform_column, &jobs[column]), 0);
    }
    for (int column = 0; column < COLUMN_COUNT; column++)
      pthread_join(threads[column], nullptr);
    assert_columns_transformed(data, COLUMN_COUNT);
  }
  fftw_destroy_plan(plan);
  treefft_device_info current;
  assert_int_equal(treefft_device_get(&current), TREEFFT_SUCCESS);
  assert_int_equal(current.index, 0);
}

/* An execution cannot return an error, so it must need no allocation that the planner could have made. */
static void test_planner_reports_every_allocation_failure(void **) {
  matrix input, output;
  fill_matrix(input);
  fill_matrix(output);
  fftw_plan plan = nullptr;
  for (int creation_count = 0; !plan; creation_count++) {
    assert_true(creation_count < 100);
    mock_fail_after(creation_count);
    plan = plan_column(input[0], output[0]);
  }
  mock_fail_after(0);
  fftw_execute(plan);
  mock_fail_after(-1);
  assert_columns_transformed(output, 1);
  fftw_destroy_plan(plan);
}

static int verify_mock(void **) {
  fftw_cleanup();
  assert_string_equal(mock_take_violation(), "");
  assert_int_equal(mock_take_last_error(), 0);
  assert_int_equal(mock_count_live_objects(), 0);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(test_execute_accepts_any_pair_of_pointers, verify_mock),
      cmocka_unit_test_teardown(test_execute_shares_plan_between_threads_and_devices, verify_mock),
      cmocka_unit_test_teardown(test_planner_reports_every_allocation_failure, verify_mock)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
