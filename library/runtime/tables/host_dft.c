/* A table is ordered as a split transform leaves its output, so the DFT uses the same splits and needs no transpose.
 * Each split transforms a few columns at a time, so that they stay in the cache. */
#include "library/runtime/tables/host_dft.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "generator/codelets/butterfly.h"
#include "generator/ir/ir.h"
#include "library/runtime/tables/root_table.h"
#include "shared/support/parallel.h"

constexpr int64_t MAX_BATCH_WIDTH = 8;
constexpr int MAX_THREADS = 16;
constexpr size_t HUGE_PAGE_BYTES = 2 << 20;

/* `width` interleaved sequences of one length. Each pass reads `data` and writes `scratch`, and then swaps them. */
struct column_batch {
  int64_t length, width;
  double complex *roots, *data, *scratch;
  struct root_table twiddles; /* of order length * column_count */
};

/* A complex number in one SIMD register. Compilers vectorize arithmetic on `double complex` poorly. */
typedef double complex_vector __attribute__((vector_size(sizeof(double complex)), aligned(alignof(double)), may_alias));

static inline complex_vector multiply_vector(complex_vector a, double complex b) {
  return a * creal(b) + (complex_vector){a[1], a[0]} * (complex_vector){-cimag(b), cimag(b)};
}

static inline void apply_butterfly(complex_vector *x, int64_t radix, const double complex *roots, int64_t root_stride) {
  if (radix == 4) {
    const complex_vector sum = x[0] + x[2], difference = x[0] - x[2], odd_sum = x[1] + x[3], odd = x[1] - x[3];
    const complex_vector rotated = {odd[1], -odd[0]};
    x[0] = sum + odd_sum;
    x[1] = difference + rotated;
    x[2] = sum - odd_sum;
    x[3] = difference - rotated;
    return;
  }
  complex_vector sums[MAX_RADIX];
  for (int64_t i = 0; i < radix; i++) {
    sums[i] = x[0];
    for (int64_t j = 1, exponent = i; j < radix; j++, exponent += exponent + i < radix ? i : i - radix)
      sums[i] += multiply_vector(x[j], roots[exponent * root_stride]);
  }
  for (int64_t i = 0; i < radix; i++)
    x[i] = sums[i];
}

/* `radix_product` is the product of the earlier passes' radices. */
[[gnu::always_inline]] static inline void run_stockham_pass(struct column_batch *batch, int64_t radix_product,
                                                            int64_t radix) {
  const int64_t span = batch->length / radix, width = batch->width, run_length = radix_product * width;
  double complex *const input = batch->data, *const output = batch->scratch;
  for (int64_t start = 0; start < span; start += radix_product) {
    double complex twiddles[MAX_RADIX];
    for (int64_t i = 1; i < radix; i++)
      twiddles[i] = batch->roots[start * i];
    for (int64_t k = 0; k < run_length; k++) {
      complex_vector x[MAX_RADIX];
      for (int64_t i = 0; i < radix; i++)
        x[i] = *(const complex_vector *)&input[(start + i * span) * width + k];
      apply_butterfly(x, radix, batch->roots, span);
      for (int64_t i = 0; i < radix; i++)
        *(complex_vector *)&output[start * radix * width + i * run_length + k] =
            i ? multiply_vector(x[i], twiddles[i]) : x[i];
    }
  }
  batch->data = output;
  batch->scratch = input;
}

/* The common radices are passed as constants, so that their loops unroll. */
static void transform_batch(struct column_batch *batch) {
  for (int64_t product = 1, radix = 0; product < batch->length; product *= radix) {
    radix = batch->length / product % 4 == 0 ? 4 : find_smallest_prime_factor(batch->length / product);
    if (radix == 4)
      run_stockham_pass(batch, product, 4);
    else if (radix == 2)
      run_stockham_pass(batch, product, 2);
    else
      run_stockham_pass(batch, product, radix);
  }
}

