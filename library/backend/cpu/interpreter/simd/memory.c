/* Loads and stores. In memory an element's components are interleaved, and in the frame each has its own slot. Elements
 * that an access pattern cannot move directly pass through the staging buffer, where they are contiguous. */
#include "library/backend/cpu/interpreter/simd/convert.h"

/* The compile-time constants for which the inlined functions are specialised. */
struct access_variant {
  int width;
  bool is_64_bit, is_load;
};

/* Converts between interleaved elements and one vector per component, in log2(width) rounds of shuffles. */
ALWAYS_INLINE void transpose(struct access_variant variant, vector *values) {
  for (int round = 1; round < variant.width; round *= 2) {
    vector next[MAX_WIDTH] = {0};
    for (size_t i = 0; i < (size_t)variant.width / 2; i++) {
      const size_t other = i + (size_t)variant.width / 2;
      vector pair[2];
      if (variant.is_load)
        vector_unzip(pair, values[2 * i], values[2 * i + 1], variant.is_64_bit);
      else
        vector_zip(pair, values[i], values[other], variant.is_64_bit);
      next[variant.is_load ? i : 2 * i] = pair[0];
      next[variant.is_load ? other : 2 * i + 1] = pair[1];
    }
    for (int i = 0; i < variant.width; i++)
      values[i] = next[i];
  }
}

/* Moves a chunk between contiguous elements and byte `frame_offset` of the slots. */
ALWAYS_INLINE void move_chunk(struct access_variant variant, char *const *slots, size_t frame_offset, char *elements) {
  for (size_t position = 0; position < CHUNK_BYTES; position += VECTOR_BYTES) {
    char *const memory = elements + position * (size_t)variant.width;
    vector values[MAX_WIDTH];
    for (size_t i = 0; i < (size_t)variant.width; i++)
      values[i] = vector_load(variant.is_load ? memory + i * VECTOR_BYTES : slots[i] + frame_offset + position);
    transpose(variant, values);
    for (size_t i = 0; i < (size_t)variant.width; i++)
      vector_store(variant.is_load ? slots[i] + frame_offset + position : memory + i * VECTOR_BYTES, values[i]);
  }
}

ALWAYS_INLINE const struct memory_move *get_list_start(const struct access_pattern *pattern, int list) {
  return pattern->moves + pattern->list_starts[list];
}

/* Iterates `move` over the lists from `first` to `last`, inclusive. */
#define FOR_MOVES(pattern, first, last)                                                                                \
  for (const struct memory_move *move = get_list_start(pattern, first), *end = get_list_start(pattern, (last) + 1);    \
       move < end; move++)

ALWAYS_INLINE void copy_bytes(bool is_load, char *staging, char *memory, size_t bytes) {
  memcpy(is_load ? staging : memory, is_load ? memory : staging, bytes);
}

ALWAYS_INLINE void copy_blocks(bool is_load, const struct access_pattern *pattern, char *staging, char *base_address) {
#pragma GCC unroll 7
  for (int list = BLOCK_COPIES; list < CACHE_LINES; list++) {
#pragma GCC unroll 4
    FOR_MOVES(pattern, list, list) {
      copy_bytes(is_load, staging + move->frame_offset, base_address + move->memory_offset,
                 (size_t)CHUNK_BYTES >> (list - BLOCK_COPIES));
    }
  }
}

ALWAYS_INLINE void move_sized_elements(bool is_load, size_t bytes, const struct workgroup_state *workgroup,
                                       const struct cpu_access *access, char *staging, char *base_address) {
  const int64_t *const offsets =
      access->pattern ? access->pattern->offsets : get_integer_vector(workgroup, access->operands[ACCESS_OFFSETS]);
  const int64_t *const predicate = get_integer_vector(workgroup, access->operands[ACCESS_PREDICATE]);
  const int64_t *const ranks = get_integer_vector(workgroup, access->operands[ACCESS_RANKS]);
  const int64_t scalar_bytes = ir_storage_bytes(access->storage);
  const int64_t frame_bytes = workgroup->module->frame_bytes;
  const size_t thread_count = access->thread_count;
  if (offsets && !predicate && !ranks) {
#pragma GCC unroll 4
    for (size_t thread = 0; thread < thread_count; thread++)
      copy_bytes(is_load, staging + thread * bytes, base_address + offsets[thread] * scalar_bytes, bytes);
    return;
  }
  for (size_t thread = 0; thread < thread_count; thread++)
    if (!predicate || predicate[thread])
      copy_bytes(is_load, staging + thread * bytes,
                 base_address + (offsets ? offsets[thread] * scalar_bytes : 0) +
                     (ranks ? ranks[thread] * frame_bytes : 0),
                 bytes);
}

/* Gathers or scatters one element per thread. */
ALWAYS_INLINE void move_elements(bool is_load, const struct workgroup_state *workgroup, const struct cpu_access *access,
                                 char *staging, char *base_address) {
  switch (ir_storage_bytes(access->storage) * access->width) {
#define CASE(bytes)                                                                                                    \
  case bytes:                                                                                                          \
    move_sized_elements(is_load, bytes, workgroup, access, staging, base_address);                                     \
    break
    CASE(1);
    CASE(2);
    CASE(4);
    CASE(8);
#undef CASE
  default:
    move_sized_elements(is_load, MAX_ELEMENT_BYTES, workgroup, access, staging, base_address);
  }
}

