/* Checks accesses to global memory: bounds, alignment, discarded contents, and writes to what is read as read-only. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"

/* This pattern is a NaN in every precision, with a payload that no arithmetic produces. As a counter it is negative. */
static const uint16_t poison_pattern[4] = {0xfff5, 0xfff5, 0xfff5, 0xfff5};

enum { UNIT_BYTES = 2 };
enum memory_usage { USE_READ_ONLY = 1, USE_WRITE = 2 };

void poison_memory(void *memory, size_t bytes) {
  for (size_t position = (uintptr_t)memory % UNIT_BYTES; position + UNIT_BYTES <= bytes; position += UNIT_BYTES)
    memcpy((char *)memory + position, poison_pattern, UNIT_BYTES);
}

static int get_usage(const struct ir_node *node) {
  if (node->op == IR_STORE || node->op == IR_FETCH_INCREMENT || node->op == IR_SIGNAL)
    return USE_WRITE;
  return node->op == IR_LOAD && node->caching == IR_READ_ONLY ? USE_READ_ONLY : 0;
}

static int get_argument_index(const struct ir_kernel *kernel, const struct ir_node *access) {
  return (int)kernel->nodes[access->operand[IR_OPERAND_POINTER]].integer;
}

static uintptr_t get_begin_address(const struct launch *launch, int argument) {
  return (uintptr_t)launch->arguments[argument].pointer + (uintptr_t)launch->bounds[argument].begin;
}

static uintptr_t get_end_address(const struct launch *launch, int argument) {
  return (uintptr_t)launch->arguments[argument].pointer + (uintptr_t)launch->bounds[argument].end;
}

bool track_read_only_arguments(struct launch_sanitizer *sanitizer, const struct ir_kernel *kernel) {
  const struct launch *const launch = sanitizer->launch;
  const int count = kernel->config.argument_count;
  int usage[IR_MAX_ARGUMENTS] = {0};
  for (uint32_t index = 1; index < kernel->count; index++)
    if (get_usage(&kernel->nodes[index]))
      usage[get_argument_index(kernel, &kernel->nodes[index])] |= get_usage(&kernel->nodes[index]);
  for (int read = 0; read < count; read++) {
    bool overlaps = false;
    for (int written = 0; usage[read] & USE_READ_ONLY && written < count; written++)
      overlaps |= usage[written] & USE_WRITE && get_begin_address(launch, read) < get_end_address(launch, written) &&
                  get_begin_address(launch, written) < get_end_address(launch, read);
    if (!overlaps)
      continue;
    sanitizer->usage[read] =
        calloc((get_end_address(launch, read) - get_begin_address(launch, read)) / UNIT_BYTES + 2, 1);
    if (!sanitizer->usage[read])
      return false;
    sanitizer->tracked_arguments[sanitizer->tracked_count++] = read;
  }
  return true;
}

/* Records the usage, and returns whether any of the bytes has now been both written and loaded as read-only. */
static bool record_usage(const struct launch_sanitizer *sanitizer, int use, uintptr_t address, int32_t bytes) {
  for (int i = 0; use && i < sanitizer->tracked_count; i++) {
    const int argument = sanitizer->tracked_arguments[i];
    const uintptr_t begin = get_begin_address(sanitizer->launch, argument);
    const uintptr_t end = get_end_address(sanitizer->launch, argument);
    for (uintptr_t position = address; position < address + (uintptr_t)bytes; position += UNIT_BYTES) {
      if (position < begin || position >= end)
        continue;
      uint8_t *const flags = &sanitizer->usage[argument][position / UNIT_BYTES - begin / UNIT_BYTES];
      *flags |= use;
      if (*flags == (USE_READ_ONLY | USE_WRITE))
        return true;
    }
  }
  return false;
}

static bool is_poisoned(const struct ir_node *node, const char *element, int32_t bytes) {
  /* Every bit pattern of a short integer is valid data. */
  if (node->op == IR_STORE || node->storage == IR_STORAGE_U16 || node->storage >= IR_SAMPLE_I8)
    return false;
  const int32_t scalar_bytes = node->op == IR_LOAD ? ir_storage_bytes(node->storage) : bytes;
  for (int32_t position = 0; position < bytes; position += scalar_bytes)
    if (memcmp(element + position, poison_pattern, UNIT_BYTES) == 0 &&
        memcmp(element + position, poison_pattern, (size_t)scalar_bytes) == 0)
      return true;
  return false;
}

bool check_global_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                         const struct thread_access *access) {
  const struct launch *const launch = workgroup->sanitizer->launch->launch;
  const int argument = get_argument_index(&workgroup->module->kernel, node);
  const struct byte_range bounds = launch->bounds[argument];
  const uintptr_t address = (uintptr_t)launch->arguments[argument].pointer + (uintptr_t)access->byte_offset;
  const char *cause = nullptr;
  if (access->byte_offset < bounds.begin || access->byte_offset > bounds.end - access->bytes)
    cause = "is out of bounds";
  else if (address & (uintptr_t)(access->bytes - 1))
    cause = "is not aligned to its width";
  else if (is_poisoned(node, (const char *)launch->arguments[argument].pointer + access->byte_offset, access->bytes))
    cause = "reads discarded memory";
  else if (record_usage(workgroup->sanitizer->launch, get_usage(node), address, access->bytes))
    cause = "is both written and read as read-only in one launch";
  return !cause || report_fault(workgroup, access->thread,
                                "the access to %d bytes at byte %" PRId64 " of argument %d, which spans %" PRId64
                                "..%" PRId64 ", %s",
                                access->bytes, access->byte_offset, argument, bounds.begin, bounds.end, cause);
}