/* The batch of a split into `length` rows and `column_count` columns, without its buffers. */
static struct column_batch create_batch(struct arena *arena, const struct table *table, int64_t length,
                                        int64_t column_count) {
  const struct column_batch batch = {
      .length = length,
      .roots = ARENA_NEW(arena, double complex, length),
      .twiddles = root_table_create(arena, length * column_count, table->storage == IR_STORAGE_F32)};
  for (int64_t k = 0; k < length; k++)
    batch.roots[k] = root_table_get(&batch.twiddles, k * column_count);
  return batch;
}

/* One split of the DFT. A task transforms one batch of columns, and no two tasks write the same value. */
struct split_pass {
  double complex *values;
  int64_t length, column_count;
  int64_t row_task_count; /* the tasks that cover the columns of one block */
  const struct table *table;
  struct column_batch *worker_batches;
  /* Only for the first split of an even sequence. */
  double complex (*get_sample)(const void *context, int64_t n);
  const void *context;
};

static void run_split_pass(struct arena *arena, struct split_pass *pass, int64_t task_count,
                           void (*run_task)(void *pass, int64_t task, int worker)) {
  const int64_t length = pass->length, capacity = length * minimum(pass->column_count, MAX_BATCH_WIDTH);
  const int thread_count = (int)minimum(count_table_threads(task_count * capacity), task_count);
  struct column_batch batch = create_batch(arena, pass->table, length, pass->column_count);
  pass->worker_batches = ARENA_NEW(arena, struct column_batch, thread_count);
  for (int worker = 0; worker < thread_count; worker++) {
    batch.data = ARENA_NEW(arena, double complex, capacity);
    batch.scratch = ARENA_NEW(arena, double complex, capacity);
    pass->worker_batches[worker] = batch;
  }
  parallel_for(task_count, thread_count, run_task, pass);
}

static void transform_column_batch(void *context, int64_t task, int worker) {
  const struct split_pass *const pass = context;
  const int64_t length = pass->length, column_count = pass->column_count;
  const int64_t first = task % pass->row_task_count * MAX_BATCH_WIDTH;
  double complex *const block = pass->values + task / pass->row_task_count * length * column_count;
  struct column_batch batch = pass->worker_batches[worker];
  batch.width = minimum(MAX_BATCH_WIDTH, column_count - first);
  for (int64_t k = 0; k < length; k++)
    for (int64_t c = 0; c < batch.width; c++)
      batch.data[k * batch.width + c] = block[k * column_count + first + c];
  transform_batch(&batch);
  for (int64_t k = 0; k < length; k++)
    for (int64_t c = 0; c < batch.width; c++) {
      block[k * column_count + first + c] =
          multiply_complex(batch.data[k * batch.width + c], root_table_get(&batch.twiddles, k * (first + c)));
    }
}

/* Applies the table's splits from `depth` on, except the last, to each block of `block_length` values. A split
 * transforms the columns of blocks of `length` rows, and applies its twiddles. */
static struct last_split apply_splits(struct arena *arena, double complex *values, int64_t count, int64_t block_length,
                                      const struct table *table, int depth) {
  for (; depth < MAX_TABLE_SPLITS && table->split[depth] && table->split[depth] < block_length; depth++) {
    const int64_t length = table->split[depth];
    block_length /= length;
    struct split_pass pass = {values, length, block_length, divide_up(block_length, MAX_BATCH_WIDTH), .table = table};
    run_split_pass(arena, &pass, count / (length * block_length) * pass.row_task_count, transform_column_batch);
  }
  return (struct last_split){block_length, create_batch(arena, table, block_length, 1).roots};
}

void host_dft_apply_last_split(const struct last_split *split, double complex *values, int64_t count,
                               double complex *scratch) {
  for (double complex *block = values; block < values + count; block += split->length) {
    struct column_batch batch = {split->length, 1, split->roots, block, .scratch = scratch};
    transform_batch(&batch);
    if (batch.data != block)
      memcpy(block, batch.data, (size_t)split->length * sizeof *block);
  }
}