ALWAYS_INLINE void convert_integers(bool is_load, const struct workgroup_state *workgroup,
                                    const struct cpu_access *access, char *staging) {
  const size_t width = access->width;
  const bool is_16_bit = access->storage == IR_STORAGE_U16;
  for (size_t i = 0; i < width; i++) {
    int64_t *const values = (int64_t *)(workgroup->frame + access->operands[ACCESS_VALUES + i]);
    uint16_t *const shorts = (uint16_t *)staging + i;
    int32_t *const words = (int32_t *)staging + i;
    for (size_t thread = 0; thread < access->thread_count; thread++)
      if (is_load)
        values[thread] = is_16_bit ? shorts[thread * width] : words[thread * width];
      else if (is_16_bit)
        shorts[thread * width] = (uint16_t)values[thread];
      else
        words[thread * width] = (int32_t)values[thread];
  }
}

ALWAYS_INLINE void find_slots(struct access_variant variant, const struct workgroup_state *workgroup,
                              const struct cpu_access *access, char **slots) {
  for (int i = 0; i < variant.width; i++)
    slots[i] = workgroup->frame + access->operands[ACCESS_VALUES + i];
}

/* Moves a whole strip between its slots and the staging buffer. */
ALWAYS_INLINE void move_strip(struct access_variant variant, const struct workgroup_state *workgroup,
                              const struct cpu_access *access, char *staging) {
  if (access->storage == IR_STORAGE_U16 || access->storage == IR_STORAGE_I32) {
    convert_integers(variant.is_load, workgroup, access, staging);
    return;
  }
  const bool needs_conversion = access->storage != (variant.is_64_bit ? IR_STORAGE_F64 : IR_STORAGE_F32);
  const size_t real_bytes = variant.is_64_bit ? 8 : 4;
  const size_t bytes = ((size_t)access->thread_count * real_bytes + CHUNK_BYTES - 1) / CHUNK_BYTES * CHUNK_BYTES;
  const size_t scalars = bytes / real_bytes * (size_t)variant.width;
  char *const reals = needs_conversion ? staging + bytes / real_bytes * MAX_ELEMENT_BYTES : staging;
  char *slots[MAX_WIDTH];
  find_slots(variant, workgroup, access, slots);
  if (needs_conversion && variant.is_load)
    convert_scalars(access->storage, true, variant.is_64_bit, scalars, staging, reals);
  for (size_t frame_offset = 0; frame_offset < bytes; frame_offset += CHUNK_BYTES)
    move_chunk(variant, slots, frame_offset, reals + frame_offset * (size_t)variant.width);
  if (needs_conversion && !variant.is_load)
    convert_scalars(access->storage, false, variant.is_64_bit, scalars, staging, reals);
}

ALWAYS_INLINE char *get_base_address(const struct workgroup_state *workgroup, const struct cpu_access *access) {
  return (char *)get_scalar(workgroup, access->operands[ACCESS_POINTER])->pointer +
         get_access_base(workgroup, access) * ir_storage_bytes(access->storage);
}

/* Predicts that the next workgroup's base address advances by the same stride as this one's did. A wrong prediction
 * affects only the speed. */
ALWAYS_INLINE void prefetch_next_workgroup(const struct workgroup_state *workgroup, const struct cpu_access *access,
                                           const char *base_address) {
  const int64_t stride = get_scalar(workgroup, access->operands[ACCESS_PREFETCH_STRIDE])->integer;
  if (!stride)
    return;
  const char *const next = base_address + stride * ir_storage_bytes(access->storage);
#pragma GCC unroll 4
  FOR_MOVES(access->pattern, CACHE_LINES, CACHE_LINES) { __builtin_prefetch(next + move->memory_offset, 0, 2); }
}

/* Returns the number of active threads of an access that has a pattern. */
ALWAYS_INLINE int64_t count_active_threads(const struct workgroup_state *workgroup, const struct cpu_access *access) {
  return access->operands[ACCESS_ACTIVE_COUNT] ? get_scalar(workgroup, access->operands[ACCESS_ACTIVE_COUNT])->integer
                                               : access->pattern->active;
}

