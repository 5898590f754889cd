/* treefft over MPI. Programs that include this link libtreefft_mpi; libtreefft itself never loads MPI. */
#ifndef TREEFFT_MPI_H
#define TREEFFT_MPI_H

#include "distributed.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For treefft_distribution's `transport`. Its `group` is then the address of an MPI_Comm, which a plan duplicates. */
TREEFFT_API const treefft_transport *treefft_mpi_transport(void);
/* For Fortran: an integer that holds the MPI_Comm of a Fortran handle, so that its address can be a `group`. */
TREEFFT_API int64_t treefft_mpi_convert_communicator(int fortran_handle);

#ifdef __cplusplus
}
#endif

#endif
