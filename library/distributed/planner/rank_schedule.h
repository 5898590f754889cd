/* A rank schedule is one rank's part of a redistribution plan: passes over memory blocks, and transfers between those
 * blocks. Building it needs no device; the executor adds the devices, executables and memory. */
#pragma once

#include "library/distributed/planner/redistribution_plan.h"
#include "library/runtime/executable.h"

/* The phases of a stage, in order. Lifetimes are measured in ticks: tick = stage * PHASE_COUNT + phase. */
enum stage_phase { PHASE_UNPACK, PHASE_TRANSFORM, PHASE_PACK, PHASE_EXCHANGE, PHASE_COUNT };

/* Blocks ARRAY_INPUT and ARRAY_OUTPUT are the caller's bricks. Each phase can add one scratch block for its result, and
 * one for its local plans' work buffer. */
constexpr int FIRST_SCRATCH = ARRAY_OUTPUT + 1;
constexpr int MAX_BLOCKS = FIRST_SCRATCH + 2 * PHASE_COUNT * MAX_STAGES;

struct memory_block {
  int64_t bytes;
  int first_tick, last_tick; /* of its first write and its last read */
  bool is_local_work;        /* it is a local plan's work buffer */
  bool in_output;            /* it is a scratch block that uses the output brick's memory */
  int64_t offset;            /* in bytes, in the partition's work memory; for a brick, from the caller's pointer */
};

struct block_address {
  int block;
  int64_t offset; /* in bytes; planar data has the same offset in both of its arrays */
};

/* The input or the output of a local pass. */
struct pass_operand {
  struct block_address address;
  struct box box;
  /* Null unless the packing is PACKING_TABLE. The strides are then those of overlaps->box, and the table maps each
   * element into its overlap. */
  const struct overlap_list *overlaps;
};

/* One execution of a single-device plan. */
struct local_pass {
  struct local_pass *next;
  int stage, chunk;
  enum stage_phase phase;
  treefft_problem problem; /* unresolved. It has the axes of a box, and one more of length 1 for a copy to transform */
  struct pass_operand side[2];
  bool copies_reals;     /* as planar complex data whose real and imaginary parts are the same memory */
  bool applies_twiddles; /* it multiplies its output by the twiddles of the four-step split */
  bool conjugate;
  int work_block;
  /* Set by the executor: */
  struct executable *executable;
  const char *text; /* the executable's tree */
  struct piece_table table[2];
};

/* The passes and the memory of one partition. */
struct partition_schedule {
  int partition;
  struct local_pass *passes;
  struct overlap_list overlaps[MAX_STAGES][2]; /* what it receives before each stage, and sends after it */
  int last_pass_tick[MAX_STAGES];              /* the exchange's tick if the stage has no pass */
  int block_count;
  struct memory_block block[MAX_BLOCKS];
  /* Set by schedule_list_assign_memory(): */
  int64_t work_offset, work_bytes; /* in its device's work memory */
  uint32_t pipelined_stages; /* the mask of the stages whose exchange has the memory to start during the transform */
};

enum { SENDER, RECEIVER };
/* A local transfer has both ends on this rank. The others go through the transport. */
enum transfer_kind { TRANSFER_LOCAL, TRANSFER_SEND, TRANSFER_RECEIVE };

/* One chunk of one overlap. */
struct transfer {
  enum transfer_kind kind;
  int chunk;
  int partition[2];                /* indexed by SENDER and RECEIVER */
  struct block_address address[2]; /* each is valid only if its partition is this rank's */
  int64_t bytes;
  int64_t pinned_offset; /* of a staged message; set by the executor */
};

struct exchange {
  int64_t count;
  struct transfer *transfer; /* in the same relative order on every rank, so that messages match */
  int64_t sent_bytes;        /* from this rank's partitions to other partitions */
};

struct rank_schedule {
  struct redistribution_plan plan;
  int partition_count;
  struct partition_schedule *partition_schedule; /* for consecutive partitions */
  struct exchange exchange[MAX_STAGES];
};

/* The schedules that a rank runs in sequence, one for each round. All are for the same partitions. */
struct schedule_list {
  struct redistribution_plan plan; /* that they implement together */
  int count;
  struct rank_schedule *schedule;
};

/* These four run under arena_run(). */
struct rank_schedule rank_schedule_build(struct arena *arena, const struct redistribution_plan *plan, int rank);
void partition_schedule_build(struct arena *arena, const struct redistribution_plan *plan, int partition,
                              struct partition_schedule *partition_schedule);
/* The list is empty if round_count > 1 and the plan cannot run in rounds. */
struct schedule_list schedule_list_build(struct arena *arena, const struct redistribution_plan *plan, int rank,
                                         int round_count);
const char *schedule_list_print(struct arena *arena, const struct schedule_list *schedules);

/* Assigns every block an offset. The local plans' work buffers count as empty until the executor has set their sizes.
 * Returns whether each of the rank's devices is within its work_limit_bytes. */
bool schedule_list_assign_memory(const struct schedule_list *schedules);

/* Returns null if `partition` belongs to another rank. */
static inline struct partition_schedule *rank_schedule_find_partition(const struct rank_schedule *schedule,
                                                                      int partition) {
  const int index = partition - schedule->partition_schedule->partition;
  return index >= 0 && index < schedule->partition_count ? &schedule->partition_schedule[index] : nullptr;
}

/* Whether the stage's exchange may send a chunk while later chunks are computed. */
static inline bool rank_schedule_is_pipelined(const struct rank_schedule *schedule, int stage) {
  for (int p = 0; p < schedule->partition_count; p++)
    if (!(schedule->partition_schedule[p].pipelined_stages >> stage & 1))
      return false;
  return true;
}