void host_dft_transform(struct arena *arena, double complex *values, const struct table *table) {
  const int64_t count = table->count;
  for (int64_t k = 0; k < count; k++)
    values[k] /= (double)count;
  const struct last_split split = apply_splits(arena, values, count, count, table, 0);
  host_dft_apply_last_split(&split, values, count, ARENA_NEW(arena, double complex, split.length));
}

/* With C columns, column C - c of an even sequence is column c reversed. So if D is the DFT of column c and w is its
 * twiddle in row k, then that row gets D[k] w in column c, and D[-k] conj(w) in column C - c. */
static void transform_even_column_batch(void *context, int64_t task, int worker) {
  const struct split_pass *const pass = context;
  const int64_t length = pass->length, row_length = pass->column_count, count = length * row_length;
  const int64_t first = task * MAX_BATCH_WIDTH;
  struct column_batch batch = pass->worker_batches[worker];
  batch.width = minimum(MAX_BATCH_WIDTH, row_length / 2 + 1 - first);
  for (int64_t k = 0; k < length; k++)
    for (int64_t c = 0; c < batch.width; c++) {
      const int64_t n = k * row_length + first + c;
      batch.data[k * batch.width + c] = pass->get_sample(pass->context, minimum(n, count - n)) / (double)count;
    }
  transform_batch(&batch);
  /* Threads that fault on the same huge page each clear a page, so consecutive tasks start at different rows. */
  const int64_t row_count = length / 2 + 1, first_row = task % MAX_THREADS * row_count / MAX_THREADS;
  for (int64_t row = first_row; row < first_row + row_count; row++)
    for (int64_t k = row % row_count, c = 0, column = first; c < batch.width; c++, column++) {
      const double complex twiddle = root_table_get(&batch.twiddles, k * column);
      if (column)
        pass->values[(k + 1) * row_length - column] =
            multiply_complex(batch.data[(k ? length - k : 0) * batch.width + c], conj(twiddle));
      pass->values[k * row_length + column] = multiply_complex(batch.data[k * batch.width + c], twiddle);
    }
}

/* Faulting small pages in would take longer than the threads' arithmetic. */
static double complex *allocate_spectrum(struct arena *arena, int64_t count) {
  const size_t bytes = (size_t)count * sizeof(double complex);
  if (bytes < HUGE_PAGE_BYTES)
    return ARENA_NEW(arena, double complex, count);
  char *const memory = arena_allocate(arena, bytes + HUGE_PAGE_BYTES, 1);
  double complex *const values = (double complex *)(memory + -(uintptr_t)memory % HUGE_PAGE_BYTES);
  advise_pages(values, count, MADV_HUGEPAGE);
  return values;
}

struct even_spectrum host_dft_transform_even(struct arena *arena,
                                             double complex (*get_sample)(const void *context, int64_t n),
                                             const void *context, const struct table *table) {
  const int64_t count = table->count, length = table->split[0] ? table->split[0] : count, row_length = count / length;
  const int64_t stored_count = (length / 2 + 1) * row_length;
  struct split_pass pass = {allocate_spectrum(arena, stored_count),
                            length,
                            row_length,
                            .table = table,
                            .get_sample = get_sample,
                            .context = context};
  run_split_pass(arena, &pass, divide_up(row_length / 2 + 1, MAX_BATCH_WIDTH), transform_even_column_batch);
  return (struct even_spectrum){pass.values, stored_count, row_length,
                                apply_splits(arena, pass.values, stored_count, row_length, table, 1)};
}

void advise_pages(double complex *values, int64_t count, int advice) {
  const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), skipped_bytes = -(uintptr_t)values % page_bytes;
  const size_t bytes = (size_t)count * sizeof *values;
  if (bytes >= skipped_bytes + page_bytes)
    (void)madvise((char *)values + skipped_bytes, (bytes - skipped_bytes) / page_bytes * page_bytes, advice);
}

int count_table_threads(int64_t entry_count) {
  constexpr int64_t MIN_THREAD_ENTRIES = 1 << 14;
  const int64_t thread_count = minimum(entry_count / MIN_THREAD_ENTRIES, MAX_THREADS);
  return thread_count > 1 ? (int)minimum(thread_count, get_core_count()) : 1;
}
