/* The drop-in over MPI, on the CPU: rank 0 has no bricks, and the others each have one input row and one output column.
 */
#include <complex.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "rocfft/rocfft.h"

enum { N = 3 };

static int failure_count;

#define EXPECT(call, status) expect_at(__LINE__, (call) == rocfft_status_##status)

static void expect_at(int line, int condition) {
  if (!condition)
    printf("line %d fails (last error: %s)\n", line, treefft_rocfft_last_error());
  failure_count += !condition;
}

/* One index along `dimension`, and the full extent of the other. */
static rocfft_field create_line_field(int dimension, size_t position) {
  size_t lower[3] = {0}, upper[3] = {N, N, 1};
  lower[dimension] = position;
  upper[dimension] = position + 1;
  rocfft_brick brick = nullptr;
  rocfft_field field = nullptr;
  EXPECT(rocfft_brick_create(&brick, lower, upper, (size_t[]){1, 1, N}, 3, 0), success);
  EXPECT(rocfft_field_create(&field), success);
  EXPECT(rocfft_field_add_brick(field, brick), success);
  rocfft_brick_destroy(brick);
  return field;
}

static rocfft_plan_description create_description(int rank) {
  rocfft_plan_description description = nullptr;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  EXPECT(rocfft_plan_description_create(&description), success);
  EXPECT(rocfft_plan_description_set_comm(description, rocfft_comm_mpi, &communicator), success);
  MPI_Comm_free(&communicator);
  if (rank == 0)
    return description;
  rocfft_field row = create_line_field(1, (size_t)rank - 1), column = create_line_field(0, (size_t)rank - 1);
  EXPECT(rocfft_plan_description_add_infield(description, row), success);
  EXPECT(rocfft_plan_description_add_outfield(description, column), success);
  rocfft_field_destroy(row);
  rocfft_field_destroy(column);
  return description;
}

static rocfft_status try_create_plan(rocfft_plan *plan, size_t batch, rocfft_plan_description description) {
  return rocfft_plan_create(plan, rocfft_placement_notinplace, rocfft_transform_type_complex_forward,
                            rocfft_precision_double, 2, (size_t[]){N, N}, batch, description);
}

int main(void) {
  int rank = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  rocfft_plan_description description = create_description(rank);
  rocfft_plan plan = nullptr;
  expect_at(__LINE__, try_create_plan(&plan, rank == 2 ? 0 : 1, description) ==
                          (rank == 2 ? rocfft_status_invalid_arg_value : rocfft_status_failure));
  EXPECT(try_create_plan(&plan, 1, description), success);
  rocfft_plan_description_destroy(description);

  /* An impulse in row 1 and column 2. */
  double complex input[N] = {[2] = rank - 1 == 1}, output[N] = {0};
  EXPECT(rocfft_execute(plan, rank ? (void *[]){input} : nullptr, rank ? (void *[]){output} : nullptr, nullptr),
         success);
  for (int row = 0; rank && row < N; row++)
    expect_at(__LINE__, cabs(output[row] - cexp(-2 * M_PI * I * (row + 2 * (rank - 1)) / N)) < 1e-14);
  rocfft_plan_destroy(plan);
  MPI_Finalize();
  return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
