/* treefft: transforms of arrays that are cut into bricks, over several devices and several processes.
 *
 * As in treefft.h, zero means default and the `reserved` members must stay zero. treefft/mpi.h adds MPI. */
#ifndef TREEFFT_DISTRIBUTED_H
#define TREEFFT_DISTRIBUTED_H

#include "operator.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TREEFFT_MAX_DISTRIBUTED_RANK 3

/* The elements of the input or the output with lower <= index < upper on every axis. It may be empty. The halved axis
 * of a real transform's spectrum has the extent n / 2 + 1. */
typedef struct treefft_brick {
  size_t lower[TREEFFT_MAX_RANK], upper[TREEFFT_MAX_RANK];
  size_t batch_lower, batch_upper; /* an upper bound of zero means the problem's batch */
  /* As in treefft_layout, relative to the brick's first element. In place, the default strides pad the rows of a real
   * brick if it spans the whole halved axis. */
  int64_t strides[TREEFFT_MAX_RANK];
  int64_t batch_stride;
  int64_t offset;
  int device;
  uint64_t reserved[8];
} treefft_brick;

/* What a transport reports about the calling process. */
typedef struct treefft_member {
  int rank, size;
  bool cuda_memory, hip_memory; /* whether message buffers may be in that back end's device memory */
  uint64_t reserved[8];
} treefft_member;

/* The message-passing interface. Each function returns null on success, or else an error message that stays valid after
 * the call. */
typedef struct treefft_transport {
  /* Collective. A channel's messages must not match those of any other channel. A channel can itself be passed as
   * `group`. */
  const char *(*open)(const void *group, void **channel, treefft_member *member);
  void (*close)(void *channel);
  /* Collective, on host memory: an all-reduce, a broadcast and an all-gather. */
  const char *(*minimum)(void *channel, int64_t *value);
  const char *(*broadcast)(void *channel, void *data, int bytes, int root);
  const char *(*gather)(void *channel, const void *own, int bytes, void *all);
  /* Preallocates for this many pending messages, so that send() and receive() cannot run out of memory. */
  const char *(*reserve)(void *channel, size_t messages);
  /* Nonblocking. Messages between two ranks match in the order in which they are started. */
  const char *(*send)(void *channel, const void *data, int bytes, int rank);
  const char *(*receive)(void *channel, void *data, int bytes, int rank);
  /* Makes progress on the pending messages. With `finish`, waits for all of them. */
  const char *(*progress)(void *channel, bool finish);
  uint64_t reserved[8];
} treefft_transport;

/* This process's part of a problem. Every element of the input, and of the output, is in exactly one brick of one
 * process. */
typedef struct treefft_distribution {
  const treefft_brick *inputs, *outputs;
  size_t input_count, output_count;
  const treefft_transport *transport; /* null for one process */
  const void *group;                  /* for MPI, the address of an MPI_Comm. It is only read during planning */
  size_t chunk_bytes;                 /* the minimum size of a chunk of an exchange. The default is 4 MiB */
  size_t message_bytes;               /* longer messages are split. The default and maximum is 1 GiB */
  bool staged;                        /* send through pinned host memory even if device memory would work */
  /* Only for an operator, which takes no bricks: bit i gives device i a part. Zero means the current device. Every
   * process must have the same number of parts. */
  uint64_t device_mask;
  uint64_t reserved[15];
} treefft_distribution;

/* Proposes the bricks of owner `part` of `parts`, packed and on device 0: slabs if there are enough planes, and
 * otherwise pencils. A `transposed` spectrum (the output of a forward transform, the input of an inverse) is cut along
 * different axes than the other side, which saves an exchange. The order of the axes does not change. */
TREEFFT_API treefft_status treefft_bricks_propose(const treefft_problem *problem, int parts, int part, bool transposed,
                                                  treefft_brick *input, treefft_brick *output);

/* A plan owns its work memory, so concurrent executions of one plan are serialised. */
typedef struct treefft_distributed_plan treefft_distributed_plan;

/* Collective: it fails on all ranks or on none. In problem->input and problem->output, only `planar` and `expression`
 * may be set. */
TREEFFT_API treefft_status treefft_distributed_create(treefft_distributed_plan **plan, const treefft_problem *problem,
                                                      const treefft_distribution *distribution,
                                                      const treefft_options *options);
/* Collective. Accepts null. */
TREEFFT_API void treefft_distributed_destroy(treefft_distributed_plan *plan);
/* This process's stages and exchanges as text, with their local plans. It is valid until the plan is destroyed. */
TREEFFT_API const char *treefft_distributed_text(const treefft_distributed_plan *plan);

typedef struct treefft_distributed_info {
  size_t work_bytes;   /* on all of this process's devices */
  size_t pinned_bytes; /* of pinned host memory, in this process */
  size_t sent_bytes;   /* that this process's bricks send to other bricks in one execution */
  size_t total_bytes;  /* sent_bytes summed over all processes */
  int exchanges;
  uint64_t reserved[16];
} treefft_distributed_info;

TREEFFT_API treefft_status treefft_distributed_get(const treefft_distributed_plan *plan,
                                                   treefft_distributed_info *info);

/* Collective: it fails on all ranks or on none. It starts after the work on `stream` and on the devices' default
 * streams, and returns when the output is complete.
 *
 * `inputs` and `outputs` have one pointer for each brick, aligned to a scalar. Planar bricks have two, the real parts
 * first. In place, `outputs` is ignored, and output brick i uses the pointers of input brick i. Any other provable
 * overlap between bricks is refused, unless both are inputs that the plan only reads. */
TREEFFT_API treefft_status treefft_distributed_execute(treefft_distributed_plan *plan, void *const *inputs,
                                                       void *const *outputs, void *stream);

/* Collective. The plan divides the operator's arrays among the parts, which are the devices of all processes. Every
 * process passes the same description: that of the whole grid, with no strides. */
TREEFFT_API treefft_status treefft_distributed_operator_create(treefft_distributed_plan **plan,
                                                               const treefft_operator *description,
                                                               const treefft_distribution *distribution,
                                                               const treefft_options *options);
/* The packed brick of arrays[array] that this process's part number `part` holds. It has the index 0 on an axis that
 * the array lacks. The brick of a sparse array is a box of grid positions: the part holds the elements within it, in
 * the order of `indices`. */
TREEFFT_API treefft_status treefft_distributed_operator_get_brick(const treefft_distributed_plan *plan, int part,
                                                                  int array, treefft_brick *brick);
/* Collective, and synchronous like treefft_distributed_execute(). `arrays` has a pointer for each array of the first
 * part, then for each of the next. That of an empty brick is ignored. `scalars` must be equal on all processes. */
TREEFFT_API treefft_status treefft_distributed_operator_execute(treefft_distributed_plan *plan, void *const *arrays,
                                                                const double *scalars, void *stream);

#ifdef __cplusplus
}
#endif

#endif
