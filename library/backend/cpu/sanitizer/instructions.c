/* Executes the OP_CHECK instructions, and formats fault messages. */
#include "library/backend/cpu/sanitizer/sanitizer.h"

#include <inttypes.h>

#include "shared/support/error.h"
#include "shared/support/integer_math.h"

bool report_fault(const struct workgroup_state *workgroup, int32_t thread, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_record_list(format, arguments);
  va_end(arguments);
  error_record("kernel %s, workgroup %" PRId64 ", thread %d: %s", workgroup->module->kernel.config.name,
               get_fixed_scalar(workgroup, SCALAR_WORKGROUP_INDEX)->integer, thread, error_get_message());
  return false;
}

/* Checks the threads of one wave, and counts their request. */
static bool check_wave(const struct workgroup_state *workgroup, const struct cpu_access *access, int32_t first,
                       int32_t end) {
  const struct ir_node *const node = get_node(workgroup, access->node);
  const bool local = ir_is_local_access(node);
  const int64_t *const offsets = get_integer_vector(workgroup, access->operands[ACCESS_OFFSETS]);
  const int64_t *const predicate = get_integer_vector(workgroup, access->operands[ACCESS_PREDICATE]);
  const int64_t *const ranks = get_integer_vector(workgroup, access->operands[ACCESS_RANKS]);
  const int64_t base = get_access_base(workgroup, access);
  const int32_t scalar_bytes = ir_storage_bytes(access->storage);
  struct thread_access lanes[MAX_WAVE_LANES];
  int32_t count = 0;
  for (int32_t thread = first; thread < end; thread++) {
    if (predicate && !predicate[thread])
      continue;
    const uint64_t scalar = (uint64_t)base + (uint64_t)(offsets ? offsets[thread] : 0);
    struct thread_access *const lane = &lanes[count++];
    *lane = (struct thread_access){thread, scalar_bytes * access->width,
                                   ranks ? ranks[thread] : workgroup->sanitizer->current.rank,
                                   (int64_t)(scalar * (uint64_t)scalar_bytes)};
    if (!(local ? check_local_access(workgroup, node, lane) : check_global_access(workgroup, node, lane)))
      return false;
  }
  count_request(workgroup->sanitizer->launch->profile, node->op,
                local ? 0 : (uintptr_t)get_scalar(workgroup, access->operands[ACCESS_POINTER])->pointer, lanes, count);
  return true;
}

static bool check_access(const struct workgroup_state *workgroup, const struct cpu_access *access) {
  /* A callback may use its offset in any way, so there is no address to check. */
  if (access->operands[ACCESS_FUNCTION])
    return true;
  const int32_t wave_size = (int32_t)minimum(workgroup->sanitizer->launch->profile->wave_size, MAX_WAVE_LANES);
  for (int32_t first = 0; first < access->thread_count; first += wave_size)
    if (!check_wave(workgroup, access, first, (int32_t)minimum(first + wave_size, access->thread_count)))
      return false;
  return true;
}

static bool check_range(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  const struct ir_node *const node = get_node(workgroup, instruction->immediate);
  const int64_t *const vector = get_integer_vector(workgroup, instruction->operands[0]);
  const int64_t *const values = vector ? vector : &get_scalar(workgroup, instruction->operands[1])->integer;
  const int32_t thread_count = vector ? instruction->thread_count : 1;
  for (int32_t thread = 0; thread < thread_count; thread++)
    if (values[thread] < node->low || values[thread] > node->high)
      return report_fault(workgroup, thread,
                          "the integer %" PRId64 " is outside its declared range %" PRId64 "..%" PRId64, values[thread],
                          node->low, node->high);
  return true;
}

static bool check_uniform(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  const int64_t *const values = &get_scalar(workgroup, instruction->operands[0])->integer;
  for (int32_t thread = 1; thread < instruction->thread_count; thread++)
    if (values[thread] != values[0])
      return report_fault(workgroup, thread,
                          "an operand that must be uniform is %" PRId64 " here and %" PRId64 " in thread 0",
                          values[thread], values[0]);
  return true;
}

bool execute_check(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  ir_value index = instruction->immediate;
  bool is_valid = false;
  if (instruction->operation == OP_CHECK_ACCESS) {
    const struct cpu_access *const access = &workgroup->module->accesses[instruction->immediate];
    index = access->node;
    is_valid = check_access(workgroup, access);
  } else if (instruction->operation == OP_CHECK_COUNTER) {
    const struct thread_access counter = {.byte_offset = get_counter_offset(workgroup, instruction),
                                          .bytes = sizeof(int32_t)};
    is_valid = check_global_access(workgroup, get_node(workgroup, index), &counter);
  } else {
    is_valid = instruction->operation == OP_CHECK_RANGE ? check_range(workgroup, instruction)
                                                        : check_uniform(workgroup, instruction);
  }
  if (!is_valid)
    error_record("%s (node %" PRIu32 ", %s)", error_get_message(), index,
                 ir_opcodes[get_node(workgroup, index)->op].name);
  return is_valid;
}

bool record_synchronization(const struct workgroup_state *workgroup, const struct cpu_instruction *instruction) {
  const struct ir_node *const node = get_node(workgroup, instruction->immediate);
  struct workgroup_sanitizer *const sanitizer = workgroup->sanitizer;
  if (node->op == IR_CLUSTER_BARRIER)
    return check_exchange_barrier(workgroup, node->integer, get_scalar(workgroup, instruction->operands[3])->integer);
  if (node->op == IR_FETCH_INCREMENT)
    sanitizer->cluster->timestamp = sanitizer->launch->clock++;
  else
    sanitizer->current.barrier_epoch++;
  return true;
}

bool check_exit(const struct workgroup_state *workgroup) {
  return workgroup->sanitizer->current.phase % 2 == 0 ||
         report_fault(workgroup, 0, "the workgroup exits after BEGIN_EXCHANGE without END_EXCHANGE");
}
