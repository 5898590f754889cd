/* Assigns offsets to a partition's blocks so as to minimise its work memory. Blocks with disjoint lifetimes share
 * memory, and a packed output brick serves as scratch until it is written. An exchange is pipelined with the preceding
 * transform, which extends its receive block's lifetime, only if the device stays within its bound. */
#include "library/distributed/planner/rank_schedule.h"

#include "shared/support/integer_math.h"

constexpr int BLOCK_ALIGNMENT = 256;

struct block_allocator {
  struct memory_block *block;
  int first_tick[MAX_BLOCKS];
  int count, order[MAX_BLOCKS]; /* the scratch blocks, sorted by first_tick */
  int64_t output_bytes;
  int output_free_tick; /* the first tick at which the output is free */
  int64_t best_bytes;
  uint64_t best_in_output; /* the mask, indexed like `order`, of the blocks that use the output brick */
};

/* Returns zero unless the output brick is contiguous, interleaved and complex. */
static int64_t get_output_scratch_bytes(const struct field *field, int partition) {
  if (box_is_empty(&field->partition[partition].brick[ARRAY_OUTPUT].box))
    return 0;
  const struct strided_array output = field_get_brick_array(field, partition, ARRAY_OUTPUT);
  const bool is_contiguous = output.begin == output.offset && output.end - output.begin == output.count;
  return is_contiguous && !output.real && !output.planar ? output.count * (int64_t)output.element_bytes : 0;
}

static bool lifetimes_intersect(const struct block_allocator *allocator, int a, int b) {
  return allocator->first_tick[a] <= allocator->block[b].last_tick &&
         allocator->first_tick[b] <= allocator->block[a].last_tick;
}

/* Returns the largest sum of simultaneously live blocks, which is a lower bound for any assignment. */
static int64_t compute_peak_bytes(const struct block_allocator *allocator, uint64_t in_output) {
  int64_t peak = 0;
  for (int i = 0; i < allocator->count; i++) {
    int64_t live_bytes = 0;
    for (int j = 0; j <= i; j++)
      if (!(in_output >> j & 1) && lifetimes_intersect(allocator, allocator->order[i], allocator->order[j]))
        live_bytes += round_up(allocator->block[allocator->order[j]].bytes, BLOCK_ALIGNMENT);
    peak = maximum(peak, live_bytes);
  }
  return peak;
}

/* Returns the lowest offset from `offset` up at which block order[i] overlaps no earlier live block. */
static int64_t find_free_offset(const struct block_allocator *allocator, int i, int64_t offset) {
  for (int j = 0; j < i; j++) {
    const struct memory_block *const other = &allocator->block[allocator->order[j]];
    if (!other->in_output && lifetimes_intersect(allocator, allocator->order[i], allocator->order[j]) &&
        offset < other->offset + other->bytes && other->offset < offset + allocator->block[allocator->order[i]].bytes)
      return find_free_offset(allocator, i, round_up(other->offset + other->bytes, BLOCK_ALIGNMENT));
  }
  return offset;
}

/* Blocks alternate between the bottom and the top, which keeps the free memory contiguous. Returns the total bytes. */
static int64_t assign_offsets(const struct block_allocator *allocator, uint64_t in_output) {
  const int64_t peak = compute_peak_bytes(allocator, in_output);
  int64_t total = 0;
  for (int i = 0; i < allocator->count; i++) {
    struct memory_block *const block = &allocator->block[allocator->order[i]];
    block->in_output = in_output >> i & 1;
    block->offset = block->in_output ? 0 : find_free_offset(allocator, i, 0);
    const int64_t top = peak - round_up(block->bytes, BLOCK_ALIGNMENT);
    if (block->offset && find_free_offset(allocator, i, top) == top)
      block->offset = top;
    total = block->in_output ? total : maximum(total, block->offset + block->bytes);
  }
  return total;
}

static void search_output_blocks(struct block_allocator *allocator, int i, uint64_t in_output) {
  if (i == allocator->count) {
    const int64_t bytes = assign_offsets(allocator, in_output);
    allocator->best_in_output = bytes < allocator->best_bytes ? in_output : allocator->best_in_output;
    allocator->best_bytes = minimum(bytes, allocator->best_bytes);
    return;
  }
  search_output_blocks(allocator, i + 1, in_output);
  const int b = allocator->order[i];
  const struct memory_block *const block = &allocator->block[b];
  bool fits = !block->is_local_work && block->bytes <= allocator->output_bytes &&
              allocator->first_tick[b] >= allocator->output_free_tick &&
              block->last_tick < allocator->first_tick[ARRAY_OUTPUT];
  for (int j = 0; j < i; j++)
    fits = fits && !(in_output >> j & 1 && lifetimes_intersect(allocator, b, allocator->order[j]));
  if (fits)
    search_output_blocks(allocator, i + 1, in_output | UINT64_C(1) << i);
}

