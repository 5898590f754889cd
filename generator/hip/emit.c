/* The HIP emitter: values, control flow and the kernel's signature. Node N becomes the variable vN, and argument N
 * becomes aN. */
#include "generator/hip/emit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "generator/hip/emitter.h"
#include "generator/ir/rematerialize.h"

struct text *begin_line(struct emitter *emitter) {
  text_append(&emitter->body, "%*s", 2 * emitter->depth, "");
  return &emitter->body;
}

static const char *get_type_name(enum ir_type type, bool wide) {
  static const char *const names[] = {
      [IR_BOOL] = "bool", [IR_INT] = "int", [IR_F32] = "float", [IR_F64] = "double", [IR_POINTER] = "bytes"};
  return type == IR_INT && wide ? "long long" : names[type];
}

static const struct ir_node *get_operand_node(const struct emitter *emitter, const struct ir_node *node, int operand) {
  return &emitter->kernel->nodes[node->operand[operand]];
}

static bool has_wide_operand(const struct emitter *emitter, const struct ir_node *node) {
  return ir_is_wide(get_operand_node(emitter, node, 0)) || ir_is_wide(get_operand_node(emitter, node, 1));
}

static const char *get_member_suffix(const struct emitter *emitter, const struct ir_node *component) {
  static const char *const members[] = {".x", ".y", ".z", ".w"};
  return get_operand_node(emitter, component, 0)->width > 1 ? members[component->integer] : "";
}

/* Formats a hexadecimal literal with integer conversions, so that it is exact and independent of the locale. */
static void format_real_literal(struct emitter *emitter, const struct ir_node *node, char *name) {
  if (!isfinite(node->real))
    arena_fail(emitter->body.arena, TREEFFT_INTERNAL_ERROR, "kernel %s has a constant that is not finite",
               emitter->kernel->config.name);
  enum { FRACTION_BITS = 52 };
  int exponent = 0;
  const uint64_t significand = (uint64_t)ldexp(frexp(fabs(node->real), &exponent), FRACTION_BITS + 1);
  uint64_t fraction = significand & ((UINT64_C(1) << FRACTION_BITS) - 1);
  int digits = FRACTION_BITS / 4;
  for (; digits > 1 && fraction % 16 == 0; digits--)
    fraction /= 16;
  snprintf(name, VALUE_NAME_BYTES, "%s0x%d.%0*" PRIx64 "p%d%s", signbit(node->real) ? "-" : "", significand != 0,
           digits, fraction, significand ? exponent - 1 : 0, node->type == IR_F32 ? "f" : "");
}

static bool needs_no_conversion(const struct ir_node *load) {
  return load->storage == IR_STORAGE_F32 || load->storage == IR_STORAGE_F64;
}

bool is_inlined(const struct emitter *emitter, const struct ir_node *node) {
  return node->op == IR_CONSTANT || node->op == IR_NEG || (node->op == IR_ARGUMENT && node->type != IR_INT) ||
         (node->op == IR_COMPONENT &&
          (node->type == IR_INT || needs_no_conversion(get_operand_node(emitter, node, 0))));
}

static void assign_name(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  char *const name = emitter->names[value];
  if (!is_inlined(emitter, node)) {
    snprintf(name, VALUE_NAME_BYTES, "v%" PRIu32, value);
  } else if (node->op == IR_NEG) {
    char operand[VALUE_NAME_BYTES - sizeof "(-)"] = {};
    memcpy(operand, get_operand_name(emitter, node, 0), sizeof operand - 1);
    snprintf(name, VALUE_NAME_BYTES, "(-%s)", operand);
  } else if (node->op == IR_ARGUMENT) {
    snprintf(name, VALUE_NAME_BYTES, "a%d", (int)node->integer);
  } else if (node->op == IR_COMPONENT) {
    snprintf(name, VALUE_NAME_BYTES, "%sv%" PRIu32 "%s", node->type == IR_INT ? "(int)" : "", node->operand[0],
             get_member_suffix(emitter, node));
  } else if (node->type == IR_BOOL) {
    snprintf(name, VALUE_NAME_BYTES, "%s", node->integer ? "true" : "false");
  } else if (node->type == IR_INT) {
    snprintf(name, VALUE_NAME_BYTES, "%" PRId64 "%s", node->integer, ir_is_wide(node) ? "ll" : "");
  } else {
    format_real_literal(emitter, node, name);
  }
}

/* Converts a loaded 16-bit float or integer sample. */
static void emit_conversion(struct emitter *emitter, const struct ir_node *component) {
  const struct float16_conversion *const conversion =
      find_float16_conversion(get_operand_node(emitter, component, 0)->storage);
  if (conversion)
    emitter->used_parts[conversion->part] = true;
  text_append(&emitter->body, "%s%s(%s%s)", conversion ? "from_" : "",
              conversion ? conversion->name : get_type_name(component->type, false),
              get_operand_name(emitter, component, 0), get_member_suffix(emitter, component));
}

