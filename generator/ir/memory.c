/* Memory accesses and synchronisation. */
#include "generator/ir/builder.h"

static enum ir_type get_loaded_type(enum ir_storage storage) {
  if (storage == IR_STORAGE_U16 || storage == IR_STORAGE_I32)
    return IR_INT;
  return storage == IR_STORAGE_F64 ? IR_F64 : IR_F32;
}

static struct ir_node make_access_node(struct ir *ir, const struct ir_access *access, enum ir_op op) {
  const struct ir_index index = ir_split_index(ir, access->index);
  return (struct ir_node){
      .op = op,
      .storage = access->storage,
      .width = (uint8_t)access->width,
      .caching = access->caching,
      .integer = index.constant,
      .operand = {[IR_OPERAND_POINTER] = access->pointer,
                  [IR_OPERAND_BASE] = index.uniform,
                  [IR_OPERAND_OFFSET] = index.varying,
                  [IR_OPERAND_PREDICATE] = ir_is_true(ir, access->predicate) ? 0 : access->predicate,
                  [IR_OPERAND_FUNCTION] = access->function,
                  [IR_OPERAND_DATA] = access->data}};
}

static void emit_read(struct ir *ir, const struct ir_access *access, struct ir_node node, ir_value *values) {
  const enum ir_type type = access->storage >= IR_SAMPLE_I8 ? access->type : get_loaded_type(access->storage);
  if (ir_is_false(ir, access->predicate)) {
    for (int i = 0; i < access->width; i++)
      values[i] = type == IR_INT ? ir_int(ir, 0) : ir_real(ir, type, 0);
    return;
  }
  node.type = type;
  node.varies = IR_BY_MEMORY | IR_BY_THREAD;
  if (type == IR_INT) {
    const bool is_short = access->storage == IR_STORAGE_U16;
    node.low = is_short || access->limit ? 0 : INT32_MIN;
    node.high = access->limit ? access->limit - 1 : is_short ? UINT16_MAX : INT32_MAX;
  }
  const ir_value load = ir_emit(ir, node);
  for (int i = 0; i < access->width; i++)
    values[i] = ir_emit(
        ir, (struct ir_node){
                .op = IR_COMPONENT, .type = type, .operand = {load}, .integer = i, .low = node.low, .high = node.high});
}

void ir_load(struct ir *ir, const struct ir_access *access, ir_value *values) {
  const enum ir_op op = access->data ? IR_CALL_LOAD : access->local ? IR_LOAD_LOCAL : IR_LOAD;
  emit_read(ir, access, make_access_node(ir, access, op), values);
}

static struct ir_node set_stored_values(struct ir_node node, const ir_value *values) {
  for (int i = 0; i < node.width; i++)
    node.operand[IR_OPERAND_VALUE + i] = values[i];
  return node;
}

void ir_map(struct ir *ir, enum ir_op op, const struct ir_access *call, ir_value *values) {
  emit_read(ir, call, set_stored_values(make_access_node(ir, call, op), values), values);
}

void ir_store(struct ir *ir, const struct ir_access *access, const ir_value *values) {
  const enum ir_op op = access->data ? IR_CALL_STORE : access->local ? IR_STORE_LOCAL : IR_STORE;
  if (!ir_is_false(ir, access->predicate))
    ir_emit(ir, set_stored_values(make_access_node(ir, access, op), values));
}

void ir_prefetch(struct ir *ir, const struct ir_access *access) {
  if (!ir_is_false(ir, access->predicate))
    ir_emit(ir, make_access_node(ir, access, IR_PREFETCH));
}

void ir_discard(struct ir *ir, const struct ir_access *access) {
  struct ir_node node = make_access_node(ir, access, IR_DISCARD);
  constexpr double POISON_VALUE = 12345;
  node.operand[IR_OPERAND_VALUE] =
      ir_real(ir, get_loaded_type(access->storage), POISON_VALUE); /* the CPU back end stores this value */
  if (!ir_is_false(ir, access->predicate))
    ir_emit(ir, node);
}

void ir_barrier(struct ir *ir) { ir_emit(ir, (struct ir_node){.op = IR_BARRIER}); }

void ir_cluster_begin_exchange(struct ir *ir) {
  ir_emit(ir, (struct ir_node){.op = IR_CLUSTER_BARRIER, .integer = IR_CLUSTER_BEGIN_EXCHANGE});
}

void ir_cluster_end_exchange(struct ir *ir, ir_value bytes) {
  ir_emit(ir, (struct ir_node){
                  .op = IR_CLUSTER_BARRIER, .integer = IR_CLUSTER_END_EXCHANGE, .operand[IR_OPERAND_VALUE] = bytes});
}

static struct ir_node make_counter_node(enum ir_op op, ir_value counters, ir_value index) {
  return (struct ir_node){.op = op,
                          .storage = IR_STORAGE_I32,
                          .width = 1,
                          .operand = {[IR_OPERAND_POINTER] = counters, [IR_OPERAND_BASE] = index}};
}

ir_value ir_fetch_increment(struct ir *ir, ir_value counters, ir_value index) {
  struct ir_node node = make_counter_node(IR_FETCH_INCREMENT, counters, index);
  node.type = IR_INT;
  node.varies = IR_BY_MEMORY | IR_BY_WORKGROUP;
  node.high = INT32_MAX - 1;
  return ir_emit(ir, node);
}

static void emit_counter(struct ir *ir, struct ir_node node, enum ir_caching caching, ir_value target) {
  node.caching = caching;
  node.operand[IR_OPERAND_VALUE] = target;
  ir_emit(ir, node);
}

void ir_signal(struct ir *ir, ir_value counters, ir_value index) {
  emit_counter(ir, make_counter_node(IR_SIGNAL, counters, index), IR_CACHED, 0);
}

void ir_wait(struct ir *ir, ir_value counters, ir_value index, ir_value target) {
  emit_counter(ir, make_counter_node(IR_WAIT, counters, index), IR_CACHED, target);
}

void ir_signal_read_done(struct ir *ir, ir_value counters, ir_value index) {
  emit_counter(ir, make_counter_node(IR_SIGNAL, counters, index), IR_READ_ONLY, 0);
}

void ir_wait_read_done(struct ir *ir, ir_value counters, ir_value index, ir_value target) {
  emit_counter(ir, make_counter_node(IR_WAIT, counters, index), IR_READ_ONLY, target);
}
