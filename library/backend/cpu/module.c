/* Compiling and loading. A CPU binary is the kernel's node array, and loading lowers it for this processor. */
#include <stdlib.h>
#include <string.h>

#include "library/backend/cpu/fp_environment.h"
#include "library/backend/cpu/interpreter/workgroup_state.h"
#include "library/backend/cpu/lowering/lowering.h"
#include "shared/support/error.h"

struct load_context {
  const struct binary *binary;
  struct arena scratch; /* module_load() frees it, as a failure in the module's arena unwinds past fill_module() */
  struct lowering lowering;
};

bool module_use_instruction_set(struct module *module, size_t index) {
  interpreter_function *usable[3];
  size_t count = 0;
#ifdef HAS_X86_INSTRUCTION_SETS
  /* Every processor with AVX2 and FMA also has F16C. */
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl"))
    usable[count++] = run_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    usable[count++] = run_avx2;
#endif
  usable[count++] = run_baseline;
  if (index < count)
    module->run = usable[index];
  return index < count;
}

treefft_status module_compile(const struct device *, const struct ir_kernel *kernel, struct binary *binary) {
  const size_t bytes = kernel->count * sizeof *kernel->nodes;
  struct ir_node *const nodes = malloc(bytes);
  if (!nodes)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", bytes);
  *binary = (struct binary){memcpy(nodes, kernel->nodes, bytes), bytes};
  /* A discard overwrites its scalar, so that discarding live data gives a wrong result in tests. */
  for (struct ir_node *node = nodes; node < nodes + kernel->count; node++)
    node->op = node->op == IR_DISCARD ? IR_STORE : node->op;
  return TREEFFT_SUCCESS;
}

static bool is_well_formed(const struct ir_kernel *kernel) {
  for (uint32_t index = 1; index < kernel->count; index++) {
    const struct ir_node *const node = &kernel->nodes[index];
    if (node->op == IR_NONE || node->op >= IR_OPCODE_COUNT || node->width > MAX_WIDTH ||
        node->storage >= IR_STORAGE_COUNT)
      return false;
    if (ir_is_call(node) && !node->operand[IR_OPERAND_FUNCTION])
      return false; /* source callbacks need a compiler */
    for (int i = 0; i < IR_MAX_OPERANDS; i++)
      if (node->operand[i] >= index)
        return false;
  }
  return kernel->count > 0 && kernel->nodes[0].op == IR_NONE;
}

static void run_lowering_passes(struct arena *scratch, void *context) {
  struct lowering *const lowering = context;
  lowering->arena = scratch;
  select_uops(lowering);
  if (!lowering->module->checked)
    fuse_uops(lowering);
  schedule_uops(lowering);
}

static void fill_module(struct arena *arena, void *context) {
  struct load_context *const load = context;
  struct ir_kernel *const kernel = &load->lowering.module->kernel;
  const size_t bytes = load->binary->bytes;
  kernel->count = (uint32_t)(bytes / sizeof *kernel->nodes);
  kernel->nodes = load->lowering.nodes = memcpy(arena_allocate(arena, bytes + 1, 1), load->binary->data, bytes);
  if (bytes % sizeof *kernel->nodes != 0 || !is_well_formed(kernel))
    arena_fail(arena, TREEFFT_DEVICE_ERROR, "kernel %s was not compiled for the CPU", kernel->config.name);
  arena_require(arena, arena_run(&load->scratch, run_lowering_passes, &load->lowering));
}

treefft_status module_load(const struct device *device, const struct launch_config *config, const struct binary *binary,
                           struct module **module) {
  *module = nullptr;
  if (config->threads < 1 || config->threads > MAX_THREADS || config->local_bytes < 0 || config->cluster < 1 ||
      config->argument_count < 0 || config->argument_count > IR_MAX_ARGUMENTS)
    return FAIL(TREEFFT_DEVICE_ERROR,
                "kernel %s has an invalid launch configuration: threads = %d, local_bytes = %d, cluster = %d, "
                "argument_count = %d",
                config->name, config->threads, config->local_bytes, config->cluster, config->argument_count);
  struct module *const created = malloc(sizeof *created);
  if (!created)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", sizeof *created);
  *created = (struct module){.kernel.config = *config, .checked = device->checked};
  module_use_instruction_set(created, 0);

  struct load_context load = {binary, .lowering = {.module = created, .threads = config->threads}};
  /* Lowering converts constants to float, which may be subnormal. */
  const struct fp_environment caller_environment = enter_default_fp_environment();
  const treefft_status status = arena_run(&created->arena, fill_module, &load);
  restore_fp_environment(&caller_environment);
  arena_free(&load.scratch);
  if (status == TREEFFT_SUCCESS)
    *module = created;
  else
    module_unload(device, created);
  return status;
}

void module_unload(const struct device *, struct module *module) {
  if (module)
    arena_free(&module->arena);
  free(module);
}