void emit_expression(struct emitter *emitter, const struct ir_node *node) {
  static const char *const function_names[] = {"sqrt", "floor", "power_of_two", "exponent"};
  struct text *const text = &emitter->body;
  const char *const a = get_operand_name(emitter, node, 0);
  const char *const b = get_operand_name(emitter, node, 1);
  const char *const c = get_operand_name(emitter, node, 2);
  const char *const symbol = ir_opcodes[node->op].symbol;
  switch (node->op) {
  case IR_ARGUMENT:
    text_append(text, "a%d", (int)node->integer);
    break;
  case IR_THREAD_INDEX:
    text_append(text, "%s", emitter->remedies.scheduling_window ? "get_opaque_thread_index()" : "THREAD_INDEX");
    break;
  case IR_WORKGROUP_INDEX:
    text_append(text, "WORKGROUP_INDEX");
    break;
  case IR_NOT:
    text_append(text, "!%s", a);
    break;
  case IR_FMA:
    emitter->used_parts[PRELUDE_FMA] = true;
    text_append(text, "%s(%s, %s, %s)", node->type == IR_F32 ? "FMA32" : "FMA64", a, b, c);
    break;
  case IR_DIV:
  case IR_MOD:
    /* Unsigned division by a constant needs no correction for the sign. */
    text_append(text, "(unsigned%s)%s %s %s%s", has_wide_operand(emitter, node) ? " long long" : "", a, symbol, b,
                get_operand_node(emitter, node, 1)->op == IR_CONSTANT ? "u" : "");
    break;
  case IR_MIN:
    text_append(text, "%s < %s ? %s : %s", a, b, a, b);
    break;
  case IR_SELECT:
    text_append(text, "%s ? %s : %s", a, b, c);
    break;
  case IR_TO_REAL:
    text_append(text, "(%s)%s", get_type_name(node->type, false), a);
    break;
  case IR_SQRT:
  case IR_FLOOR:
  case IR_POWER_OF_TWO:
  case IR_EXPONENT:
    emitter->used_parts[PRELUDE_REAL_FUNCTIONS] = true;
    text_append(text, "real_%s(%s)", function_names[node->op - IR_SQRT], a);
    break;
  case IR_ALIGNED:
    text_append(text, "((unsigned long long)%s & %" PRId64 ") == 0", a, node->integer - 1);
    break;
  case IR_COMPONENT:
    emit_conversion(emitter, node);
    break;
  case IR_VARIABLE:
    text_append(text, "0");
    break;
  case IR_GET:
    text_append(text, "%s", a);
    break;
  default:
    text_append(text, "%s%s %s %s", ir_is_wide(node) && !has_wide_operand(emitter, node) ? "(long long)" : "", a,
                symbol, b);
  }
}

/* Keeps the definition of a value, and of its partner if it has one, in the order of the IR. */
static void emit_ordering(struct emitter *emitter, ir_value value, ir_value partner) {
  const enum ir_type type = emitter->kernel->nodes[value].type;
  if (!emitter->remedies.scheduling_window || (type != IR_F32 && type != IR_F64))
    return;
  if (partner)
    text_append(begin_line(emitter), "COMPUTE_PAIR_HERE(%s, %s);\n", emitter->names[value], emitter->names[partner]);
  else
    text_append(begin_line(emitter), "COMPUTE_HERE(%s);\n", emitter->names[value]);
  if (++emitter->arithmetic_count % emitter->remedies.scheduling_window == 0)
    text_append(begin_line(emitter), "SCHEDULING_BARRIER;\n");
}

void emit_definition(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  if (is_inlined(emitter, node) || emitter->partner[value])
    return;
  ir_value next = value + 1;
  while (next < emitter->kernel->count && is_inlined(emitter, &emitter->kernel->nodes[next]))
    next++;
  if (next < emitter->kernel->count && emitter->deferred[next] == emitter->deferred[value] &&
      emit_packed_pair(emitter, value, next)) {
    emit_ordering(emitter, value, next);
    return;
  }
  text_append(begin_line(emitter), "%s %s = ", get_type_name(node->type, ir_is_wide(node)), emitter->names[value]);
  emit_expression(emitter, node);
  text_append(&emitter->body, ";\n");
  emit_ordering(emitter, value, 0);
}

static void open_block(struct emitter *emitter) {
  emitter->outer_pointer_counts[emitter->depth++] = emitter->pointer_count;
}

static void close_block(struct emitter *emitter) {
  emitter->pointer_count = emitter->outer_pointer_counts[--emitter->depth];
}