/* The general path: all elements pass through the staging buffer. */
ALWAYS_INLINE void transfer_staged(struct access_variant variant, const struct workgroup_state *workgroup,
                                   const struct cpu_access *access) {
  char *const staging = workgroup->frame + workgroup->module->staging_offset;
  const struct access_pattern *const pattern = access->pattern;
  const int64_t active = pattern                              ? count_active_threads(workgroup, access)
                         : access->operands[ACCESS_PREDICATE] ? -1
                                                              : access->thread_count;
  const size_t padded_count = ((size_t)access->thread_count + 15) / 16 * 16;
  if (!variant.is_load && !active)
    return;
  if (!variant.is_load)
    move_strip(variant, workgroup, access, staging);
  else if (active != (int64_t)padded_count)
    memset(staging, 0, padded_count * (size_t)(ir_storage_bytes(access->storage) * variant.width));
  if (access->operands[ACCESS_FUNCTION]) {
    execute_callback(workgroup, access, staging);
  } else if (pattern && active == pattern->active) {
    prefetch_next_workgroup(workgroup, access, get_base_address(workgroup, access));
    copy_blocks(variant.is_load, pattern, staging, get_base_address(workgroup, access));
  } else if (active) {
    move_elements(variant.is_load, workgroup, access, staging, get_base_address(workgroup, access));
  }
  if (variant.is_load)
    move_strip(variant, workgroup, access, staging);
}

/* The fast path, for floats or doubles when every thread of the pattern is active. */
ALWAYS_INLINE void transfer_by_pattern(struct access_variant variant, const struct workgroup_state *workgroup,
                                       const struct cpu_access *access) {
  const struct access_pattern *const pattern = access->pattern;
  const size_t width = (size_t)variant.width;
  char *const base_address = get_base_address(workgroup, access);
  char *slots[MAX_WIDTH];
  find_slots(variant, workgroup, access, slots);
  prefetch_next_workgroup(workgroup, access, base_address);
  FOR_MOVES(pattern, CHUNKS_CONTIGUOUS, CHUNKS_CONTIGUOUS) {
    move_chunk(variant, slots, (size_t)move->frame_offset, base_address + move->memory_offset);
  }
  if (pattern->list_starts[CHUNKS_BROADCAST] == pattern->list_starts[CACHE_LINES])
    return;

  char *const staging = workgroup->frame + workgroup->module->staging_offset;
  if (variant.is_load) {
    FOR_MOVES(pattern, CHUNKS_BROADCAST, CHUNKS_BROADCAST) {
      const struct memory_move chunk = *move;
      for (size_t i = 0; i < width; i++)
        for (size_t position = 0; position < CHUNK_BYTES; position += VECTOR_BYTES)
          vector_store(
              slots[i] + chunk.frame_offset + position,
              vector_splat(base_address + chunk.memory_offset + i * (variant.is_64_bit ? 8 : 4), variant.is_64_bit));
    }
    FOR_MOVES(pattern, CHUNKS_PARTIAL, CHUNKS_EMPTY) {
      char *const elements = staging + (size_t)move->frame_offset * width;
      for (size_t position = 0; position < CHUNK_BYTES * width; position += VECTOR_BYTES)
        vector_store(elements + position, (vector){0});
    }
    copy_blocks(true, pattern, staging, base_address);
  }
  FOR_MOVES(pattern, CHUNKS_FULL, variant.is_load ? CHUNKS_EMPTY : CHUNKS_PARTIAL) {
    move_chunk(variant, slots, (size_t)move->frame_offset, staging + (size_t)move->frame_offset * width);
  }
  if (!variant.is_load)
    copy_blocks(false, pattern, staging, base_address);
}

typedef void transfer_function(const struct workgroup_state *workgroup, const struct cpu_access *access);

/* The general path is a separate function, so that the fast path does not save and restore its registers. */
#define DEFINE_TRANSFER(name, width, is_64_bit, is_load)                                                               \
  static __attribute__((noinline)) void name##_staged(const struct workgroup_state *workgroup,                         \
                                                      const struct cpu_access *access) {                               \
    transfer_staged((struct access_variant){width, is_64_bit, is_load}, workgroup, access);                            \
  }                                                                                                                    \
  static void name(const struct workgroup_state *workgroup, const struct cpu_access *access) {                         \
    if (access->pattern && access->storage == ((is_64_bit) ? IR_STORAGE_F64 : IR_STORAGE_F32) &&                       \
        count_active_threads(workgroup, access) == access->pattern->active)                                            \
      transfer_by_pattern((struct access_variant){width, is_64_bit, is_load}, workgroup, access);                      \
    else                                                                                                               \
      name##_staged(workgroup, access);                                                                                \
  }

#define DEFINE_TRANSFERS(name, is_load)                                                                                \
  DEFINE_TRANSFER(name##_f32x1, 1, false, is_load)                                                                     \
  DEFINE_TRANSFER(name##_f32x2, 2, false, is_load)                                                                     \
  DEFINE_TRANSFER(name##_f32x4, 4, false, is_load)                                                                     \
  DEFINE_TRANSFER(name##_f64x1, 1, true, is_load)                                                                      \
  DEFINE_TRANSFER(name##_f64x2, 2, true, is_load)                                                                      \
  void VERSIONED(execute_##name)(const struct workgroup_state *workgroup, const struct cpu_access *access) {           \
    static transfer_function *const variants[2][MAX_WIDTH + 1] = {                                                     \
        {[1] = name##_f32x1, [2] = name##_f32x2, [4] = name##_f32x4}, {[1] = name##_f64x1, [2] = name##_f64x2}};       \
    variants[access->is_64_bit][access->width](workgroup, access);                                                     \
  }

DEFINE_TRANSFERS(load, true)
DEFINE_TRANSFERS(store, false)
