/* Small kernels whose callbacks are source, and use every type, operator and function that the manual lists. */
#include <stdlib.h>
#include <string.h>

#include "clients/tests/backend/compile/sources.h"
#include "generator/hip/emit.h"
#include "generator/ir/builder.h"
#include "shared/layout/callback_source.h"

struct callback_case {
  enum ir_storage storage;
  int width;
  const char *load, *store;
  char *source;
};

static void emit_kernel(struct arena *arena, void *context) {
  struct callback_case *const test_case = context;
  struct ir *const ir = ir_begin(arena, "callbacks", 64);
  const struct ir_access call = {.storage = test_case->storage,
                                 .width = test_case->width,
                                 .pointer = ir_argument(ir, 0, IR_POINTER),
                                 .data = ir_argument(ir, 1, IR_POINTER),
                                 .index = ir_imad(ir, ir_thread_index(ir), test_case->width, 0)};
  ir_value values[2];
  struct ir_access plain = call;
  plain.data = 0;
  const bool maps_value[] = {callback_source_maps_value(test_case->load), callback_source_maps_value(test_case->store)};
  ir_load(ir, maps_value[0] ? &plain : &call, values);
  for (int side = 0; side < 2; side++)
    if (maps_value[side])
      ir_map(ir, side ? IR_MAP_OUTPUT : IR_MAP_INPUT, &call, values);
  ir_store(ir, maps_value[1] ? &plain : &call, values);
  struct ir_kernel kernel = ir_finish(ir);
  kernel.source[0] = test_case->load;
  kernel.source[1] = test_case->store;
  test_case->source = strdup(emit_hip(arena, &kernel));
}

char *generate_callback_kernel(enum ir_storage storage, int width, const char *load, const char *store) {
  struct callback_case test_case = {storage, width, load, store, nullptr};
  struct arena arena = {0};
  const treefft_status status = arena_run(&arena, emit_kernel, &test_case);
  arena_free(&arena);
  assert_int_equal(status, TREEFFT_SUCCESS);
  assert_non_null(test_case.source);
  return test_case.source;
}

static const char operators_source[] = "const complex *weights = (const complex *)data;\n"
                                       "T value = base[offset];\n"
                                       "value.x *= 2;\n"
                                       "value *= conj(weights[offset % 8]);\n"
                                       "value += -value / 3 - 0.5 * complex(1, 2) * value.y;\n"
                                       "value -= value + weights[0];\n"
                                       "value /= 2;\n"
                                       "return {value.y, value.x * 0.5};";
static const char functions_source[] =
    "real a = base[offset], b = *(const real *)data;\n"
    "return sqrt(a) + rsqrt(a) + exp(a) + exp2(a) + log(a) + log2(a) + log10(a) + pow(a, b) + sinpi(a) + cospi(a) +\n"
    "  tanh(a) + atan2(a, b) + hypot(a, b) + fabs(a) + floor(a) + ceil(a) + rint(a) + fmin(a, b) + fmax(a, b) +\n"
    "  fma(a, b, a) + sin(a / (1 + fabs(a))) + cos(b);";

void generate_callback_sources(const struct profile *, source_sink *sink) {
  static const struct callback_case cases[] = {
      {IR_STORAGE_F32, 2, operators_source, "base[offset] = value * 2 // doubled; once", nullptr},
      {IR_STORAGE_F16, 2, operators_source, "if (offset < 8) { base[offset] += value; }", nullptr},
      {IR_STORAGE_F16, 2, "-value", "offset % 2 == 0 ? conj(value) : value * 2", nullptr},
      {IR_STORAGE_BF16, 1, "value * 2", "((float *)data)[offset] = value", nullptr},
      {IR_STORAGE_F32, 1, functions_source, "base[offset] = value", nullptr},
      {IR_STORAGE_F64, 1, functions_source, "base[offset] = value", nullptr}};
  for (const struct callback_case *test_case = cases; test_case < cases + sizeof cases / sizeof *cases; test_case++) {
    char *const source =
        generate_callback_kernel(test_case->storage, test_case->width, test_case->load, test_case->store);
    sink("the IR", "source callbacks", source, test_case->load == functions_source);
    free(source);
  }
}
