/* The HIP emitter: memory accesses, callback calls and counters.
 *
 * Accesses that differ only in their displacement share one pointer variable, pN, so that the displacement becomes the
 * instruction's immediate. No pointer is `restrict`, because transforms may run in place. */
#include <inttypes.h>
#include <string.h>

#include "generator/hip/emitter.h"

/* A store to another workgroup of the cluster. Its pointer variable addresses the sender's local memory, and the
 * destination rank is passed separately. */
static bool is_remote_store(const struct ir_node *node) {
  return ir_is_local_access(node) && node->operand[IR_OPERAND_POINTER];
}

static bool is_load(const struct ir_node *node) {
  return node->op == IR_LOAD || node->op == IR_LOAD_LOCAL || (ir_is_call(node) && node->op != IR_CALL_STORE);
}

static bool is_hint(const struct ir_node *node) { return node->op == IR_PREFETCH || node->op == IR_DISCARD; }

static bool is_access(const struct ir_node *node) {
  return node->op == IR_LOAD || node->op == IR_STORE || is_hint(node) || ir_is_local_access(node) || ir_is_call(node);
}

static bool is_pure(const struct ir_node *node) { return ir_opcodes[node->op].class == IR_PURE; }

/* Emits " + base + offset". */
static void emit_index(struct emitter *emitter, const struct ir_node *node) {
  for (int operand = IR_OPERAND_BASE; operand <= IR_OPERAND_OFFSET; operand++) {
    if (!node->operand[operand])
      continue;
    /* Zero extension is free, and lets AMD GPUs keep a uniform pointer in scalar registers. */
    const struct ir_node *const term = &emitter->kernel->nodes[node->operand[operand]];
    const bool zero_extends = !ir_is_local_access(node) && term->low >= 0 && !ir_is_wide(term);
    text_append(&emitter->body, " + %s%s", zero_extends ? "(unsigned)" : "", get_operand_name(emitter, node, operand));
  }
}

static bool can_share_pointer(const struct ir_node *a, const struct ir_node *b) {
  return ir_is_local_access(a) == ir_is_local_access(b) && a->storage == b->storage &&
         memcmp(a->operand, b->operand, IR_OPERAND_PREDICATE * sizeof *a->operand) == 0;
}

static void declare_pointer(struct emitter *emitter, ir_value value) {
  const struct ir_node *const nodes = emitter->kernel->nodes;
  const struct ir_node *const node = &nodes[value];
  for (uint32_t i = emitter->pointer_count; i-- > 0;)
    if (can_share_pointer(node, &nodes[emitter->pointers[i]])) {
      emitter->pointer_owner[value] = emitter->pointers[i];
      return;
    }
  emitter->pointer_owner[value] = emitter->pointers[emitter->pointer_count++] = value;

  const char *const scalar = use_storage_type(emitter, node->storage, 1);
  const char *const pointer = get_operand_name(emitter, node, IR_OPERAND_POINTER);
  struct text *const text = begin_line(emitter);
  text_append(text, "%s *p%" PRIu32 " = (%s *)", scalar, value, scalar);
  emitter->used_parts[PRELUDE_LOCAL_MEMORY] |= ir_is_local_access(node);
  text_append(text, "%s", ir_is_local_access(node) ? "local_memory" : pointer);
  emit_index(emitter, node);
  text_append(text, ";\n");
}

static void emit_stored_value(struct emitter *emitter, const struct ir_node *node, const char *type) {
  struct text *const text = &emitter->body;
  const struct float16_conversion *const conversion = find_float16_conversion(node->storage);
  const bool integer = node->storage == IR_STORAGE_U16 || node->storage == IR_STORAGE_I32;
  if (conversion)
    emitter->used_parts[conversion->part] = true;
  if (node->width > 1)
    text_append(text, "%s{", type);
  for (int i = 0; i < node->width; i++) {
    const char *const component = get_operand_name(emitter, node, IR_OPERAND_VALUE + i);
    text_append(text, "%s", i ? ", " : "");
    if (conversion)
      text_append(text, "to_%s(%s)", conversion->name, component);
    else if (integer)
      text_append(text, "(%s)%s", use_storage_type(emitter, node->storage, 1), component);
    else
      text_append(text, "%s", component);
  }
  if (node->width > 1)
    text_append(text, "}");
}

