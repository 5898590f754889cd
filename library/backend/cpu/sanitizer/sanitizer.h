/* The sanitizer, which implements the checked mode. Its instructions execute between the interpreter's own, on the
 * launching thread. The check functions record an error message and return false on a fault. */
#pragma once

#include "library/backend/cpu/interpreter/workgroup_state.h"

/* Which thread accessed a unit of local memory, and between which barriers. */
struct access_record {
  uint16_t rank, thread;  /* the thread may be MULTIPLE_THREADS */
  uint32_t barrier_epoch; /* 1 + the barriers that the workgroup had passed; zero means never accessed */
  uint16_t phase;         /* the cluster barriers that it had passed, so it is odd during an exchange */
  bool is_remote;         /* a remote store, which only the cluster barriers order */
};
enum { MULTIPLE_THREADS = UINT16_MAX };

struct local_shadow {
  struct access_record write, read;
};

struct launch_sanitizer {
  const struct profile *profile;
  const struct launch *launch;
  bool has_cluster_exchange; /* the kernel has IR_CLUSTER_BEGIN_EXCHANGE or IR_CLUSTER_END_EXCHANGE */
  int local_shift;           /* log2 of the bytes that one local_shadow covers */
  /* For each argument that has IR_READ_ONLY loads and overlaps a written argument, the usage flags of every two bytes.
   * Null for the others. */
  uint8_t *usage[IR_MAX_ARGUMENTS];
  int tracked_arguments[IR_MAX_ARGUMENTS]; /* the indices of those arguments */
  int tracked_count;
  int64_t clock; /* a logical clock: cluster starts and FETCH_INCREMENT advance it */
};

struct cluster_sanitizer {
  struct local_shadow *local;             /* the shadow of each rank's local memory, concatenated */
  struct workgroup_sanitizer *workgroups; /* by rank */
  int64_t timestamp;                      /* the clock at its start or its last FETCH_INCREMENT */
  bool is_oldest;                         /* whether it has the lowest timestamp among the running clusters */
};

struct workgroup_sanitizer {
  struct launch_sanitizer *launch;
  struct cluster_sanitizer *cluster;
  int64_t received_bytes;       /* from remote stores */
  struct access_record current; /* the record of an access made now, except for its thread */
};

/* One active thread's part of an access. */
struct thread_access {
  int32_t thread, bytes;
  int64_t rank;        /* the rank of the workgroup that owns the local memory */
  int64_t byte_offset; /* from the pointer argument, or from the start of local memory */
};

/* launch.c */
treefft_status run_checked_launch(const struct profile *profile, const struct module *module,
                                  const struct launch *launch);

/* instructions.c */
[[gnu::format(printf, 3, 4)]] bool report_fault(const struct workgroup_state *workgroup, int32_t thread,
                                                const char *format, ...);
bool execute_check(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction);
bool record_synchronization(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction);
bool check_exit(const struct workgroup_state *workgroup);

/* global_memory.c */
void poison_memory(void *memory, size_t bytes);
/* Allocates sanitizer->usage, which the caller frees. Returns false if memory ran out. */
bool track_read_only_arguments(struct launch_sanitizer *sanitizer, const struct ir_kernel *kernel);
bool check_global_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                         const struct thread_access *access);

/* local_memory.c */
bool check_local_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                        const struct thread_access *access);

/* cluster_exchange.c: for kernels with cluster barriers. `bytes` is the barrier's operand. */
bool check_exchange_barrier(const struct workgroup_state *workgroup, enum ir_cluster_order order, int64_t bytes);
bool check_exchange_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                           const struct thread_access *access);

/* counters.c: counts one wave's request. Global offsets are relative to `pointer`. */
enum { MAX_WAVE_LANES = 64 };
void count_request(const struct profile *profile, enum ir_op op, uintptr_t pointer, const struct thread_access *lanes,
                   int32_t count);
