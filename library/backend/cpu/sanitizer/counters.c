/* Counts the memory transactions and bank conflicts of one wave's request. */
#include "library/backend/cpu/sanitizer/counters.h"

#include "library/backend/cpu/sanitizer/sanitizer.h"

enum { BANK_BYTES = 4, MAX_REQUEST_WORDS = MAX_WAVE_LANES * MAX_ELEMENT_BYTES / BANK_BYTES };

static thread_local struct cpu_counters *thread_counters;

void cpu_set_counters(struct cpu_counters *counters) { thread_counters = counters; }

/* Lists the distinct aligned blocks of `size` bytes that the lanes access, and returns their number. */
static int32_t find_blocks(uint64_t blocks[MAX_REQUEST_WORDS], uintptr_t pointer, const struct thread_access *lanes,
                           int32_t count, uint64_t size) {
  int32_t block_count = 0;
  for (int32_t i = 0; i < count; i++) {
    const uint64_t first = pointer + (uint64_t)lanes[i].byte_offset;
    for (uint64_t block = first / size; block * size < first + (uint64_t)lanes[i].bytes; block++) {
      int32_t index = block_count - 1;
      while (index >= 0 && blocks[index] != block)
        index--;
      if (index < 0)
        blocks[block_count++] = block;
    }
  }
  return block_count;
}

static void count_global(struct global_counts *counts, uintptr_t pointer, const struct thread_access *lanes,
                         int32_t count) {
  uint64_t blocks[MAX_REQUEST_WORDS];
  counts->requests++;
  counts->bytes += (int64_t)count * lanes->bytes;
  counts->sectors += find_blocks(blocks, pointer, lanes, count, SECTOR_BYTES);
  counts->lines += find_blocks(blocks, pointer, lanes, count, LINE_BYTES);
}

/* Returns the largest number of distinct words that the lanes request from one bank. */
static int32_t find_max_bank_load(uint64_t banks, const struct thread_access *lanes, int32_t count) {
  uint64_t words[MAX_REQUEST_WORDS];
  const int32_t word_count = find_blocks(words, 0, lanes, count, BANK_BYTES);
  int32_t max_load = 0;
  for (int32_t i = 0; i < word_count; i++)
    words[i] %= banks;
  for (int32_t i = 0; i < word_count; i++) {
    int32_t bank_load = 0;
    for (int32_t j = i; j < word_count; j++)
      bank_load += words[i] == words[j];
    max_load = bank_load > max_load ? bank_load : max_load;
  }
  return max_load;
}

static void count_local(struct local_counts *counts, int32_t banks, const struct thread_access *lanes, int32_t count) {
  const int32_t lanes_per_phase = banks * BANK_BYTES / (lanes->bytes > BANK_BYTES ? lanes->bytes : BANK_BYTES);
  counts->requests++;
  /* A phase of one lane cannot have a conflict. */
  for (int32_t first = 0, end = 0; lanes_per_phase > 1 && first < count; first = end) {
    while (end < count && lanes[end].thread / lanes_per_phase == lanes[first].thread / lanes_per_phase)
      end++;
    counts->conflicts += find_max_bank_load((uint64_t)banks, lanes + first, end - first) - 1;
  }
}

void count_request(const struct profile *profile, enum ir_op op, uintptr_t pointer, const struct thread_access *lanes,
                   int32_t count) {
  if (!thread_counters || !count)
    return;
  if (op == IR_LOAD || op == IR_STORE)
    count_global(op == IR_LOAD ? &thread_counters->loads : &thread_counters->stores, pointer, lanes, count);
  else
    count_local(op == IR_LOAD_LOCAL ? &thread_counters->local_loads : &thread_counters->local_stores,
                profile->bank_count, lanes, count);
}