static void emit_call(struct emitter *emitter, const struct ir_node *node, const char *type) {
  struct text *const text = &emitter->body;
  const bool by_pointer = node->operand[IR_OPERAND_FUNCTION];
  const char *const function =
      by_pointer ? get_operand_name(emitter, node, IR_OPERAND_FUNCTION) : use_callback_wrapper(emitter, node);
  emitter->used_parts[PRELUDE_CALLEE_REGISTERS] |= by_pointer;
  if (!by_pointer)
    text_append(text, "%s", function);
  else if (is_load(node))
    text_append(text, "((%s (*)(bytes, unsigned long, bytes, bytes))%s)", type, function);
  else
    text_append(text, "((void (*)(bytes, unsigned long, %s, bytes, bytes))%s)", type, function);
  text_append(text, "(%s, (%" PRId64 "ll", get_operand_name(emitter, node, IR_OPERAND_POINTER), node->integer);
  emit_index(emitter, node);
  text_append(text, ")%s, ", node->width > 1 ? " >> 1" : "");
  if (node->op != IR_CALL_LOAD) {
    emit_stored_value(emitter, node, type);
    text_append(text, ", ");
  }
  text_append(text, "%s%s)", node->operand[IR_OPERAND_DATA] ? get_operand_name(emitter, node, IR_OPERAND_DATA) : "0",
              by_pointer ? ", 0" : "");
}

/* Returns the suffix of the prelude's LOAD_ and STORE_ macros, or null for a plain access. */
static const char *use_caching_hint(struct emitter *emitter, const struct ir_node *node) {
  static const struct {
    const char *suffix;
    enum prelude_part part;
  } hints[] = {[IR_READ_ONLY] = {"READ_ONLY", PRELUDE_READ_ONLY},
               [IR_STREAMING] = {"STREAMING", PRELUDE_STREAMING},
               [IR_COHERENT] = {"COHERENT", PRELUDE_COHERENT}};
  if (ir_is_local_access(node) || node->caching == IR_CACHED || (node->caching == IR_READ_ONLY && !is_load(node)))
    return nullptr;
  emitter->used_parts[hints[node->caching].part] = true;
  return hints[node->caching].suffix;
}

static void emit_load_or_store(struct emitter *emitter, ir_value value, const char *type) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  struct text *const text = &emitter->body;
  if (is_hint(node)) {
    emitter->used_parts[PRELUDE_CACHE_HINTS] = true;
    text_append(text, "%s(p%" PRIu32 " + %" PRId64 ")", node->op == IR_PREFETCH ? "PREFETCH" : "DISCARD",
                emitter->pointer_owner[value], node->integer);
    return;
  }
  if (is_remote_store(node)) {
    text_append(text, "cluster_store(p%" PRIu32 " + %" PRId64 ", %s", emitter->pointer_owner[value], node->integer,
                get_operand_name(emitter, node, IR_OPERAND_POINTER));
    for (int i = 0; i < node->width; i++)
      text_append(text, ", %s", get_operand_name(emitter, node, IR_OPERAND_VALUE + i));
    text_append(text, ")");
    return;
  }
  const char *const hint = use_caching_hint(emitter, node);
  if (hint)
    text_append(text, "%s_%s(", is_load(node) ? "LOAD" : "STORE", hint);
  text_append(text, "%s(%s *)(p%" PRIu32 " + %" PRId64 ")", hint ? "" : "*", type, emitter->pointer_owner[value],
              node->integer);
  if (!is_load(node)) {
    text_append(text, "%s", hint ? ", " : " = ");
    emit_stored_value(emitter, node, type);
  }
  if (hint)
    text_append(text, ")");
}

static void emit_access(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  const char *const type = use_storage_type(emitter, node->storage, node->width);
  struct text *const text = begin_line(emitter);
  if (is_load(node) && !node->operand[IR_OPERAND_PREDICATE])
    text_append(text, "%s ", type);
  if (is_load(node))
    text_append(text, "%s = ", emitter->names[value]);
  if (ir_is_call(node))
    emit_call(emitter, node, type);
  else
    emit_load_or_store(emitter, value, type);
  text_append(text, ";\n");
}

/* Returns the end of the sequence of accesses that can share the first one's `if`. Pure nodes between them are emitted
 * before the block, or after it (marked as deferred) if they depend on one of its loads. */
