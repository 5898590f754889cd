/* The HIP emitter: callbacks that are given as source or as linked code.
 *
 * The kernel calls a wrapper that takes the emitter's storage types. The user's source follows the kernel, in a
 * namespace with the types and operators that it may use, so that those names do not conflict with the vendors'.
 * A linked callback is only declared there. */
#include <stdio.h>
#include <string.h>

#include "generator/hip/emit.h"
#include "generator/hip/emitter.h"
#include "shared/layout/callback_source.h"

static const char *const file_names[] = {"input.source", "output.source"};

bool is_callback_source_error(const char *log) { return strstr(log, file_names[0]) || strstr(log, file_names[1]); }

static bool is_output(const struct ir_node *call) { return call->op == IR_CALL_STORE || call->op == IR_MAP_OUTPUT; }
static bool takes_value(const struct ir_node *call) { return call->op != IR_CALL_LOAD; }
static bool returns_value(const struct ir_node *call) { return call->op != IR_CALL_STORE; }

static const char *get_wrapper_name(const struct ir_node *call) {
  return is_output(call) ? "store_source" : "load_source";
}

const char *use_callback_wrapper(struct emitter *emitter, const struct ir_node *call) {
  const int side = is_output(call);
  const struct ir_node *const previous_call = emitter->source_calls[side];
  if (!(emitter->kernel->source[side] || emitter->kernel->linked[side].symbol) ||
      (previous_call && (previous_call->storage != call->storage || previous_call->width != call->width)))
    arena_fail(emitter->body.arena, TREEFFT_INTERNAL_ERROR,
               "kernel %s: %s is missing, or is called with two element types", emitter->kernel->config.name,
               file_names[side]);
  emitter->source_calls[side] = call;
  emitter->used_parts[PRELUDE_METHOD] = true;
  if (find_float16_conversion(call->storage))
    emitter->used_parts[find_float16_conversion(call->storage)->part] = true;
  return get_wrapper_name(call);
}

static void emit_wrapper_signature(struct emitter *emitter, const struct ir_node *call, struct text *text) {
  const char *const type = use_storage_type(emitter, call->storage, call->width);
  text_append(text, "INLINE %s %s(bytes base, unsigned long offset, %s%sbytes data)",
              returns_value(call) ? type : "void", get_wrapper_name(call), takes_value(call) ? type : "",
              takes_value(call) ? " value, " : "");
}

void emit_callback_declarations(struct emitter *emitter, struct text *text) {
  for (int side = 0; side < 2; side++)
    if (emitter->source_calls[side]) {
      emit_wrapper_signature(emitter, emitter->source_calls[side], text);
      text_append(text, ";\n");
    }
}

/* `real` is the arithmetic type, and `scalar` is the storage type. */
static void emit_callback_types(enum ir_storage storage, struct text *text) {
  const struct float16_conversion *const conversion = find_float16_conversion(storage);
  text_append(text, "typedef %s real;\n", storage == IR_STORAGE_F64 ? "double" : "float");
  if (conversion)
    text_append(text,
                "struct scalar {\n"
                "  unsigned short bits;\n"
                "  scalar() = default;\n"
                "  METHOD scalar(float value) : bits(to_%s(value)) {}\n"
                "  METHOD operator float() const { return from_%s(bits); }\n"
                "};\n",
                conversion->name, conversion->name);
  else
    text_append(text, "typedef real scalar;\n");
  text_append(text, "%s", prelude_sources[PRELUDE_CALLBACK_COMPLEX]);
}

static void emit_callback_function(const struct ir_node *call, const char *body, struct text *text) {
  const bool is_expression = callback_source_is_expression(body);
  text_append(text, "typedef %s T;\n", call->width > 1 ? "pair<scalar>" : "scalar");
  text_append(text, "INLINE %s call(T *base, size_t offset, %svoid *data) {%s\n", returns_value(call) ? "T" : "void",
              takes_value(call) ? "T value, " : "", is_expression && returns_value(call) ? " return" : "");
  text_append(text, "#line 1 \"%s\"\n%s\n%s}\n#line 1 \"wrapper\"\n", file_names[is_output(call)], body,
              is_expression ? ";" : "");
}

static void emit_wrapper(struct emitter *emitter, const struct ir_node *call, const char *namespace_name,
                         struct text *text) {
  static const char *const members[2][2] = {{""}, {".x", ".y"}};
  const char *const *const member = members[call->width > 1];
  const char *const bits = find_float16_conversion(call->storage) ? ".bits" : "";
  emit_wrapper_signature(emitter, call, text);
  text_append(text, " {\n  typedef %s::T T;\n  T element;\n", namespace_name);
  for (int i = 0; takes_value(call) && i < call->width && i < 2; i++)
    text_append(text, "  element%s%s = value%s;\n", member[i], bits, member[i]);
  text_append(text, "  %s%s::call((T *)base, offset, %sdata);\n", returns_value(call) ? "element = " : "",
              namespace_name, takes_value(call) ? "element, " : "");
  if (returns_value(call)) {
    text_append(text, "  return {element%s%s", member[0], bits);
    if (call->width > 1)
      text_append(text, ", element%s%s", member[1], bits);
    text_append(text, "};\n");
  }
  text_append(text, "}\n");
}

/* The symbol appears only in a string or in a mangled name, so it cannot conflict with a name of the kernel. */
static void emit_linked_wrapper(struct emitter *emitter, const struct ir_node *call, const char *symbol,
                                struct text *text) {
  const char *const scalar = call->storage == IR_STORAGE_F64   ? "double"
                             : call->storage == IR_STORAGE_F32 ? "float"
                                                               : "_Float16";
  const bool is_complex = call->width > 1;
  /* The Itanium C++ ABI's codes for the parameters: void *, unsigned long long, the stored element, and void * twice.
   */
  char element_code[32] = "";
  if (is_output(call) && is_complex)
    snprintf(element_code, sizeof element_code, "%zu%s2", strlen(scalar) + 1, scalar);
  else if (is_output(call))
    element_code[0] = scalar[0];
  text_append(text, "%s(%s%s%s, \"%s\", _Z%zu%sPvy%sS_S_, %s)\n", is_output(call) ? "LINKED_STORE" : "LINKED_LOAD",
              is_complex ? "LINKED_COMPLEX(" : "", scalar, is_complex ? ")" : "", symbol, strlen(symbol), symbol,
              element_code, use_storage_type(emitter, call->storage, call->width));
}

void emit_callback_definitions(struct emitter *emitter, struct text *text) {
  static const char *const namespace_names[] = {"input", "output"};
  if (emitter->source_calls[0] || emitter->source_calls[1])
    text_append(text, "%s", prelude_sources[PRELUDE_CALLBACK_DIAGNOSTICS]);
  if (ir_has_linked_callback(emitter->kernel))
    text_append(text, "%s", prelude_sources[PRELUDE_LINKED_CALLBACK]);
  for (int side = 0; side < 2; side++) {
    const struct ir_node *const call = emitter->source_calls[side];
    if (!call)
      continue;
    if (emitter->kernel->linked[side].symbol) {
      emit_linked_wrapper(emitter, call, emitter->kernel->linked[side].symbol, text);
      continue;
    }
    text_append(text, "namespace %s {\n", namespace_names[side]);
    emit_callback_types(call->storage, text);
    emit_callback_function(call, emitter->kernel->source[side], text);
    text_append(text, "}\n");
    emit_wrapper(emitter, call, namespace_names[side], text);
  }
}