static int64_t assign_partition_memory(const struct redistribution_plan *plan,
                                       struct partition_schedule *partition_schedule, uint32_t pipelined_stages) {
  const int64_t output_bytes = get_output_scratch_bytes(plan->field, partition_schedule->partition);
  struct block_allocator allocator = {.block = partition_schedule->block,
                                      .output_bytes = output_bytes,
                                      .output_free_tick = plan->field->spec.in_place ? PHASE_COUNT : 0,
                                      .best_bytes = INT64_MAX};
  for (int b = 0; b < partition_schedule->block_count; b++)
    allocator.first_tick[b] = partition_schedule->block[b].first_tick;
  /* In place, the output is free after the input's last read, unless other partitions of a split brick read it. */
  if (allocator.output_free_tick && !plan->field->split_length)
    allocator.output_free_tick = partition_schedule->block[ARRAY_INPUT].last_tick + 1;
  for (int stage = 0; stage + 1 < plan->count; stage++)
    if (pipelined_stages >> stage & 1 && partition_schedule->overlaps[stage + 1][ARRAY_INPUT].count)
      allocator.first_tick[partition_schedule->overlaps[stage + 1][ARRAY_INPUT].block] =
          partition_schedule->last_pass_tick[stage];
  for (int b = FIRST_SCRATCH; b < partition_schedule->block_count; b++) {
    if (!partition_schedule->block[b].bytes)
      continue;
    int index = allocator.count++;
    for (; index > 0 && allocator.first_tick[allocator.order[index - 1]] > allocator.first_tick[b]; index--)
      allocator.order[index] = allocator.order[index - 1];
    allocator.order[index] = b;
  }
  search_output_blocks(&allocator, 0, 0);
  partition_schedule->pipelined_stages = pipelined_stages;
  partition_schedule->work_bytes = round_up(assign_offsets(&allocator, allocator.best_in_output), BLOCK_ALIGNMENT);
  return partition_schedule->work_bytes;
}

/* `partition_schedules` are those of one device. Returns whether it is within its bound. */
static bool assign_device_memory(const struct redistribution_plan *plan, struct partition_schedule *partition_schedules,
                                 int count) {
  const struct partition *const partition = &plan->field->partition[partition_schedules->partition];
  int64_t offset = round_up(partition->intermediate_bytes, BLOCK_ALIGNMENT);
  int64_t free_bytes = partition->work_limit_bytes - offset;
  for (int p = 0; p < count; p++)
    free_bytes -= assign_partition_memory(plan, &partition_schedules[p], 0);
  for (int p = 0; p < count; p++) {
    struct partition_schedule *const partition_schedule = &partition_schedules[p];
    for (int stage = 0; stage + 1 < plan->count; stage++) {
      const int64_t previous_bytes = partition_schedule->work_bytes;
      const uint32_t pipelined_stages = partition_schedule->pipelined_stages;
      if (plan->stage[stage].chunk_count > 1 &&
          assign_partition_memory(plan, partition_schedule, pipelined_stages | 1U << stage) >
              previous_bytes + maximum(free_bytes, 0))
        assign_partition_memory(plan, partition_schedule, pipelined_stages);
      free_bytes -= partition_schedule->work_bytes - previous_bytes;
    }
    partition_schedule->work_offset = offset;
    offset += partition_schedule->work_bytes;
  }
  return free_bytes >= 0;
}

bool schedule_list_assign_memory(const struct schedule_list *schedules) {
  bool fits = true;
  for (const struct rank_schedule *schedule = schedules->schedule; schedule < schedules->schedule + schedules->count;
       schedule++)
    for (int p = 0, count = 0; p < schedule->partition_count; p += count) {
      count = field_find_device_end(schedule->plan.field, schedule->partition_schedule[p].partition) -
              schedule->partition_schedule[p].partition;
      fits = assign_device_memory(&schedule->plan, &schedule->partition_schedule[p], count) && fits;
    }
  return fits;
}
