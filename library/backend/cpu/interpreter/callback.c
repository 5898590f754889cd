/* Calls host load and store callbacks, each through the signature of its element type. */
#include <string.h>

#include "library/backend/cpu/interpreter/workgroup_state.h"

struct callback_target {
  void (*function)(void);
  void *base, *data;
  bool is_load;
};

typedef void trampoline(const struct callback_target *call, size_t offset, char *element);

/* Defines a trampoline for elements that are passed as `type`. */
#define DEFINE_TRAMPOLINE(name, type)                                                                                  \
  static void name(const struct callback_target *call, size_t offset, char *element) {                                 \
    type value = {0};                                                                                                  \
    if (call->is_load) {                                                                                               \
      value = ((type (*)(void *, size_t, void *, void *))call->function)(call->base, offset, call->data, nullptr);     \
      memcpy(element, &value, sizeof value);                                                                           \
    } else {                                                                                                           \
      memcpy(&value, element, sizeof value);                                                                           \
      ((void (*)(void *, size_t, type, void *, void *))call->function)(call->base, offset, value, call->data,          \
                                                                       nullptr);                                       \
    }                                                                                                                  \
  }

/* Defines the trampolines for real and for complex elements. */
#define DEFINE_TRAMPOLINES(name, scalar)                                                                               \
  struct name##_pair {                                                                                                 \
    scalar x, y;                                                                                                       \
  };                                                                                                                   \
  DEFINE_TRAMPOLINE(call_##name, scalar)                                                                               \
  DEFINE_TRAMPOLINE(call_##name##_pair, struct name##_pair)

#ifdef __FLT16_MAX__
DEFINE_TRAMPOLINES(half, _Float16)
#else
DEFINE_TRAMPOLINES(half, uint16_t)
#endif
DEFINE_TRAMPOLINES(bfloat16, uint16_t)
DEFINE_TRAMPOLINES(single, float)
DEFINE_TRAMPOLINES(double, double)

void execute_callback(const struct workgroup_state *workgroup, const struct cpu_access *access, char *staging) {
  static trampoline *const trampolines[][2] = {[IR_STORAGE_F16] = {call_half, call_half_pair},
                                               [IR_STORAGE_F32] = {call_single, call_single_pair},
                                               [IR_STORAGE_F64] = {call_double, call_double_pair},
                                               [IR_STORAGE_BF16] = {call_bfloat16, call_bfloat16_pair}};
  trampoline *const invoke = trampolines[access->storage][access->width - 1];
  struct callback_target call = {.base = get_scalar(workgroup, access->operands[ACCESS_POINTER])->pointer,
                                 .data = get_scalar(workgroup, access->operands[ACCESS_DATA])->pointer,
                                 .is_load = get_node(workgroup, access->node)->op == IR_CALL_LOAD};
  memcpy((void *)&call.function, get_scalar(workgroup, access->operands[ACCESS_FUNCTION]), sizeof call.function);

  const int64_t *const offsets = get_integer_vector(workgroup, access->operands[ACCESS_OFFSETS]);
  const int64_t *const predicate = get_integer_vector(workgroup, access->operands[ACCESS_PREDICATE]);
  const int64_t base = get_access_base(workgroup, access);
  const size_t bytes = (size_t)ir_storage_bytes(access->storage) * access->width;
  for (size_t thread = 0; thread < access->thread_count; thread++)
    if (!predicate || predicate[thread])
      invoke(&call, (size_t)((base + (offsets ? offsets[thread] : 0)) / access->width), staging + thread * bytes);
}
