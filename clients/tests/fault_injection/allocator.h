/* An allocator that fails on demand, and counts its blocks. The linker's --wrap sends a test's allocations to it. */
#pragma once

/* Declares real_NAME, and begins the definition of the wrapper that replaces NAME. */
#define WRAP(type, name, parameters)                                                                                   \
  type real_##name parameters __asm__("__real_" #name);                                                                \
  type wrap_##name parameters __asm__("__wrap_" #name);                                                                \
  type wrap_##name parameters

/* Makes one allocation fail, after `count` have succeeded. */
void allocator_fail_after(long count);
/* Cancels the pending failure, and returns whether it has occurred. */
bool allocator_cancel_failure(void);
/* The blocks that have been allocated and not freed. SQLite counts its own. */
long allocator_get_live_block_count(void);
/* Lets SQLite's allocations fail too. False if SQLite is in use already. */
bool allocator_include_sqlite(void);
