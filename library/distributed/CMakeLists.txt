treefft_layer(distributed . geometry planner executor operator USES treefft_runtime)

# A library of its own, so that only the programs that use MPI load it.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "MPI was not found: libtreefft_mpi and treefft-bench-mpi are left out")
  return()
endif()
set_target_properties(MPI::MPI_C PROPERTIES IMPORTED_GLOBAL ON)
add_library(treefft_mpi SHARED mpi/transport.c)
add_library(treefft::mpi ALIAS treefft_mpi)
target_link_libraries(treefft_mpi PUBLIC MPI::MPI_C PRIVATE treefft_shared)
set_target_properties(treefft_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Cray's MPICH accepts device memory only if its GPU transport layer is loaded. It looks the functions up at run time, so
# the linker sees no use of the library. Cray installs both vendors' layers on every machine.
if(TREEFFT_HIP AND TREEFFT_HIP_INCLUDE_DIR)
  set(gtl_name mpi_gtl_hsa)
elseif(TREEFFT_CUDA AND TREEFFT_CUDA_INCLUDE_DIR)
  set(gtl_name mpi_gtl_cuda)
endif()
if(gtl_name)
  find_library(TREEFFT_MPI_GTL_LIBRARY ${gtl_name} PATHS ENV CRAY_MPICH_ROOTDIR PATH_SUFFIXES gtl/lib NO_DEFAULT_PATH
               DOC "Cray's GPU transport layer, or OFF")
endif()
if(TREEFFT_MPI_GTL_LIBRARY)
  message(STATUS "libtreefft_mpi links ${TREEFFT_MPI_GTL_LIBRARY}")
  target_link_options(treefft_mpi PRIVATE LINKER:--push-state,--no-as-needed,${TREEFFT_MPI_GTL_LIBRARY},--pop-state)
endif()
