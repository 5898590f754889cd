/* Fusion modes: how one kernel runs its tile programs. */
#pragma once

#include "kernels/description/operand.h"
#include "shared/support/arena.h"
#include "shared/support/integer_math.h"

constexpr int MAX_FUSED_PASSES = 3;

/* The table of fusion modes: X(mode, name of its traits). Each is defined, with its meaning, in kernels/launch/. */
#define FUSION_MODES(X)                                                                                                \
  X(FUSION_NONE, none)                                                                                                 \
  X(FUSION_PIPELINE, pipeline)                                                                                         \
  X(FUSION_CLUSTER, cluster)                                                                                           \
  X(FUSION_CLEAR_COUNTERS, clear_counters)                                                                             \
  X(FUSION_MAP_REDUCE, map_reduce)

enum fusion_mode : int8_t {
#define X(mode, name) mode,
  FUSION_MODES(X)
#undef X
};

/* The grid of FUSION_MAP_REDUCE. A workgroup takes one chunk of the terms of `column_count` outputs. */
struct reduction_shape {
  int64_t output_count, term_count, chunk_count;
  int32_t column_count;
  enum ir_type type;
  bool has_adjacent_terms; /* adjacent threads take adjacent terms, and not adjacent outputs */
  int16_t reserved;
};
ASSERT_NO_PADDING(struct reduction_shape, output_count, term_count, chunk_count, column_count, type, has_adjacent_terms,
                  reserved);

static inline int64_t reduction_count_workgroups(const struct reduction_shape *shape) {
  return divide_up(shape->output_count, shape->column_count) * shape->chunk_count;
}

/* What the passes of one kernel share. The planner chooses it, the cost model prices it, and the emitter follows it. */
struct kernel_config {
  enum fusion_mode mode;
  int8_t pass_count;
  bool discards_ring; /* the last pass drops the lines that it has read of the ring buffer from the cache */
  int8_t die_count;   /* if not zero, each run of consecutive tiles goes to one of this many dies */
  int32_t thread_count;
  int32_t resident_workgroups;                   /* on one compute unit: it limits the registers and the local memory */
  int32_t workgroups_per_item[MAX_FUSED_PASSES]; /* by pass; zero without fusion */
  int64_t pipeline_distance;                     /* each pass runs this many tasks behind the one before */
  int64_t ring_slot_count; /* if not zero, the intermediate is a ring buffer that holds this many items */
  int64_t ring_stride;     /* the elements from one slot to the next */
  struct reduction_shape reduction;
};
ASSERT_NO_PADDING(struct kernel_config, mode, pass_count, discards_ring, die_count, thread_count, resident_workgroups,
                  workgroups_per_item, pipeline_distance, ring_slot_count, ring_stride, reduction);

struct kernel_program;
struct table_list;

/* All that the emitter, the planner and the printer know of a fusion mode. */
struct fusion_traits {
  const char *name; /* in wisdom keys, so it never changes; null without fusion */
  enum memory_space intermediate_space;
  int32_t intermediate_row_bytes; /* the rows of a padded intermediate start at multiples of this */
  /* Workgroups take tasks from a counter and wait for other workgroups. The counters are in work memory, and another
   * kernel clears them first. The intermediate should stay in the cache, so the input and output bypass it. */
  bool has_task_queue;

  void (*emit)(struct ir *ir, const struct kernel_program *program, struct table_list *tables);
  /* These are null for a mode that fuses nothing. */
  int64_t (*count_workgroups)(const struct kernel_config *config, int64_t item_count);
  void (*print)(struct text *text, const struct kernel_config *config);
};

#define X(mode, name) extern const struct fusion_traits fusion_##name##_traits;
FUSION_MODES(X)
#undef X

static inline const struct fusion_traits *fusion_get_traits(enum fusion_mode mode) {
#define X(mode, name) &fusion_##name##_traits,
  static const struct fusion_traits *const traits[] = {FUSION_MODES(X)};
#undef X
  return traits[mode];
}

/* Whether the same workgroups run all passes, and exchange the intermediate through their local memory. */
static inline bool fusion_uses_cluster(enum fusion_mode mode) {
  return fusion_get_traits(mode)->intermediate_space == SPACE_CLUSTER;
}

/* A kernel with tile programs may have an attached reduction, which the workgroups after ARGUMENT_LAST_WORKGROUP run.
 */
static inline int64_t kernel_count_attached_workgroups(const struct kernel_config *config) {
  if (!config->pass_count || !config->reduction.output_count)
    return 0;
  return round_up(reduction_count_workgroups(&config->reduction),
                  fusion_uses_cluster(config->mode) ? config->workgroups_per_item[0] : 1);
}
