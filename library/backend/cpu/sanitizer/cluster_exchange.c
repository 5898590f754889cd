/* Checks the contract of IR_CLUSTER_BEGIN_EXCHANGE and IR_CLUSTER_END_EXCHANGE. A GPU counts the received bytes in a
 * barrier object at the end of local memory. It hangs if the receiver expects more bytes than are sent, and lets the
 * receiver read too early if it expects fewer. */
#include <inttypes.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"

/* The whole cluster has reached the barrier, so at END_EXCHANGE every remote store has been counted. */
bool check_exchange_barrier(const struct workgroup_state *workgroup, enum ir_cluster_order order, int64_t bytes) {
  struct workgroup_sanitizer *const sanitizer = workgroup->sanitizer;
  if (workgroup->module->kernel.config.local_bytes < IR_CLUSTER_BARRIER_BYTES)
    return report_fault(workgroup, 0, "local_bytes is %d, but the cluster barrier needs %d",
                        workgroup->module->kernel.config.local_bytes, IR_CLUSTER_BARRIER_BYTES);
  if (sanitizer->current.phase % 2 != (order == IR_CLUSTER_END_EXCHANGE))
    return report_fault(workgroup, 0, "%s is repeated or out of order",
                        order == IR_CLUSTER_BEGIN_EXCHANGE ? "BEGIN_EXCHANGE" : "END_EXCHANGE");
  if (order == IR_CLUSTER_END_EXCHANGE && bytes != sanitizer->received_bytes)
    return report_fault(workgroup, 0, "END_EXCHANGE expects %" PRId64 " bytes, but %" PRId64 " were sent", bytes,
                        sanitizer->received_bytes);
  if (order == IR_CLUSTER_END_EXCHANGE)
    sanitizer->received_bytes = 0;
  sanitizer->current.phase++;
  return true;
}

/* An access with a rank operand is remote, even if the rank is the workgroup's own. */
bool check_exchange_access(const struct workgroup_state *workgroup, const struct ir_node *node,
                           const struct thread_access *access) {
  if (access->byte_offset + access->bytes > workgroup->module->kernel.config.local_bytes - IR_CLUSTER_BARRIER_BYTES)
    return report_fault(workgroup, access->thread,
                        "local byte %" PRId64 " is in the last %d, which are reserved for the cluster barrier",
                        access->byte_offset, IR_CLUSTER_BARRIER_BYTES);
  if (!node->operand[IR_OPERAND_POINTER])
    return true;
  if (node->op != IR_STORE_LOCAL || node->width > 2 ||
      (node->storage != IR_STORAGE_F32 && node->storage != IR_STORAGE_F64))
    return report_fault(workgroup, access->thread, "a remote access must be a store of one or two reals");
  if (workgroup->sanitizer->current.phase % 2 == 0)
    return report_fault(workgroup, access->thread, "a remote store is not between BEGIN_EXCHANGE and END_EXCHANGE");
  workgroup->sanitizer->cluster->workgroups[access->rank].received_bytes += access->bytes;
  return true;
}
