/* An executor holds a schedule list and the resources that run it: devices, executables, memory and streams. */
#pragma once

#include "library/distributed/executor/communicator.h"
#include "library/distributed/planner/rank_schedule.h"

/* The resources of one of this rank's partitions. */
struct partition_context {
  const struct device *device;
  void *work;                         /* the device's work memory, which its last context owns */
  int64_t work_bytes;                 /* zero unless this context is the owner */
  void *compute_stream, *copy_stream; /* null, the default stream, if the plan has no exchange */
  void *chunk_event[MAX_CHUNKS];      /* recorded when a chunk has been computed */
};

struct executor {
  struct communicator communicator;
  struct arena arena; /* holds the schedules and the contexts */
  struct schedule_list schedules;
  int context_count;
  struct partition_context *context; /* in the order of a schedule's partitions */
  bool staged;                       /* messages to and from other ranks go through `pinned` */
  void *pinned;
  int64_t pinned_bytes;
  int64_t max_message_count; /* that are pending at one time */
  /* Its owner provides `pinned` and each context's `work` after executor_allocate(), and reserves the messages. */
  bool uses_external_memory;
};

/* To set an executor up, give each context its device, and call executor_create_executables(),
 * schedule_list_assign_memory() and executor_allocate(), in that order. executor_destroy() may be called after any
 * step. None of these is collective. */
treefft_status executor_create_executables(struct executor *executor, const treefft_options *options);
treefft_status executor_allocate(struct executor *executor);
void executor_destroy(struct executor *executor);
/* Collective. `pointers` has the caller's two lists, indexed by enum array_role. */
treefft_status executor_run(const struct executor *executor, void *const *const pointers[2]);

static inline const struct partition *executor_get_partition(const struct executor *executor, int context_index) {
  const struct schedule_list *const schedules = &executor->schedules;
  return &schedules->plan.field->partition[schedules->schedule->partition_schedule[context_index].partition];
}

/* Creates a pass's executable and tables. */
treefft_status local_pass_prepare(struct local_pass *pass, const struct field *field, const struct device *device,
                                  const treefft_options *options);
