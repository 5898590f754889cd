/* The transport over MPI: nonblocking byte messages on a duplicate of the caller's communicator. */
#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include "shared/support/environment.h"
#include "shared/support/error.h"
#include "treefft/mpi.h"

struct channel {
  MPI_Comm communicator; /* first, so that a channel can be passed to open() as a group */
  MPI_Request *requests;
  int count;
};

static const char *get_error_message(int error) {
  static thread_local char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (error == MPI_SUCCESS)
    return nullptr;
  return MPI_Error_string(error, text, &length) == MPI_SUCCESS ? text : "unknown MPI error";
}

static bool is_mpi_initialized(void) {
  int initialised = 0, finalised = 0;
  return MPI_Initialized(&initialised) == MPI_SUCCESS && MPI_Finalized(&finalised) == MPI_SUCCESS && initialised &&
         !finalised;
}

/* Open MPI and MPICH report their GPU support, and Cray's MPICH has an environment variable for it.
 * TREEFFT_MPI_GPU_AWARE overrides them. */
static treefft_status detect_gpu_support(treefft_member *member) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  member->cuda_memory = MPIX_Query_cuda_support();
#endif
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  member->hip_memory = MPIX_Query_rocm_support();
#endif
#ifdef CRAY_MPICH_VERSION
  TRY(environment_get_boolean("MPICH_GPU_SUPPORT_ENABLED", &member->cuda_memory));
  member->hip_memory = member->cuda_memory;
#elif defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40002000 /* 4.0.2 */
  member->cuda_memory = MPIX_Query_cuda_support();
  member->hip_memory = MPIX_Query_hip_support();
#endif
  TRY(environment_get_boolean("TREEFFT_MPI_GPU_AWARE", &member->cuda_memory));
  return environment_get_boolean("TREEFFT_MPI_GPU_AWARE", &member->hip_memory);
}

static void channel_close(void *opaque) {
  struct channel *const channel = opaque;
  if (is_mpi_initialized())
    MPI_Comm_free(&channel->communicator);
  free(channel->requests);
  free(channel);
}

static const char *channel_open(const void *group, void **opaque, treefft_member *member) {
  *opaque = nullptr;
  if (!is_mpi_initialized())
    return "MPI is not initialised, or has been finalised";
  if (!group || *(const MPI_Comm *)group == MPI_COMM_NULL)
    return "distribution.group is NULL or points to MPI_COMM_NULL";
  MPI_Comm communicator = MPI_COMM_NULL;
  int error = MPI_Comm_dup(*(const MPI_Comm *)group, &communicator);
  if (error)
    return get_error_message(error);
  struct channel *const channel = calloc(1, sizeof *channel);
  *member = (treefft_member){};
  const bool has_valid_settings = detect_gpu_support(member) == TREEFFT_SUCCESS;
  int all_succeeded = channel && has_valid_settings;
  MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
  error = MPI_Allreduce(MPI_IN_PLACE, &all_succeeded, 1, MPI_INT, MPI_MIN, communicator);
  if (error || !channel || !all_succeeded) {
    MPI_Comm_free(&communicator);
    free(channel);
    if (!has_valid_settings)
      return error_get_message();
    return error ? get_error_message(error) : "a rank is out of host memory, or has an invalid TREEFFT_MPI_GPU_AWARE";
  }
  channel->communicator = communicator;
  MPI_Comm_rank(communicator, &member->rank);
  MPI_Comm_size(communicator, &member->size);
  *opaque = channel;
  return nullptr;
}

static MPI_Comm get_communicator(void *channel) { return ((struct channel *)channel)->communicator; }

static const char *channel_minimum(void *channel, int64_t *value) {
  return get_error_message(MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MIN, get_communicator(channel)));
}

static const char *channel_broadcast(void *channel, void *data, int bytes, int root) {
  return get_error_message(MPI_Bcast(data, bytes, MPI_BYTE, root, get_communicator(channel)));
}

static const char *channel_gather(void *channel, const void *own, int bytes, void *all) {
  return get_error_message(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, get_communicator(channel)));
}

static const char *channel_reserve(void *opaque, size_t messages) {
  struct channel *const channel = opaque;
  free(channel->requests);
  channel->requests = messages <= INT_MAX ? calloc(messages, sizeof(MPI_Request)) : nullptr;
  return channel->requests ? nullptr : "out of host memory for the MPI requests";
}

static MPI_Request *add_request(struct channel *channel) {
  channel->requests[channel->count] = MPI_REQUEST_NULL;
  return &channel->requests[channel->count++];
}

static const char *channel_send(void *channel, const void *data, int bytes, int rank) {
  return get_error_message(MPI_Isend(data, bytes, MPI_BYTE, rank, 0, get_communicator(channel), add_request(channel)));
}

static const char *channel_receive(void *channel, void *data, int bytes, int rank) {
  return get_error_message(MPI_Irecv(data, bytes, MPI_BYTE, rank, 0, get_communicator(channel), add_request(channel)));
}

static const char *channel_progress(void *opaque, bool finish) {
  struct channel *const channel = opaque;
  const int count = channel->count;
  int done = 0;
  if (!count)
    return nullptr;
  if (!finish)
    return get_error_message(MPI_Testall(count, channel->requests, &done, MPI_STATUSES_IGNORE));
  channel->count = 0;
  return get_error_message(MPI_Waitall(count, channel->requests, MPI_STATUSES_IGNORE));
}

int64_t treefft_mpi_convert_communicator(int fortran_handle) {
  static_assert(sizeof(MPI_Comm) <= sizeof(int64_t), "the result must hold a communicator");
  const union {
    MPI_Comm communicator;
    int64_t storage;
  } result = {MPI_Comm_f2c(fortran_handle)};
  return result.storage;
}

const treefft_transport *treefft_mpi_transport(void) {
  static const treefft_transport transport = {.open = channel_open,
                                              .close = channel_close,
                                              .minimum = channel_minimum,
                                              .broadcast = channel_broadcast,
                                              .gather = channel_gather,
                                              .reserve = channel_reserve,
                                              .send = channel_send,
                                              .receive = channel_receive,
                                              .progress = channel_progress};
  return &transport;
}
