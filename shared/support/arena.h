/* An arena allocator, whose memory is freed all at once, with a non-local exit for errors.
 *
 * Code that runs under arena_run() owns nothing but arena memory, so it needs no error paths: a failed allocation or
 * arena_fail() unwinds to arena_run(), which returns the status. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

#include "treefft/treefft.h"

/* Starts zeroed. */
struct arena {
  struct arena_block *blocks;
  char *next, *end;
  jmp_buf *error_exit;
  treefft_status status;
};

treefft_status arena_run(struct arena *arena, void (*work)(struct arena *arena, void *context), void *context);
/* The same in an arena of its own, which it frees. */
treefft_status arena_run_temporary(void (*work)(struct arena *arena, void *context), void *context);
[[noreturn, gnu::format(printf, 3, 4)]] void arena_fail(struct arena *arena, treefft_status status, const char *format,
                                                        ...);
/* Unwinds with the thread's last error unless the status is success. */
void arena_require(struct arena *arena, treefft_status status);
/* Zeroed, and aligned for any scalar. Only under arena_run(). */
[[gnu::returns_nonnull]] void *arena_allocate(struct arena *arena, size_t count, size_t size);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

/* Text that grows in an arena. Starts as {.arena = arena}. */
struct text {
  struct arena *arena;
  char *data;
  size_t length, capacity;
};

/* Use no floating-point conversion: it would read the locale. */
[[gnu::format(printf, 2, 3)]] void text_append(struct text *text, const char *format, ...);
/* Appends each line after an indentation, and ends it with a line break. */
void text_append_lines(struct text *text, const char *indentation, const char *lines);
