/* Computes tables on the host. Roots come from exactly reduced angles, in a higher precision than that of the table.
 * The tables of a long prime are larger than its data, so they are computed by several threads, and written to their
 * destination in chunks. A GPU driver serialises uploads, and contention makes each take several times as long, so the
 * chunks are large and few threads upload. */
#include "library/runtime/tables/table_values.h"

#include <string.h>
#include <sys/mman.h>

#include "generator/ir/ir.h"
#include "library/runtime/resources/epoch.h"
#include "library/runtime/resources/timing_lock.h"
#include "library/runtime/tables/host_dft.h"
#include "library/runtime/tables/root_table.h"
#include "shared/support/error.h"
#include "shared/support/parallel.h"

constexpr int64_t CHUNK_ENTRIES = 1 << 17;

struct table_writer {
  const struct table *table;
  const struct device *device;
  char *destination;
  struct root_table roots;
  void *chunk; /* entries in the table's storage format */
};

static int64_t get_entry_count(const struct table *table) { return table->count * maximum(table->rows, 1); }

static size_t get_entry_bytes(const struct table *table) {
  return (size_t)ir_storage_bytes(table->storage) * (table->storage == IR_STORAGE_U16 ? 1 : 2);
}

static void set_chunk_entry(const struct table_writer *writer, int64_t index, double complex value) {
  if (writer->table->storage == IR_STORAGE_F64)
    ((double complex *)writer->chunk)[index] = value;
  else
    ((float complex *)writer->chunk)[index] = (float complex)value;
}

/* Writes the chunk's first `count` entries to the table, from entry `first` on. */
static void write_chunk(struct arena *arena, const struct table_writer *writer, int64_t first, int64_t count) {
  const size_t entry_bytes = get_entry_bytes(writer->table), bytes = (size_t)count * entry_bytes;
  char *const destination = writer->destination + (size_t)first * entry_bytes;
  timing_lock_acquire_shared();
  const treefft_status status = device_upload(writer->device, destination, writer->chunk, bytes);
  timing_lock_release();
  arena_require(arena, status);
}

static double complex get_root_entry(const struct table_writer *writer, int64_t index) {
  const struct table *const table = writer->table;
  const int64_t multiplier = table_get_multiplier(table, index / table->count);
  return root_table_get(&writer->roots, table->step * (index % table->count) * multiplier % table->length);
}

static double complex get_chirp_entry(const struct table_writer *writer, int64_t n) {
  return root_table_get(&writer->roots, n * n % writer->roots.order);
}

static void allocate_chunk(struct arena *arena, struct table_writer *writer, int64_t count) {
  writer->chunk = arena_allocate(arena, (size_t)count, get_entry_bytes(writer->table));
}

struct root_job {
  struct table_writer writer;
  int64_t first; /* of a thread's first chunk */
  int thread_count;
};

static void write_root_chunks(struct arena *arena, void *context) {
  struct root_job *const job = context;
  struct table_writer *const writer = &job->writer;
  const int64_t entry_count = get_entry_count(writer->table);
  const bool is_chirp = writer->table->kind == TABLE_CHIRP;
  allocate_chunk(arena, writer, minimum(entry_count, CHUNK_ENTRIES));
  for (int64_t first = job->first; first < entry_count; first += job->thread_count * CHUNK_ENTRIES) {
    const int64_t end = minimum(first + CHUNK_ENTRIES, entry_count);
    for (int64_t i = first; i < end; i++)
      set_chunk_entry(writer, i - first, is_chirp ? get_chirp_entry(writer, i) : get_root_entry(writer, i));
    write_chunk(arena, writer, first, end - first);
  }
}

static treefft_status run_root_thread(void *whole_table, int64_t thread) {
  struct root_job job = *(const struct root_job *)whole_table;
  job.first = thread * CHUNK_ENTRIES;
  return arena_run_temporary(write_root_chunks, &job);
}

/* A thread's chunk costs about as much to fault in as to fill, so it is used at least twice. */
static void write_roots_or_chirp(struct arena *arena, const struct table_writer *writer) {
  const int64_t entry_count = get_entry_count(writer->table);
  const int thread_count = (int)minimum(count_table_threads(entry_count), divide_up(entry_count, 2 * CHUNK_ENTRIES));
  struct root_job job = {*writer, .thread_count = thread_count};
  arena_require(arena, parallel_try(thread_count, thread_count, run_root_thread, &job));
}

static double complex get_bluestein_sample(const void *context, int64_t n) {
  const struct table_writer *const writer = context;
  return n < writer->table->length ? conj(get_chirp_entry(writer, n)) : 0;
}

struct spectrum_job {
  struct even_spectrum spectrum;
  bool is_single_precision;
  int64_t chunk_entries;   /* whole blocks of the last split */
  double complex *scratch; /* a block for each worker */
};

/* Leaves the chunk's entries, in the table's storage format, at the start of its values. */
static void finish_spectrum_chunk(void *context, int64_t chunk, int worker) {
  const struct spectrum_job *const job = context;
  const struct last_split *const split = &job->spectrum.last_split;
  const int64_t first = chunk * job->chunk_entries;
  const int64_t count = minimum(job->chunk_entries, job->spectrum.stored_count - first);
  double complex *const values = job->spectrum.values + first;
  host_dft_apply_last_split(split, values, count, job->scratch + worker * split->length);
  for (int64_t i = 0; i < count && job->is_single_precision; i++) {
    const float complex entry = (float complex)values[i];
    memcpy((char *)values + (size_t)i * sizeof entry, &entry, sizeof entry);
  }
}

