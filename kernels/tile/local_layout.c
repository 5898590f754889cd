/* Chooses the padding of local memory by counting the bank conflicts of one write and one read under each candidate.
 * Unlike a swizzle, padding keeps a thread's addresses a constant distance apart, so they need no registers. */
#include "kernels/tile/local_layout.h"

#include <inttypes.h>
#include <string.h>

#include "kernels/tile/merged_access.h"
#include "shared/support/integer_math.h"

constexpr int MAX_SAMPLED_THREADS = 128;
constexpr int MAX_BANKS = 64;

/* An access, by thread. Only the banks matter, so positions are kept modulo 2^16, which lets their sums vectorise. */
struct sampled_access {
  bool is_active[MAX_SAMPLED_THREADS];
  uint16_t position[MAX_AXES][MAX_SAMPLED_THREADS], block_index[MAX_SAMPLED_THREADS];
};

struct padding_search {
  const int32_t *extent;
  int rank, axis;
  int order[MAX_AXES]; /* the axes, from the fastest in local memory */
  int64_t block_size;
  int thread_count;
  int bank_count; /* of banks as wide as a word, which is also the number of threads that are served together */
  struct sampled_access sample[2]; /* the write and the read */
};

/* padding[a] words follow axis a, and padding[rank] words follow each block. */
static struct local_layout make_layout(const struct padding_search *search, const int *padding) {
  struct local_layout layout = {
      .block_size = search->block_size, .block_padding = padding[search->rank], .word_count = 1};
  for (int i = 0, previous = -1; i < search->rank; i++) {
    const int a = search->order[i];
    if (search->extent[a] == 1)
      continue;
    layout.stride[a] = layout.word_count + (previous < 0 ? 0 : padding[previous]);
    layout.word_count = layout.stride[a] * search->extent[a] +
                        (a == search->axis ? search->extent[a] / layout.block_size * layout.block_padding : 0);
    previous = a;
  }
  return layout;
}

/* It stops counting at `limit`. */
static int count_conflicts(const struct padding_search *search, const struct local_layout *layout, int limit) {
  int conflict_count = 0;
  for (const struct sampled_access *sample = search->sample; sample < search->sample + 2; sample++)
    for (int first = 0; first < search->thread_count && conflict_count < limit; first += search->bank_count) {
      const int count = (int)minimum(search->bank_count, search->thread_count - first);
      uint16_t word[MAX_BANKS];
      for (int t = 0; t < count; t++)
        word[t] = (uint16_t)(sample->block_index[first + t] * layout->block_padding);
      for (int a = 0; a < search->rank; a++)
        for (int t = 0; t < count; t++)
          word[t] += (uint16_t)(sample->position[a][first + t] * layout->stride[a]);
      uint8_t bank_hits[MAX_BANKS] = {};
      int max_hits = 1;
      for (int t = 0; t < count && conflict_count + max_hits <= limit; t++)
        if (sample->is_active[first + t])
          max_hits = (int)maximum(max_hits, ++bank_hits[word[t] & (search->bank_count - 1)]);
      conflict_count += max_hits - 1;
    }
  return conflict_count;
}

static void sample_access(const struct tile *tile, const struct padding_search *search, const struct element *element,
                          struct sampled_access *sample) {
  for (int thread = 0; thread < search->thread_count; thread++) {
    sample->is_active[thread] = !element->is_active || ir_evaluate(tile->ir, element->is_active, thread);
    for (int a = 0; a < search->rank; a++) {
      const int64_t position = ir_evaluate(tile->ir, element->position[a], thread);
      sample->position[a][thread] = (uint16_t)position;
      if (a == search->axis)
        sample->block_index[thread] = (uint16_t)(position / search->block_size);
    }
  }
}

/* Optimises the padding of one axis at a time, together with that of the blocks. */
static struct local_layout search_padding(const struct padding_search *search, struct local_layout best,
                                          int64_t max_words) {
  int best_padding[MAX_AXES + 1] = {};
  int min_conflicts = count_conflicts(search, &best, INT32_MAX);
  const bool has_blocks = search->block_size > 1 && search->block_size < search->extent[search->axis];
  const int candidate_count = (has_blocks ? search->bank_count : 1) * search->bank_count;
  for (int i = 0; i < search->rank && min_conflicts > 0; i++) {
    int padding[MAX_AXES + 1];
    memcpy(padding, best_padding, sizeof padding);
    const int a = search->order[i];
    for (int candidate = 0; search->extent[a] > 1 && candidate < candidate_count; candidate++) {
      padding[a] = candidate % search->bank_count;
      padding[search->rank] = candidate / search->bank_count;
      const struct local_layout layout = make_layout(search, padding);
      const int limit = min_conflicts + (layout.word_count < best.word_count); /* the smaller layout wins a tie */
      if (layout.word_count > max_words || limit == 0) {
        candidate |= search->bank_count - 1; /* more padding along the axis only makes the layout greater */
        continue;
      }
      const int conflict_count = count_conflicts(search, &layout, limit);
      if (conflict_count < limit) {
        min_conflicts = conflict_count;
        best = layout;
        best_padding[a] = padding[a];
        best_padding[search->rank] = padding[search->rank];
      }
    }
  }
  return best;
}

struct local_layout choose_local_layout(struct tile *tile, int step_index, const struct element *written,
                                        const struct element *read, int word_bytes, int64_t max_words) {
  const struct tile_program *const program = tile->program;
  const struct step *const step = &tile->step[step_index];
  const struct step_traits *const traits = step_get_traits(step);
  struct padding_search *const search = ARENA_NEW(tile->ir->arena, struct padding_search, 1);
  search->extent = tile->extent[step_index + 1];
  search->rank = program->rank;
  search->axis = step->axis;
  search->block_size =
      traits->get_write_distance ? traits->get_write_distance(step) : (int64_t)step->inner_size * step->size;
  const struct adjacent_butterflies adjacent = tile_find_adjacent_butterflies(tile, step_index);
  search->block_size *= adjacent.axis == step->axis && step->size > 1 ? adjacent.count : 1;
  search->thread_count = (int)minimum(program->tiling.thread_count, MAX_SAMPLED_THREADS);
  search->bank_count = (int)minimum(program->bank_count * 4 / word_bytes, MAX_BANKS);
  sort_axes_by_stride(program->axis, program->rank, step->thread_order, search->order);

  const struct local_layout unpadded = make_layout(search, (int[MAX_AXES + 1]){});
  if (unpadded.word_count > max_words)
    arena_fail(tile->ir->arena, TREEFFT_INTERNAL_ERROR,
               "%s: the exchange of step %d needs %" PRId64 " bytes of local memory, but only %" PRId64
               " are available",
               tile->ir->config.name, step_index, unpadded.word_count * word_bytes, max_words * word_bytes);
  if (search->bank_count <= 1)
    return unpadded;
  sample_access(tile, search, written, &search->sample[0]);
  sample_access(tile, search, read, &search->sample[1]);
  return search_padding(search, unpadded, max_words);
}