static ir_value find_group_end(struct emitter *emitter, ir_value first) {
  const struct ir_node *const nodes = emitter->kernel->nodes;
  const ir_value predicate = nodes[first].operand[IR_OPERAND_PREDICATE];
  ir_value end = first + 1, value = first;
  for (; predicate && value < emitter->kernel->count; value++) {
    const struct ir_node *const node = &nodes[value];
    bool depends_on_group = false;
    for (int i = 0; i < IR_MAX_OPERANDS; i++)
      depends_on_group |= node->operand[i] >= first && emitter->deferred[node->operand[i]];
    const bool is_in_group = is_access(node) && node->operand[IR_OPERAND_PREDICATE] == predicate && !depends_on_group;
    if (!is_in_group && !is_pure(node))
      break;
    emitter->deferred[value] = is_in_group || depends_on_group;
    if (is_in_group)
      end = value + 1;
  }
  /* The nodes after the last access are emitted in their order, which lets them be packed. */
  while (value > end)
    emitter->deferred[--value] = false;
  return end;
}

/* Where its predicate is false, a load yields zero. A map yields its input, so that both can share a register. */
static void declare_result(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  const char *const type = use_storage_type(emitter, node->storage, node->width);
  text_append(begin_line(emitter), "%s %s = ", type, emitter->names[value]);
  if (node->operand[IR_OPERAND_VALUE])
    emit_stored_value(emitter, node, type);
  text_append(&emitter->body, "%s;\n", node->operand[IR_OPERAND_VALUE] ? "" : "{}");
}

static bool loads_uniform_local_address(const struct emitter *emitter, ir_value first, ir_value end) {
  for (const struct ir_node *node = &emitter->kernel->nodes[first]; node < &emitter->kernel->nodes[end]; node++)
    if (node->op == IR_LOAD_LOCAL && !node->operand[IR_OPERAND_OFFSET])
      return true;
  return false;
}

ir_value emit_access_group(struct emitter *emitter, ir_value first) {
  const struct ir_node *const nodes = emitter->kernel->nodes;
  const ir_value predicate = nodes[first].operand[IR_OPERAND_PREDICATE];
  const ir_value end = find_group_end(emitter, first);
  for (ir_value value = first; value < end; value++) {
    const struct ir_node *const node = &nodes[value];
    if (is_pure(node) && !emitter->deferred[value])
      emit_definition(emitter, value);
    if (is_access(node) && !ir_is_call(node))
      declare_pointer(emitter, value);
    if (is_load(node) && predicate)
      declare_result(emitter, value);
  }
  if (!predicate) {
    emit_access(emitter, first);
    return end;
  }

  text_append(begin_line(emitter), "if (%s) {\n", emitter->names[predicate]);
  emitter->depth++;
  if (loads_uniform_local_address(emitter, first, end)) {
    emitter->used_parts[PRELUDE_SPECULATION] = true;
    text_append(begin_line(emitter), "PREVENT_SPECULATION;\n");
  }
  for (ir_value value = first; value < end; value++)
    if (is_access(&nodes[value]))
      emit_access(emitter, value);
  emitter->depth--;
  text_append(begin_line(emitter), "}\n");
  for (ir_value value = first; value < end; value++)
    if (is_pure(&nodes[value]) && emitter->deferred[value])
      emit_definition(emitter, value);
  return end;
}

void emit_counter_operation(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  struct text *const text = begin_line(emitter);
  emitter->used_parts[PRELUDE_BARRIER] = true;
  if (node->op == IR_FETCH_INCREMENT) {
    emitter->used_parts[PRELUDE_FETCH_INCREMENT] = emitter->used_parts[PRELUDE_LOCAL_MEMORY] = true;
    text_append(text, "int %s = fetch_increment", emitter->names[value]);
  } else {
    emitter->used_parts[node->op == IR_SIGNAL ? PRELUDE_SIGNAL : PRELUDE_WAIT] = true;
    text_append(text, "%s_counter", node->op == IR_SIGNAL ? "signal" : "wait_for");
  }
  text_append(text, "((int *)%s", get_operand_name(emitter, node, IR_OPERAND_POINTER));
  emit_index(emitter, node);
  text_append(text, " + %" PRId64, node->integer);
  if (node->op == IR_WAIT)
    text_append(text, ", %s", get_operand_name(emitter, node, IR_OPERAND_VALUE));
  if (node->op != IR_FETCH_INCREMENT)
    text_append(text, ", %s", node->caching == IR_READ_ONLY ? "false" : "true");
  text_append(text, ");\n");
}
