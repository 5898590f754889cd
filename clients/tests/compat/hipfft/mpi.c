/* hipfftMp.h on four ranks, on the CPU. Each input is an impulse, whose transform is known at every index. */
#include <complex.h>
#include <hipfft/hipfftMp.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANK_COUNT = 4, IMPULSE_ROW = 1, IMPULSE_COLUMN = 2 };

static int rank, failure_count;

#define LONGS(...) ((const long long[]){__VA_ARGS__})
#define EXPECT(condition) expect_at(__LINE__, condition)
#define EXPECT_SUCCESS(call) EXPECT((call) == HIPFFT_SUCCESS)
#define EXPECT_ERROR(call, status, cause) EXPECT((call) == (status) && strstr(treefft_hipfft_last_error(), cause))

static void expect_at(int line, bool condition) {
  if (!condition)
    printf("rank %d: line %d fails (last error: %s)\n", rank, line, treefft_hipfft_last_error());
  failure_count += !condition;
}

static double complex get_spectrum(int row, int row_count, int column, int column_count) {
  return cexp(-2 * M_PI * I *
              ((double)(IMPULSE_ROW * row) / row_count + (double)(IMPULSE_COLUMN * column) / column_count));
}

static hipfftHandle create_attached_handle(void) {
  hipfftHandle plan = nullptr;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  EXPECT_SUCCESS(hipfftCreate(&plan));
  EXPECT_SUCCESS(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, &communicator));
  MPI_Comm_free(&communicator);
  return plan;
}

/* Rank 0 has no bricks. The others each have one input row, and one output column with a stride of 2. */
static hipfftHandle create_line_handle(void) {
  hipfftHandle plan = create_attached_handle();
  if (rank)
    EXPECT_SUCCESS(hipfftXtSetDistribution(plan, 2, LONGS(rank - 1, 0), LONGS(rank, 3), LONGS(0, rank - 1),
                                           LONGS(3, rank), LONGS(3, 1), LONGS(2, 1)));
  return plan;
}

static void test_bricks_serve_every_variant(void) {
  hipfftHandle plan = create_line_handle();
  size_t work_bytes = 1;
  EXPECT_SUCCESS(hipfftExtPlanScaleFactor(plan, 2));
  EXPECT_SUCCESS(hipfftMakePlan2d(plan, 3, 3, HIPFFT_Z2Z, &work_bytes));
  EXPECT(work_bytes == 0);
  for (int in_place = 0; in_place < 2; in_place++)
    for (int direction = HIPFFT_FORWARD; direction <= HIPFFT_BACKWARD; direction += 2) {
      double complex input[6] = {[IMPULSE_COLUMN] = rank - 1 == IMPULSE_ROW}, separate_output[6] = {};
      double complex *const output = in_place ? input : separate_output;
      EXPECT_SUCCESS(hipfftXtExec(plan, rank ? input : nullptr, rank ? output : nullptr, direction));
      for (int row = 0; rank && row < 3; row++) {
        const double complex expected = 2 * get_spectrum(row, 3, rank - 1, 3);
        EXPECT(cabs(output[2L * row] - (direction == HIPFFT_FORWARD ? expected : conj(expected))) < 1e-14);
      }
    }
  EXPECT_SUCCESS(hipfftDestroy(plan));
}

