/* Checks accesses to local memory. Each unit has a shadow with its last write and the reads since. Two accesses by
 * different threads race if one is a write and no barrier was executed between them, in the same loop iteration or not.
 * A remote store is ordered after the owner's accesses before BEGIN_EXCHANGE, and before those after END_EXCHANGE. */
#include <inttypes.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"

static bool is_ordered(const struct access_record *earlier, const struct access_record *current) {
  if (!earlier->barrier_epoch)
    return true;
  if (earlier->is_remote || current->is_remote)
    return earlier->phase < current->phase;
  return earlier->barrier_epoch < current->barrier_epoch || earlier->thread == current->thread;
}

static bool report_race(const struct workgroup_state *workgroup, const struct thread_access *access, const char *hazard,
                        const struct access_record *earlier, const struct access_record *current) {
  if (earlier->is_remote || current->is_remote)
    return report_fault(workgroup, access->thread,
                        "the cluster barriers do not order a %s, at local byte %" PRId64 " of rank %" PRId64, hazard,
                        access->byte_offset, access->rank);
  if (earlier->thread == MULTIPLE_THREADS)
    return report_fault(workgroup, access->thread, "missing barrier: %s by several threads, at local byte %" PRId64,
                        hazard, access->byte_offset);
  return report_fault(workgroup, access->thread, "missing barrier: %s by thread %d, at local byte %" PRId64, hazard,
                      earlier->thread, access->byte_offset);
}

static bool check_unit(const struct workgroup_state *workgroup, bool is_store, const struct thread_access *access,
                       struct access_record current, struct local_shadow *shadow) {
  if (!is_ordered(&shadow->write, &current))
    return report_race(workgroup, access, is_store ? "write after write" : "read after write", &shadow->write,
                       &current);
  const bool is_after_reads = is_ordered(&shadow->read, &current);
  if (is_store) {
    if (!is_after_reads)
      return report_race(workgroup, access, "write after read", &shadow->read, &current);
    *shadow = (struct local_shadow){.write = current};
    return true;
  }
  if (!shadow->write.barrier_epoch)
    return report_fault(workgroup, access->thread, "reads unwritten local memory at byte %" PRId64,
                        access->byte_offset);
  if (!is_after_reads)
    current.thread = MULTIPLE_THREADS;
  shadow->read = current;
  return true;
}

bool check_local_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                        const struct thread_access *access) {
  const struct launch_config *const config = &workgroup->module->kernel.config;
  struct workgroup_sanitizer *const sanitizer = workgroup->sanitizer;
  if (access->rank < 0 || access->rank >= config->cluster)
    return report_fault(workgroup, access->thread, "rank %" PRId64 " is outside a cluster of %d", access->rank,
                        config->cluster);
  const bool inside = access->byte_offset >= 0 && access->byte_offset <= config->local_bytes - access->bytes;
  if (!inside || access->byte_offset & (access->bytes - 1))
    return report_fault(workgroup, access->thread,
                        "the access to %d bytes at byte %" PRId64 " of %d in local memory is %s", access->bytes,
                        access->byte_offset, config->local_bytes, inside ? "not aligned to its width" : "out of range");
  if ((sanitizer->launch->has_cluster_exchange || node->operand[IR_OPERAND_POINTER]) &&
      !check_exchange_access(workgroup, node, access))
    return false;
  struct access_record current = sanitizer->current;
  current.thread = (uint16_t)access->thread;
  current.is_remote = node->operand[IR_OPERAND_POINTER];

  const int shift = sanitizer->launch->local_shift;
  struct local_shadow *const shadow =
      sanitizer->cluster->local + access->rank * (config->local_bytes >> shift) + (access->byte_offset >> shift);
  for (int32_t unit = 0; unit < access->bytes >> shift; unit++)
    if (!check_unit(workgroup, node->op == IR_STORE_LOCAL, access, current, &shadow[unit]))
      return false;
  return true;
}
