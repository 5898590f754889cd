/* A real 3D transform over all MPI ranks: the input is a plane wave, and one rank finds its peak in the spectrum.
 *
 *   mpirun -n 4 treefft-sample-mpi */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <treefft/mpi.h>

enum { N = 48 };
static const size_t wave[3] = {3, 40, 5};

static void check_status(treefft_status status) {
  if (status == TREEFFT_SUCCESS)
    return;
  fprintf(stderr, "%s\n", treefft_last_error());
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static size_t get_volume(const treefft_brick *brick) {
  return (brick->upper[0] - brick->lower[0]) * (brick->upper[1] - brick->lower[1]) *
         (brick->upper[2] - brick->lower[2]);
}

/* Converts an element's offset in a packed brick to its coordinates in the whole array. */
static void get_coordinates(const treefft_brick *brick, size_t index, size_t coordinates[3]) {
  for (int axis = 2; axis >= 0; axis--) {
    coordinates[axis] = brick->lower[axis] + index % (brick->upper[axis] - brick->lower[axis]);
    index /= brick->upper[axis] - brick->lower[axis];
  }
}

int main(int argc, char **argv) {
  static float host[N * N * (N + 2)];
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &ranks);
  treefft_device_info device;
  check_status(treefft_device_get(&device));
  check_status(treefft_device_set(rank % device.count));

  /* The spectrum is transposed: it is cut along a different axis than the input, so the data is exchanged only once. */
  const treefft_problem problem = {.kind = TREEFFT_R2C, .rank = 3, .shape = {N, N, N}, .norm = TREEFFT_NORM_FORWARD};
  treefft_brick in, out;
  check_status(treefft_bricks_propose(&problem, ranks, rank, true, &in, &out));
  in.device = out.device = rank % device.count;
  const treefft_distribution distribution = {&in, &out, 1, 1, .transport = treefft_mpi_transport(), .group = &world};
  treefft_distributed_plan *plan = nullptr;
  check_status(treefft_distributed_create(&plan, &problem, &distribution, nullptr));
  if (rank == 0)
    fputs(treefft_distributed_text(plan), stdout);

  size_t coordinates[3];
  for (size_t i = 0; i < get_volume(&in); i++) {
    get_coordinates(&in, i, coordinates);
    host[i] = (float)cos(2 * M_PI *
                         (double)(wave[0] * coordinates[0] + wave[1] * coordinates[1] + wave[2] * coordinates[2]) / N);
  }
  void *input = nullptr, *output = nullptr;
  check_status(treefft_allocate(&input, get_volume(&in) * sizeof(float)));
  check_status(treefft_allocate(&output, get_volume(&out) * 2 * sizeof(float)));
  check_status(treefft_copy(input, host, get_volume(&in) * sizeof(float)));
  check_status(treefft_distributed_execute(plan, &input, &output, nullptr));
  check_status(treefft_copy(host, output, get_volume(&out) * 2 * sizeof(float)));

  for (size_t i = 0; i < get_volume(&out); i++) {
    const double magnitude = hypotf(host[2 * i], host[2 * i + 1]);
    get_coordinates(&out, i, coordinates);
    if (magnitude > 1e-4)
      printf("Rank %d has a peak of %.4f at (%zu, %zu, %zu)\n", rank, magnitude, coordinates[0], coordinates[1],
             coordinates[2]);
  }
  treefft_free(input);
  treefft_free(output);
  treefft_distributed_destroy(plan);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
