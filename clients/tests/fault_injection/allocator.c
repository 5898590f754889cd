/* An allocator that fails on demand, and counts its blocks. */
#include "clients/tests/fault_injection/allocator.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_long live_block_count;
static atomic_long allocations_until_failure = -1; /* the allocation that finds it zero fails */

static bool should_fail(void) { return allocations_until_failure-- == 0; }

static void *count_block(void *memory) {
  live_block_count += memory != nullptr;
  return memory;
}

/* NOLINTBEGIN(misc-use-internal-linkage): the linker calls these. */
WRAP(void *, malloc, (size_t bytes)) { return should_fail() ? nullptr : count_block(real_malloc(bytes)); }

WRAP(void *, calloc, (size_t count, size_t size)) {
  return should_fail() ? nullptr : count_block(real_calloc(count, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes)) {
  return should_fail() ? nullptr : count_block(real_aligned_alloc(alignment, bytes));
}

WRAP(char *, strdup, (const char *text)) { return should_fail() ? nullptr : count_block(real_strdup(text)); }

WRAP(void *, realloc, (void *memory, size_t bytes)) {
  if (should_fail())
    return nullptr;
  return memory ? real_realloc(memory, bytes) : count_block(real_realloc(nullptr, bytes));
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t bytes)) {
  const int error = should_fail() ? ENOMEM : real_posix_memalign(memory, alignment, bytes);
  live_block_count += !error;
  return error;
}

WRAP(void, free, (void *memory)) {
  live_block_count -= memory != nullptr;
  real_free(memory);
}
/* NOLINTEND(misc-use-internal-linkage) */

void allocator_fail_after(long count) { allocations_until_failure = count; }

bool allocator_cancel_failure(void) { return atomic_exchange(&allocations_until_failure, -1) < 0; }

long allocator_get_live_block_count(void) { return live_block_count; }

static sqlite3_mem_methods default_methods;

static void *allocate_for_sqlite(int bytes) { return should_fail() ? nullptr : default_methods.xMalloc(bytes); }

bool allocator_include_sqlite(void) {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &default_methods);
  sqlite3_mem_methods failing = default_methods;
  failing.xMalloc = allocate_for_sqlite;
  return sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) == SQLITE_OK;
}
