/* Precomputes a strip's memory moves for accesses whose offsets depend only on the thread index. Threads that are
 * contiguous in memory or read the same element move as whole chunks. The others use the longest possible
 * block copies. */
#include <string.h>

#include "library/backend/cpu/lowering/lowering.h"

enum { HOST_LINE_BYTES = 64 };

/* The per-strip patterns of the accesses that have the same offset node and the same fields here. */
struct pattern_set {
  struct pattern_set *next;
  const int64_t *may_hold;
  uint8_t storage, width;
  bool is_load;
  struct access_pattern strips[];
};

struct pattern_builder {
  const int64_t *offsets, *may_hold; /* per thread of the strip */
  int32_t thread_count, scalar_bytes, width;
  int32_t chunk_threads;
  bool is_direct, is_load; /* is_direct: the memory format equals the slot format */
  /* The index of the next move in each list. The first pass has null `moves`, and only counts. */
  struct memory_move *moves;
  uint16_t next[MOVE_LIST_COUNT];
  uint16_t active;
};

bool can_use_access_pattern(const struct lowering *lowering, const struct ir_node *access) {
  const bool local = ir_is_local_access(access);
  if (lowering->module->checked ||
      (local ? access->operand[IR_OPERAND_POINTER] != 0 : access->op == IR_CALL_LOAD || access->op == IR_CALL_STORE))
    return false;
  const ir_value offset = access->operand[IR_OPERAND_OFFSET];
  const int64_t max_offset = INT32_MAX / MAX_ELEMENT_BYTES;
  return !offset || (lowering->node_info[offset].thread_values && lowering->nodes[offset].low > -max_offset &&
                     lowering->nodes[offset].high < max_offset);
}

static bool is_active(const struct pattern_builder *builder, int32_t thread) {
  return thread < builder->thread_count && (!builder->may_hold || builder->may_hold[thread]);
}

/* Returns the number of consecutive active threads in [first, end) that are `stride` scalars apart. */
static int32_t measure_run(const struct pattern_builder *builder, int32_t first, int32_t end, int64_t stride) {
  int32_t thread = first;
  while (thread < end && is_active(builder, thread) &&
         builder->offsets[thread] == builder->offsets[first] + (thread - first) * stride)
    thread++;
  return thread - first;
}

static void add_move(struct pattern_builder *builder, int list, int32_t frame_offset, int32_t memory_offset) {
  if (builder->moves)
    builder->moves[builder->next[list]] = (struct memory_move){frame_offset, memory_offset};
  builder->next[list]++;
}

static int32_t get_memory_offset(const struct pattern_builder *builder, int32_t thread) {
  return (int32_t)builder->offsets[thread] * builder->scalar_bytes;
}

/* Covers a run of contiguous threads with block copies of one size. The last copy may overlap the previous one. */
static void add_run(struct pattern_builder *builder, int32_t first, int32_t length) {
  const int32_t element_bytes = builder->scalar_bytes * builder->width;
  const int32_t bytes = length * element_bytes;
  int list = BLOCK_COPIES;
  int32_t size = CHUNK_BYTES;
  for (; size > bytes; size /= 2)
    list++;
  for (int32_t covered_bytes = 0; covered_bytes < bytes; covered_bytes += size) {
    const int32_t copy_offset = covered_bytes + size > bytes ? bytes - size : covered_bytes;
    add_move(builder, list, first * element_bytes + copy_offset, get_memory_offset(builder, first) + copy_offset);
  }
}

