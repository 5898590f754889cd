/* From a kernel program to a loaded kernel, through the cache or the compiler. */
#include "library/runtime/compile/loaded_kernel.h"

#include <stdlib.h>
#include <string.h>

#include "library/runtime/compile/compile_queue.h"
#include "library/runtime/resources/registry.h"
#include "library/runtime/resources/timing_lock.h"
#include "library/runtime/tables/table_values.h"
#include "shared/support/error.h"

/* It aborts the creation of a kernel that may not be compiled. Nothing else on the way returns this status. */
constexpr treefft_status STATUS_NOT_CACHED = TREEFFT_SHORT_WORK;

static treefft_status create_table(const struct epoch *epoch, const void *key, const void *, void *resource) {
  struct device_table *const table = resource;
  return table_upload(epoch->device, key, &table->memory, &table->bytes);
}

static void destroy_table(const struct epoch *epoch, void *resource) {
  timing_lock_acquire_shared();
  epoch_free(epoch, ((const struct device_table *)resource)->memory);
  timing_lock_release();
}

treefft_status loaded_kernel_acquire_tables(struct loaded_kernel *kernel, const struct table_list *tables) {
  static const struct resource_type table_type = {sizeof(struct device_table), create_table, destroy_table};
  for (const struct table *table = tables->table; table < tables->table + tables->count; table++) {
    const void *resource = nullptr;
    TRY(registry_acquire(kernel->epoch, &table_type, table, sizeof *table, nullptr, &resource));
    kernel->table[kernel->table_count] = resource;
    kernel->device_bytes += kernel->table[kernel->table_count++]->bytes;
  }
  return TREEFFT_SUCCESS;
}

bool device_uses_cache(const struct device *device) { return device_is_gpu(device) || store_has_user_path(); }

static const char *get_target_name(const struct device *device) {
  return device_is_gpu(device) ? device->profile.name : "cpu";
}

static treefft_status load_binary(struct loaded_kernel *kernel, const struct kernel_binary *binary) {
  const struct device *const device = kernel->epoch->device;
  timing_lock_acquire_shared();
  const treefft_status status = device->backend->load(device, &binary->config, &binary->binary, &kernel->module);
  timing_lock_release();
  return status;
}

/* Loads the module from a job or the cache, or else compiles it. `binary` has the result in each case. */
static treefft_status load_module(struct loaded_kernel *kernel, const struct compile_request *request,
                                  struct kernel_binary *binary, bool *is_compiled) {
  const struct device *const device = kernel->epoch->device;
  if (request && request->job
          ? compile_job_wait(request->job, binary)
          : device_uses_cache(device) && kernel_binary_find(kernel->program, get_target_name(device), binary)) {
    const treefft_status status = load_binary(kernel, binary);
    if (status == TREEFFT_SUCCESS || status == TREEFFT_OUT_OF_MEMORY)
      return status;
    /* A driver may refuse the code of a newer compiler. */
    free(binary->binary.data);
    *binary = (struct kernel_binary){};
  }
  if (!request)
    return STATUS_NOT_CACHED;
  *is_compiled = true;
  TRY(kernel_binary_compile(kernel->program, request->options, device, binary));
  return load_binary(kernel, binary);
}

static void free_unsaved_binary(struct loaded_kernel *kernel) {
  if (kernel->unsaved_binary)
    free(kernel->unsaved_binary->binary.data);
  free(kernel->unsaved_binary);
  kernel->unsaved_binary = nullptr;
}

void loaded_kernel_save(const struct loaded_kernel *kernel) {
  const struct device *const device = kernel->epoch->device;
  if (kernel->unsaved_binary && device_uses_cache(device))
    (void)kernel_binary_save(kernel->program, get_target_name(device), kernel->unsaved_binary, STORE_IF_ALLOWED);
}

static struct kernel_program *copy_program(const struct kernel_program *program) {
  struct kernel_program *const copy = malloc(kernel_program_get_bytes(program));
  return copy ? memcpy(copy, program, kernel_program_get_bytes(program)) : nullptr;
}

treefft_status loaded_kernel_initialize(struct loaded_kernel *kernel, const struct epoch *epoch,
                                        const struct kernel_program *program) {
  kernel->epoch = epoch;
  kernel->program = copy_program(program);
  return kernel->program ? TREEFFT_SUCCESS : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a kernel)");
}

static treefft_status create_kernel(const struct epoch *epoch, const void *key, const void *context, void *resource) {
  const struct compile_request *const request = context;
  struct loaded_kernel *const kernel = resource;
  TRY(loaded_kernel_initialize(kernel, epoch, key));
  kernel->unsaved_binary = calloc(1, sizeof *kernel->unsaved_binary);
  if (!kernel->unsaved_binary)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a kernel)");
  bool is_compiled = false;
  TRY(load_module(kernel, request, kernel->unsaved_binary, &is_compiled));
  if (is_compiled && !request->is_candidate)
    loaded_kernel_save(kernel);
  kernel->device_bytes = kernel->unsaved_binary->binary.bytes;
  TRY(loaded_kernel_acquire_tables(kernel, &kernel->unsaved_binary->tables));
  if (!is_compiled || !request->is_candidate)
    free_unsaved_binary(kernel);
  return TREEFFT_SUCCESS;
}

void loaded_kernel_destroy(const struct epoch *epoch, void *resource) {
  struct loaded_kernel *const kernel = resource;
  timing_lock_acquire_shared();
  epoch_unload(epoch, kernel->module);
  timing_lock_release();
  free_unsaved_binary(kernel);
  free(kernel->program);
  for (int t = 0; t < kernel->table_count; t++)
    registry_release(kernel->table[t]);
}

treefft_status loaded_kernel_acquire(const struct epoch *epoch, const struct kernel_program *program,
                                     const struct compile_request *request, const struct loaded_kernel **kernel) {
  static const struct resource_type kernel_type = {sizeof(struct loaded_kernel), create_kernel, loaded_kernel_destroy};
  const void *resource = nullptr;
  const treefft_status status =
      registry_acquire(epoch, &kernel_type, program, kernel_program_get_bytes(program), request, &resource);
  *kernel = resource;
  return status == STATUS_NOT_CACHED ? TREEFFT_SUCCESS : status;
}

treefft_status loaded_kernel_acquire_scalar_aligned(const struct loaded_kernel *kernel,
                                                    const struct loaded_kernel **variant) {
  static const treefft_options default_options;
  struct kernel_program *const program = copy_program(kernel->program);
  if (!program)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a kernel)");
  kernel_program_relax_alignment(program);
  const treefft_status status =
      loaded_kernel_acquire(kernel->epoch, program, &(struct compile_request){.options = &default_options}, variant);
  free(program);
  return status;
}
