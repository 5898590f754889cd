/* The process group of all ranks of MPI_COMM_WORLD. */
#include <mpi.h>

#include "clients/distributed/process_group.h"
#include "treefft/mpi.h"

static MPI_Comm world_communicator;

void process_group_initialize(struct process_group *processes) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world_communicator = MPI_COMM_WORLD;
  *processes = (struct process_group){0};
  MPI_Comm_rank(world_communicator, &processes->rank);
  MPI_Comm_size(world_communicator, &processes->rank_count);
}

void process_group_finalize(void) { MPI_Finalize(); }

void process_group_set_transport(treefft_distribution *distribution) {
  distribution->transport = treefft_mpi_transport();
  distribution->group = &world_communicator;
}

static double reduce_over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, world_communicator);
  return value;
}

double process_group_sum(double value) { return reduce_over_ranks(value, MPI_SUM); }
double process_group_max(double value) { return reduce_over_ranks(value, MPI_MAX); }
