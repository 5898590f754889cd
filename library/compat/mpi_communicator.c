/* Opens libtreefft_mpi, and duplicates communicators through its transport. */
#include "library/compat/mpi_communicator.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "shared/support/error.h"

#define STRINGIFY(value) #value
#define LIBRARY_NAME(major) "libtreefft_mpi.so." STRINGIFY(major)

/* The library is in libtreefft's directory. It stays open, as MPI cannot be unloaded. */
static treefft_status find_transport(const treefft_transport **transport) {
  Dl_info core_library = {0};
  const char *const slash = dladdr(treefft_version(), &core_library) && core_library.dli_fname
                                ? strrchr(core_library.dli_fname, '/')
                                : nullptr;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s" LIBRARY_NAME(TREEFFT_VERSION_MAJOR),
           slash ? (int)(slash + 1 - core_library.dli_fname) : 0, slash ? core_library.dli_fname : "");
  void *const library = dlopen(path, RTLD_NOW);
  void *const symbol = library ? dlsym(library, "treefft_mpi_transport") : nullptr;
  if (!symbol)
    return FAIL(TREEFFT_UNSUPPORTED, "cannot load treefft's MPI library: %s", dlerror());
  *transport = ((const treefft_transport *(*)(void))symbol)();
  return TREEFFT_SUCCESS;
}

void mpi_communicator_close(struct mpi_communicator *communicator) {
  if (communicator->channel)
    communicator->transport->close(communicator->channel);
  *communicator = (struct mpi_communicator){};
}

treefft_status mpi_communicator_replace(struct mpi_communicator *communicator, const void *group) {
  struct mpi_communicator duplicate = {};
  TRY(find_transport(&duplicate.transport));
  const char *const cause = duplicate.transport->open(group, &duplicate.channel, &duplicate.member);
  if (cause)
    return FAIL(TREEFFT_DEVICE_ERROR, "cannot duplicate the MPI communicator: %s", cause);
  mpi_communicator_close(communicator);
  *communicator = duplicate;
  return TREEFFT_SUCCESS;
}
