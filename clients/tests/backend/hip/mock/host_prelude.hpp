// Included before a generated kernel, this makes its AMD branch compile for the host. Clang ignores the GPU attributes
// there, so local memory is one static array, which is why workgroups must run one at a time.
#define __HIP__ 1
#define __HIP_MEMORY_SCOPE_AGENT 4
#define amdgpu_flat_work_group_size(minimum, maximum) used
#define amdgpu_waves_per_eu(minimum) used

extern "C" {
alignas(16) char dynamic_local_memory[64 * 1024];
}

static thread_local unsigned host_thread_index, host_workgroup_index;
static thread_local void (*host_barrier)();

#define __builtin_amdgcn_workitem_id_x() host_thread_index
#define __builtin_amdgcn_workgroup_id_x() host_workgroup_index
#define __builtin_amdgcn_s_barrier() host_barrier()
#define __builtin_amdgcn_fence(order, scope) __atomic_thread_fence(order)
#define __builtin_amdgcn_readfirstlane(value) (value)
// Earlier workgroups have all finished, so a counter that is below its target would never reach it.
#define __builtin_amdgcn_s_sleep(cycles) __builtin_trap()
#define __hip_atomic_fetch_add(pointer, value, order, scope) __atomic_fetch_add(pointer, value, order)
#define __hip_atomic_load(pointer, order, scope) __atomic_load_n(pointer, order)

// The packed instructions that the prelude writes in assembly. The modifiers are op_sel, op_sel_hi, neg_lo and neg_hi, in
// that order, and each is a list with a flag for each operand.
#define MOCK_INSTRUCTION
static bool host_get_flag(const char *modifiers, int list, int operand) {
  for (; list >= 0; modifiers++)
    list -= *modifiers == '[';
  return modifiers[2 * operand] == '1';
}

template <class Pair> static Pair host_modify(Pair pair, const char *modifiers, int operand) {
  Pair result;
  for (int half = 0; half < 2; half++) {
    const float value = pair[host_get_flag(modifiers, half, operand)];
    result[half] = host_get_flag(modifiers, 2 + half, operand) ? -value : value;
  }
  return result;
}

#define MODIFIED_ADD(result, a, b, modifiers) result = host_modify(a, modifiers, 0) + host_modify(b, modifiers, 1)
#define MODIFIED_MUL(result, a, b, modifiers) result = host_modify(a, modifiers, 0) * host_modify(b, modifiers, 1)
#define MODIFIED_FMA(result, a, b, c, modifiers) \
  VECTOR_FMA(result, host_modify(a, modifiers, 0), host_modify(b, modifiers, 1), host_modify(c, modifiers, 2))

template <class... Types> static void host_call(void (*kernel)(Types...), void **parameters) {
  // Arguments are evaluated from left to right only in a braced initializer.
  struct call {
    call(void (*function)(Types...), Types... values) { function(values...); }
  };
  call{kernel, *static_cast<Types *>(*parameters++)...};
}

#define HOST_ENTRY(kernel)                                                                                             \
  extern "C" void host_entry(unsigned thread_index, unsigned workgroup_index, void (*barrier)(), void **parameters) {                    \
    host_thread_index = thread_index;                                                                                                  \
    host_workgroup_index = workgroup_index;                                                                                                \
    host_barrier = barrier;                                                                                            \
    host_call(kernel, parameters);                                                                                     \
  }
