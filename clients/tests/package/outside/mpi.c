/* A program that links the installed MPI library. */
#include <treefft/mpi.h>

int main(void) { return treefft_mpi_transport() ? 0 : 1; }