static void add_chunk(struct pattern_builder *builder, int32_t first) {
  const int32_t thread_count = builder->chunk_threads;
  const int32_t end = first + thread_count;
  const int32_t frame_offset = first / thread_count * CHUNK_BYTES;
  int32_t active = thread_count;
  if (builder->is_direct && measure_run(builder, first, end, builder->width) == thread_count) {
    add_move(builder, CHUNKS_CONTIGUOUS, frame_offset, get_memory_offset(builder, first));
  } else if (builder->is_direct && builder->is_load && measure_run(builder, first, end, 0) == thread_count) {
    add_move(builder, CHUNKS_BROADCAST, frame_offset, get_memory_offset(builder, first));
  } else {
    for (int32_t thread = first; thread < end;) {
      const int32_t length = measure_run(builder, thread, end, builder->width);
      if (length)
        add_run(builder, thread, length);
      else
        active--;
      thread += length ? length : 1;
    }
    add_move(builder, active == thread_count ? CHUNKS_FULL : active ? CHUNKS_PARTIAL : CHUNKS_EMPTY, frame_offset, 0);
  }
  builder->active += active;
}

static void add_chunks(struct pattern_builder *builder) {
  builder->active = 0;
  for (int32_t first = 0; first < builder->thread_count; first += builder->chunk_threads)
    add_chunk(builder, first);
  int32_t last = 0;
  for (int32_t thread = 0, count = 0; thread < builder->thread_count; thread++) {
    const int32_t memory_offset = get_memory_offset(builder, thread);
    if (is_active(builder, thread) && (!count || memory_offset < last || memory_offset - last >= HOST_LINE_BYTES)) {
      add_move(builder, CACHE_LINES, 0, last = memory_offset);
      count++;
    }
  }
}

static struct access_pattern make_pattern(const struct lowering *lowering, const struct pattern_set *set,
                                          const int64_t *all_offsets, int32_t strip) {
  struct arena *const arena = &lowering->module->arena;
  const int32_t first = strip * lowering->strip_width;
  const int32_t thread_count = count_strip_threads(lowering, strip);
  int64_t *const offsets = ARENA_NEW(arena, int64_t, (size_t)thread_count);
  if (all_offsets)
    memcpy(offsets, all_offsets + first, (size_t)thread_count * sizeof *offsets);
  struct pattern_builder builder = {.offsets = offsets,
                                    .may_hold = set->may_hold ? set->may_hold + first : nullptr,
                                    .thread_count = thread_count,
                                    .scalar_bytes = ir_storage_bytes(set->storage),
                                    .width = set->width,
                                    .chunk_threads = CHUNK_BYTES / (set->storage == IR_STORAGE_F64 ? 8 : 4),
                                    .is_direct = set->storage == IR_STORAGE_F32 || set->storage == IR_STORAGE_F64,
                                    .is_load = set->is_load};
  add_chunks(&builder);
  struct access_pattern pattern = {.active = builder.active, .offsets = offsets};
  for (int list = 0; list < MOVE_LIST_COUNT; list++) {
    pattern.list_starts[list + 1] = pattern.list_starts[list] + builder.next[list];
    builder.next[list] = pattern.list_starts[list];
  }
  pattern.moves = builder.moves = ARENA_NEW(arena, struct memory_move, pattern.list_starts[MOVE_LIST_COUNT]);
  add_chunks(&builder);
  return pattern;
}

const struct access_pattern *get_access_pattern(struct lowering *lowering, const struct ir_node *access,
                                                int32_t strip) {
  struct node_info *const offset = &lowering->node_info[access->operand[IR_OPERAND_OFFSET]];
  const int64_t *const may_hold = lowering->node_info[access->operand[IR_OPERAND_PREDICATE]].may_hold;
  const bool is_load = access->op == IR_LOAD || access->op == IR_LOAD_LOCAL;
  for (const struct pattern_set *set = offset->patterns; set; set = set->next)
    if (set->may_hold == may_hold && set->storage == access->storage && set->width == access->width &&
        set->is_load == is_load)
      return &set->strips[strip];

  struct pattern_set *const set =
      arena_allocate(&lowering->module->arena, 1, sizeof *set + (size_t)lowering->strip_count * sizeof *set->strips);
  *set = (struct pattern_set){offset->patterns, may_hold, access->storage, access->width, is_load};
  offset->patterns = set;
  for (int32_t strip_index = 0; strip_index < lowering->strip_count; strip_index++)
    set->strips[strip_index] = make_pattern(lowering, set, offset->thread_values, strip_index);
  return &set->strips[strip];
}