static void test_errors_reach_every_rank(void) {
  hipfftHandle plan = create_line_handle();
  EXPECT_ERROR(hipfftMakePlan2d(plan, 3, rank == 2 ? 0 : 3, HIPFFT_Z2Z, nullptr),
               rank == 2 ? HIPFFT_INVALID_SIZE : HIPFFT_INTERNAL_ERROR, rank == 2 ? "n[1] is 0" : "another rank");
  EXPECT(hipfftMakePlan2d(plan, 4, 3, HIPFFT_Z2Z, nullptr) == HIPFFT_PARSE_ERROR); /* no brick has the last row */
  EXPECT_SUCCESS(hipfftMakePlan2d(plan, 3, 3, HIPFFT_Z2Z, nullptr));
  EXPECT_ERROR(hipfftMpAttachComm(plan, HIPFFT_COMM_NONE, nullptr), HIPFFT_INVALID_PLAN, "before MakePlan");
  EXPECT_ERROR(hipfftXtClearCallback(plan, HIPFFT_CB_LD_COMPLEX_DOUBLE), HIPFFT_NOT_SUPPORTED, "callback");
  EXPECT_ERROR(hipfftXtExecDescriptor(plan, nullptr, nullptr, HIPFFT_FORWARD), HIPFFT_INVALID_PLAN, "pointers");

  double complex input[6] = {}, output[6] = {};
  EXPECT_ERROR(hipfftXtExec(plan, input, rank == 3 ? input : output, HIPFFT_FORWARD), HIPFFT_INVALID_VALUE,
               "placement");
  EXPECT_ERROR(hipfftXtExec(plan, input, output, rank == 1 ? 0 : HIPFFT_FORWARD),
               rank == 1 ? HIPFFT_INVALID_VALUE : HIPFFT_EXEC_FAILED, rank == 1 ? "direction is 0" : "another rank");
  EXPECT(hipfftXtExec(plan, rank == 1 ? nullptr : input, output, HIPFFT_FORWARD) != HIPFFT_SUCCESS);
  EXPECT_SUCCESS(hipfftXtExec(plan, input, output, HIPFFT_FORWARD));
  EXPECT_SUCCESS(hipfftDestroy(plan));
}

/* The ranks have 2, 1, 1 and 1 real rows, and then 2, 2, 1 and 1 columns of the spectrum. */
static void test_real_slabs_round_trip_in_place(void) {
  enum { ROW_COUNT = 5, COLUMN_COUNT = 10, PADDED_COUNT = 12 };
  static const int first_rows[] = {0, 2, 3, 4, 5}, first_columns[] = {0, 2, 4, 5, 6};
  hipfftHandle plans[] = {create_attached_handle(), create_attached_handle()};
  for (int is_inverse = 0; is_inverse < 2; is_inverse++) {
    EXPECT_SUCCESS(
        hipfftXtSetSubformatDefault(plans[is_inverse], HIPFFT_XT_FORMAT_INPLACE, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED));
    EXPECT_SUCCESS(
        hipfftMakePlan2d(plans[is_inverse], ROW_COUNT, COLUMN_COUNT, is_inverse ? HIPFFT_Z2D : HIPFFT_D2Z, nullptr));
  }
  union {
    double real[2][PADDED_COUNT];
    double complex spectrum[PADDED_COUNT];
  } data = {};
  data.real[IMPULSE_ROW][IMPULSE_COLUMN] = rank == 0;
  EXPECT_SUCCESS(hipfftXtExec(plans[0], &data, &data, HIPFFT_FORWARD));
  const double complex *element = data.spectrum;
  for (int row = 0; row < ROW_COUNT; row++)
    for (int column = first_columns[rank]; column < first_columns[rank + 1]; column++)
      EXPECT(cabs(*element++ - get_spectrum(row, ROW_COUNT, column, COLUMN_COUNT)) < 1e-14);
  EXPECT_SUCCESS(hipfftXtExec(plans[1], &data, &data, HIPFFT_BACKWARD));
  for (int row = first_rows[rank]; row < first_rows[rank + 1]; row++)
    for (int column = 0; column < COLUMN_COUNT; column++)
      EXPECT(fabs(data.real[row - first_rows[rank]][column] -
                  (row == IMPULSE_ROW && column == IMPULSE_COLUMN) * ROW_COUNT * COLUMN_COUNT) < 1e-13);
  EXPECT_SUCCESS(hipfftDestroy(plans[0]));
  EXPECT_SUCCESS(hipfftDestroy(plans[1]));
}