static inline void reverse_entries(char *entries, int64_t count, size_t entry_bytes) {
  for (char *low = entries, *high = entries + (size_t)(count - 1) * entry_bytes; low < high;
       low += entry_bytes, high -= entry_bytes) {
    double complex saved;
    memcpy(&saved, low, entry_bytes);
    memcpy(low, high, entry_bytes);
    memcpy(high, &saved, entry_bytes);
  }
}

/* On the CPU, the spectrum's pages are discarded as the table grows, because both are host memory. */
static void write_spectrum_chunk(struct arena *arena, struct table_writer *writer, const struct spectrum_job *job,
                                 int64_t first) {
  const struct even_spectrum *const spectrum = &job->spectrum;
  const int64_t end = minimum(first + job->chunk_entries, spectrum->stored_count);
  writer->chunk = spectrum->values + first;
  write_chunk(arena, writer, first, end - first);

  /* Row 0, and the middle row of an even number of rows, have no mirror image. */
  const int64_t mirror_end = writer->table->count + spectrum->row_length;
  const int64_t mirrored_first = maximum(first, spectrum->row_length);
  const int64_t mirrored_count = minimum(end, mirror_end - spectrum->stored_count) - mirrored_first;
  if (mirrored_count > 0) {
    writer->chunk = (char *)writer->chunk + (size_t)(mirrored_first - first) * get_entry_bytes(writer->table);
    if (job->is_single_precision)
      reverse_entries(writer->chunk, mirrored_count, sizeof(float complex));
    else
      reverse_entries(writer->chunk, mirrored_count, sizeof(double complex));
    write_chunk(arena, writer, mirror_end - mirrored_first - mirrored_count, mirrored_count);
  }
  if (!device_is_gpu(writer->device))
    advise_pages(spectrum->values + first, end - first, MADV_DONTNEED);
}

static void write_bluestein(struct arena *arena, struct table_writer *writer) {
  constexpr int64_t MAX_CHUNKS = 16;
  constexpr int64_t MIN_CHUNK_ENTRIES = 1 << 15;
  struct spectrum_job job = {host_dft_transform_even(arena, get_bluestein_sample, writer, writer->table),
                             .is_single_precision = writer->table->storage == IR_STORAGE_F32};
  const int64_t stored_count = job.spectrum.stored_count, block_length = job.spectrum.last_split.length;
  job.chunk_entries = round_up(maximum(divide_up(stored_count, MAX_CHUNKS), MIN_CHUNK_ENTRIES), block_length);
  const int64_t chunk_count = divide_up(stored_count, job.chunk_entries);
  const int thread_count = (int)minimum(count_table_threads(stored_count), chunk_count);
  job.scratch = ARENA_NEW(arena, double complex, thread_count *block_length);
  parallel_for(chunk_count, thread_count, finish_spectrum_chunk, &job);
  for (int64_t first = 0; first < stored_count; first += job.chunk_entries)
    write_spectrum_chunk(arena, writer, &job, first);
}

static uint16_t *make_permutation(struct arena *arena, int64_t prime, bool is_inverse) {
  uint16_t *const entries = ARENA_NEW(arena, uint16_t, prime);
  const int64_t generator = find_primitive_root(prime);
  for (int64_t j = 0, power = 1; j < prime - 1; j++, power = power * generator % prime)
    entries[is_inverse ? power : j] = (uint16_t)(is_inverse ? j : power);
  return entries;
}

static void write_rader(struct arena *arena, struct table_writer *writer) {
  const struct table *const table = writer->table;
  const uint16_t *const powers = make_permutation(arena, table->length, false);
  double complex *const values = ARENA_NEW(arena, double complex, table->count);
  for (int64_t j = 0; j < table->count; j++)
    values[j] = root_table_get(&writer->roots, powers[(table->count - j) % table->count]);
  host_dft_transform(arena, values, table);
  allocate_chunk(arena, writer, table->count);
  for (int64_t j = 0; j < table->count; j++)
    set_chunk_entry(writer, j, values[j]);
  write_chunk(arena, writer, 0, table->count);
}

static void write_table(struct arena *arena, void *context) {
  struct table_writer *const writer = context;
  const struct table *const table = writer->table;
  if (table->storage == IR_STORAGE_U16) {
    writer->chunk = make_permutation(arena, table->length, table->kind == TABLE_LOGARITHMS);
    write_chunk(arena, writer, 0, table->count);
    return;
  }
  const bool uses_chirp = table->kind == TABLE_CHIRP || table->kind == TABLE_BLUESTEIN;
  writer->roots =
      root_table_create(arena, uses_chirp ? 2 * table->length : table->length, table->storage == IR_STORAGE_F32);
  if (table->kind == TABLE_BLUESTEIN)
    write_bluestein(arena, writer);
  else if (table->kind == TABLE_RADER)
    write_rader(arena, writer);
  else
    write_roots_or_chirp(arena, writer);
}

treefft_status table_upload(const struct device *device, const struct table *table, void **memory, size_t *bytes) {
  *bytes = (size_t)get_entry_count(table) * get_entry_bytes(table);
  timing_lock_acquire_shared();
  const treefft_status status = device->backend->allocate(device, *bytes, memory);
  timing_lock_release();
  TRY(status);
  return arena_run_temporary(write_table, &(struct table_writer){table, device, .destination = *memory});
}
