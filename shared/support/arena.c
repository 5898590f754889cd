/* The arena allocator, and text that grows in an arena. */
#include "shared/support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shared/support/error.h"

enum { BLOCK_BYTES = 60 * 1024 };

struct arena_block {
  struct arena_block *previous;
  max_align_t data[];
};

treefft_status arena_run(struct arena *arena, void (*work)(struct arena *arena, void *context), void *context) {
  jmp_buf error_exit;
  jmp_buf *const outer = arena->error_exit;
  arena->error_exit = &error_exit;
  arena->status = TREEFFT_SUCCESS;
  if (setjmp(error_exit) == 0)
    work(arena, context);
  arena->error_exit = outer;
  return arena->status;
}

treefft_status arena_run_temporary(void (*work)(struct arena *arena, void *context), void *context) {
  struct arena arena = {};
  const treefft_status status = arena_run(&arena, work, context);
  arena_free(&arena);
  return status;
}

void arena_require(struct arena *arena, treefft_status status) {
  if (status != TREEFFT_SUCCESS)
    arena_fail(arena, status, "%s", error_get_message());
}

void arena_fail(struct arena *arena, treefft_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_record_list(format, arguments);
  va_end(arguments);
  arena->status = status;
  longjmp(*arena->error_exit, 1);
}

/* calloc() does not touch fresh pages, so they are faulted in only if they are used, and by the threads that use them.
 */
static char *add_block(struct arena *arena, size_t bytes, bool is_zeroed) {
  struct arena_block *const block = is_zeroed ? calloc(1, sizeof *block + bytes) : malloc(sizeof *block + bytes);
  if (!block)
    arena_fail(arena, TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", bytes);
  block->previous = arena->blocks;
  arena->blocks = block;
  return (char *)block->data;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
    arena_fail(arena, TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu items of %zu bytes)", count, size);
  bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
  if (bytes > BLOCK_BYTES / 4)
    return add_block(arena, bytes, true);
  if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
    arena->next = add_block(arena, BLOCK_BYTES, false);
    arena->end = arena->next + BLOCK_BYTES;
  }
  char *const memory = arena->next;
  arena->next += bytes;
  return memset(memory, 0, bytes);
}

void arena_free(struct arena *arena) {
  while (arena->blocks) {
    struct arena_block *const previous = arena->blocks->previous;
    free(arena->blocks);
    arena->blocks = previous;
  }
  *arena = (struct arena){};
}

void text_append(struct text *text, const char *format, ...) {
  for (;;) {
    const size_t free_bytes = text->capacity - text->length;
    va_list arguments;
    va_start(arguments, format);
    const int written = vsnprintf(text->data ? text->data + text->length : nullptr, free_bytes, format, arguments);
    va_end(arguments);
    if (written < 0)
      arena_fail(text->arena, TREEFFT_INTERNAL_ERROR, "cannot format \"%s\"", format);
    if ((size_t)written < free_bytes) {
      text->length += (size_t)written;
      return;
    }
    text->capacity = 2 * (text->length + (size_t)written) + 256;
    char *const grown = ARENA_NEW(text->arena, char, text->capacity);
    if (text->data)
      memcpy(grown, text->data, text->length);
    text->data = grown;
  }
}

void text_append_lines(struct text *text, const char *indentation, const char *lines) {
  while (*lines) {
    const int length = (int)strcspn(lines, "\n");
    text_append(text, "%s%.*s\n", indentation, length, lines);
    lines += length + (lines[length] != 0);
  }
}