/* Each rank has one column of the input, and one row of the spectrum. */
static void test_swapped_formats_divide_columns_first(void) {
  hipfftHandle plan = create_attached_handle();
  EXPECT_SUCCESS(hipfftXtSetSubformatDefault(plan, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED, HIPFFT_XT_FORMAT_INPLACE));
  EXPECT_ERROR(hipfftMakePlan2d(plan, RANK_COUNT, RANK_COUNT, HIPFFT_D2Z, nullptr), HIPFFT_NOT_SUPPORTED, "rows");
  EXPECT_ERROR(hipfftMakePlan1d(plan, RANK_COUNT, HIPFFT_Z2Z, 1, nullptr), HIPFFT_NOT_SUPPORTED, "rank is 1");
  EXPECT_ERROR(hipfftMakePlan1d(plan, RANK_COUNT, HIPFFT_Z2Z, 2, nullptr), HIPFFT_NOT_SUPPORTED, "batch is 2");
  EXPECT_SUCCESS(hipfftMakePlan2d(plan, RANK_COUNT, RANK_COUNT, HIPFFT_Z2Z, nullptr));
  double complex input[RANK_COUNT] = {[IMPULSE_ROW] = rank == IMPULSE_COLUMN}, output[RANK_COUNT];
  EXPECT_SUCCESS(hipfftXtExec(plan, input, output, HIPFFT_FORWARD));
  for (int column = 0; column < RANK_COUNT; column++)
    EXPECT(cabs(output[column] - get_spectrum(rank, RANK_COUNT, column, RANK_COUNT)) < 1e-14);
  EXPECT_SUCCESS(hipfftXtExec(plan, output, output, HIPFFT_BACKWARD));
  for (int row = 0; row < RANK_COUNT; row++)
    EXPECT(cabs(output[row] - RANK_COUNT * RANK_COUNT * input[row]) < 1e-14);
  EXPECT_SUCCESS(hipfftDestroy(plan));
}

static void test_invalid_arguments_are_refused(void) {
  hipfftHandle plan = create_attached_handle();
  const long long *const zero = LONGS(0), *const one = LONGS(1);
  EXPECT_ERROR(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, nullptr), HIPFFT_INVALID_VALUE, "communicator is NULL");
  EXPECT_ERROR(hipfftXtSetDistribution(plan, 4, zero, one, zero, one, one, one), HIPFFT_INVALID_VALUE, "rank is 4");
  EXPECT_ERROR(hipfftXtSetDistribution(plan, 1, zero, one, one, zero, one, one), HIPFFT_INVALID_VALUE,
               "output_lower[0] is 1");
  EXPECT_ERROR(hipfftXtSetDistribution(plan, 1, zero, one, zero, one, nullptr, one), HIPFFT_INVALID_VALUE,
               "input_strides is NULL");
  EXPECT_ERROR(hipfftXtSetSubformatDefault(plan, HIPFFT_XT_FORMAT_INPLACE, HIPFFT_XT_FORMAT_INPLACE),
               HIPFFT_INVALID_VALUE, "2 and 3");

  /* Without a communicator, one process has the whole array. */
  EXPECT_SUCCESS(hipfftMpAttachComm(plan, HIPFFT_COMM_NONE, nullptr));
  EXPECT_SUCCESS(hipfftXtSetDistribution(plan, 1, zero, one, zero, one, one, one));
  EXPECT_ERROR(hipfftMakePlan2d(plan, 1, 1, HIPFFT_Z2Z, nullptr), HIPFFT_PARSE_ERROR, "XtSetDistribution was given 1");
  EXPECT_SUCCESS(hipfftMakePlan1d(plan, 1, HIPFFT_Z2Z, 1, nullptr));
  EXPECT_SUCCESS(hipfftDestroy(plan));
}

int main(void) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  test_bricks_serve_every_variant();
  test_errors_reach_every_rank();
  test_real_slabs_round_trip_in_place();
  test_swapped_formats_divide_columns_first();
  test_invalid_arguments_are_refused();
  MPI_Finalize();
  return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