/* Returns the next node to emit. */
static ir_value emit_statement(struct emitter *emitter, ir_value value) {
  const struct ir_node *const node = &emitter->kernel->nodes[value];
  const char *const a = get_operand_name(emitter, node, 0);
  switch (node->op) {
  case IR_LOAD:
  case IR_STORE:
  case IR_PREFETCH:
  case IR_DISCARD:
  case IR_LOAD_LOCAL:
  case IR_STORE_LOCAL:
  case IR_CALL_LOAD:
  case IR_CALL_STORE:
  case IR_MAP_INPUT:
  case IR_MAP_OUTPUT:
    return emit_access_group(emitter, value);
  case IR_FETCH_INCREMENT:
  case IR_SIGNAL:
  case IR_WAIT:
    emit_counter_operation(emitter, value);
    break;
  case IR_BARRIER:
    emitter->used_parts[PRELUDE_BARRIER] = true;
    text_append(begin_line(emitter), "workgroup_barrier();\n");
    break;
  case IR_CLUSTER_BARRIER:
    emitter->used_parts[PRELUDE_CLUSTER_EXCHANGE] = true;
    if (node->integer == IR_CLUSTER_END_EXCHANGE)
      text_append(begin_line(emitter), "cluster_end_exchange(exchange_count, %s);\n",
                  get_operand_name(emitter, node, IR_OPERAND_VALUE));
    else
      text_append(begin_line(emitter), "cluster_begin_exchange(exchange_count);\n");
    break;
  case IR_SET:
    text_append(begin_line(emitter), "%s = %s;\n", a, get_operand_name(emitter, node, 1));
    break;
  case IR_IF:
    text_append(begin_line(emitter), "if (%s) {\n", a);
    open_block(emitter);
    break;
  case IR_ELSE:
    close_block(emitter);
    text_append(begin_line(emitter), "} else {\n");
    open_block(emitter);
    break;
  case IR_LOOP:
    /* The counter reaches the trip count, so it takes that node's width. The IR alone decides what is unrolled. */
    text_append(begin_line(emitter), "#pragma unroll 1\n");
    text_append(begin_line(emitter), "for (%s v%" PRIu32 " = 0; v%" PRIu32 " < %s; v%" PRIu32 "++) {\n",
                get_type_name(IR_INT, has_wide_operand(emitter, node)), value, value, a, value);
    open_block(emitter);
    break;
  case IR_BREAK_IF:
    text_append(begin_line(emitter), "if (%s) break;\n", a);
    break;
  case IR_END:
    close_block(emitter);
    text_append(begin_line(emitter), "}\n");
    break;
  default:
    emit_definition(emitter, value);
  }
  return value + 1;
}

static void emit_kernel_signature(const struct ir_kernel *kernel, struct text *text) {
  const char *types[IR_MAX_ARGUMENTS] = {0};
  for (ir_value value = 1; value < kernel->count; value++)
    if (kernel->nodes[value].op == IR_ARGUMENT)
      types[kernel->nodes[value].integer] = get_type_name(kernel->nodes[value].type, true);
  text_append(text, "extern \"C\" KERNEL void %s(", kernel->config.name);
  for (int slot = 0; slot < kernel->config.argument_count; slot++)
    text_append(text, "%s%s a%d", slot ? ", " : "", types[slot] ? types[slot] : "long long", slot);
  text_append(text, ")");
}

static const char *emit_kernel(struct arena *arena, const struct ir_kernel *kernel, struct spill_remedies remedies) {
  struct emitter emitter = {.kernel = kernel,
                            .remedies = remedies,
                            .used_parts[PRELUDE_ORDERING] = remedies.scheduling_window > 0,
                            .body = {.arena = arena},
                            .depth = 1,
                            .names = arena_allocate(arena, kernel->count, VALUE_NAME_BYTES),
                            .pointer_owner = ARENA_NEW(arena, ir_value, kernel->count),
                            .deferred = ARENA_NEW(arena, bool, kernel->count),
                            .partner = ARENA_NEW(arena, ir_value, kernel->count),
                            .pointers = ARENA_NEW(arena, ir_value, kernel->count),
                            .outer_pointer_counts = ARENA_NEW(arena, uint32_t, kernel->count)};
  for (ir_value value = 1; value < kernel->count; value++) {
    assign_name(&emitter, value);
    pair_loaded_components(&emitter, value);
  }
  text_append(&emitter.body, " {\n  WAIT_FOR_PREVIOUS_KERNEL;\n");
  if (kernel->config.cluster > 1)
    text_append(&emitter.body, "  int exchange_count = 0;\n");
  for (ir_value value = 1; value < kernel->count;)
    value = emit_statement(&emitter, value);
  /* No value is live at the end of the kernel, so the clobber causes no copies there. */
  if (emitter.used_parts[PRELUDE_CALLEE_REGISTERS])
    text_append(&emitter.body, "  RESERVE_CALLEE_REGISTERS;\n");

  struct text source = {.arena = arena};
  emit_prelude(&emitter, &source);
  emit_callback_declarations(&emitter, &source);
  emit_kernel_signature(kernel, &source);
  text_append(&source, "%s}\n", emitter.body.data);
  emit_callback_definitions(&emitter, &source);
  return source.data;
}

const char *emit_hip_with_remedies(struct arena *arena, const struct ir_kernel *kernel,
                                   struct spill_remedies remedies) {
  if (kernel->config.is_interpreter)
    return emit_interpreter(arena);
  const struct ir_kernel source = remedies.scheduling_window ? ir_rematerialize_indices(arena, kernel) : *kernel;
  return emit_kernel(arena, &source, remedies);
}

const char *emit_hip(struct arena *arena, const struct ir_kernel *kernel) {
  return emit_hip_with_remedies(arena, kernel, (struct spill_remedies){});
}
