/* A duplicate of a caller's MPI communicator. libtreefft_mpi is opened only for one, so other programs never load MPI.
 */
#pragma once

#include "treefft/distributed.h"

/* Zeroed, it stands for a single process. */
struct mpi_communicator {
  const treefft_transport *transport;
  void *channel;
  treefft_member member;
};

/* Collective. Replaces the communicator with a duplicate of the MPI_Comm at `group`. A failure changes nothing, and
 * leaves its cause in error_get_message(). */
treefft_status mpi_communicator_replace(struct mpi_communicator *communicator, const void *group);
/* Collective. It leaves the communicator zeroed. */
void mpi_communicator_close(struct mpi_communicator *communicator);
