/* The HIP emitter: the interpreter's source. Each form becomes a case of compute_form(), with the expression that a
 * compiled kernel has for such a node, so both give the same bits. */
#include <stdio.h>

#include "generator/bytecode/bytecode.h"
#include "generator/hip/emitter.h"

/* A form is emitted as node RESULT_NODE of a kernel whose earlier nodes are its operands. */
enum { RESULT_NODE = 1 + FORM_OPERAND_COUNT, NODE_COUNT };

static const char *const member_names[] = {[IR_VOID] = "",   [IR_BOOL] = "word[0]", [IR_INT] = "integer",
                                           [IR_F32] = "f32", [IR_F64] = "f64",      [IR_POINTER] = "pointer"};

static void emit_pure_form(struct emitter *emitter, struct ir_node *nodes, const struct bytecode_form *form) {
  nodes[RESULT_NODE] = (struct ir_node){.op = form->op, .type = form->type, .low = INT64_MIN, .high = INT64_MAX};
  for (int i = 0; i < FORM_OPERAND_COUNT && form->operand[i]; i++) {
    const ir_value operand = nodes[RESULT_NODE].operand[i] = (ir_value)i + 1;
    nodes[operand] = (struct ir_node){.op = IR_GET, .type = form->operand[i], .low = INT64_MIN, .high = INT64_MAX};
    snprintf(emitter->names[operand], VALUE_NAME_BYTES, "%c.%s", 'a' + i, member_names[form->operand[i]]);
  }
  emit_definition(emitter, RESULT_NODE);
  text_append(begin_line(emitter), "result.%s = %s;\n", member_names[form->type], emitter->names[RESULT_NODE]);
}

static void emit_access_form(struct emitter *emitter, const struct bytecode_form *form) {
  const struct float16_conversion *const conversion = find_float16_conversion(form->storage);
  const char *const scalar = use_storage_type(emitter, form->storage, 1), *const member = member_names[form->type];
  const char *const format = conversion ? conversion->name : "";
  if (conversion)
    emitter->used_parts[conversion->part] = true;
  if (form->op == IR_LOAD)
    text_append(begin_line(emitter), "result.%s = %s%s(((%s *)a.pointer)[index]);\n", member, conversion ? "from_" : "",
                format, scalar);
  else
    text_append(begin_line(emitter), "((%s *)a.pointer)[index] = %s%s(result.%s);\n", scalar, conversion ? "to_" : "",
                format, member);
}

static void emit_constants(struct text *text) {
  text_append(text, "#define THREADS %d\n#define CLUSTER_WORKGROUPS 1\n#define RESIDENT_WORKGROUPS 1\n",
              interpreter_kernel.config.threads);
  text_append(text, "#define DYNAMIC_LOCAL_MEMORY\nenum {\n");
#define X(name) text_append(text, "  OPERATION_%s = %d,\n", #name, BYTECODE_##name);
  BYTECODE_OPERATIONS(X)
#undef X
  text_append(text, "  FIRST_FORM = %d, READS_WIDE = %d, WRITES = %d, WRITES_WIDE = %d,\n", BYTECODE_FIRST_FORM,
              BYTECODE_READS_WIDE, BYTECODE_WRITES, BYTECODE_WRITES_WIDE);
  text_append(text, "  FMA_MARK = %d, DOUBLE_MARK = %d,\n", BYTECODE_FMA_MARK, BYTECODE_DOUBLE_MARK);
  text_append(text, "  PRIVATE_WORDS = %d, ARGUMENT_COUNT = %d\n};\n", BYTECODE_PRIVATE_WORDS, IR_MAX_ARGUMENTS);
}

const char *emit_interpreter(struct arena *arena) {
  struct ir_node nodes[NODE_COUNT] = {};
  char names[NODE_COUNT][VALUE_NAME_BYTES] = {[RESULT_NODE] = "computed"};
  struct emitter emitter = {
      .kernel = &(struct ir_kernel){.config = interpreter_kernel.config, .nodes = nodes, .count = NODE_COUNT},
      .body = {.arena = arena},
      .depth = 2,
      .names = names,
      .partner = (ir_value[NODE_COUNT]){},
      .deferred = (bool[NODE_COUNT]){},
      .used_parts = {[PRELUDE_KERNEL] = true,
                     [PRELUDE_FMA] = true,
                     [PRELUDE_LOCAL_MEMORY] = true,
                     [PRELUDE_BARRIER] = true,
                     [PRELUDE_FETCH_INCREMENT] = true,
                     [PRELUDE_SIGNAL] = true,
                     [PRELUDE_WAIT] = true,
                     [PRELUDE_INTERPRETER] = true}};
  for (int i = 0; i < bytecode_form_count; i++) {
    const struct bytecode_form *const form = &bytecode_forms[i];
    text_append(&emitter.body, "  case %d: {\n", BYTECODE_FIRST_FORM + i);
    if (ir_opcodes[form->op].class == IR_PURE)
      emit_pure_form(&emitter, nodes, form);
    else
      emit_access_form(&emitter, form);
    text_append(&emitter.body, "    break;\n  }\n");
  }

  struct text source = {.arena = arena};
  emit_constants(&source);
  emit_used_parts(&emitter, &source);
  text_append(&source,
              "INLINE value compute_form(int operation, value a, value b, value c, long long index, value result) {\n"
              "  switch (operation) {\n%s  }\n  return result;\n}\n",
              emitter.body.data);
  return source.data;
}
