/* The interface to a device. A back end compiles and runs IR kernels, and has no knowledge of FFTs.
 *
 * Every function may be called from any thread, whichever device is current there, and leaves the current device
 * unchanged. The functions that free an object may be called from an exit handler. Only `copy` conflicts with a graph
 * capture on another stream. */
#pragma once

#include "generator/bytecode/bytecode.h"
#include "generator/ir/ir.h"
#include "shared/profiles/profile.h"
#include "treefft/treefft.h"

/* A compiled kernel: plain bytes from malloc(), valid on any device with the same back end and target. */
struct binary {
  void *data;
  size_t bytes;
};

/* A kernel that is ready to launch on one device. */
struct module;

/* The bytes that a kernel may access, as offsets from a pointer argument: begin <= offset < end. */
struct byte_range {
  int64_t begin, end;
};

struct launch {
  int64_t workgroup_count; /* within the profile's launch limits */
  void *stream;
  const union ir_argument *arguments;
  const struct byte_range *bounds; /* per argument; only a checked device reads them */
};

/* An allocation that a device reset invalidates, together with the back end's own objects on that device. */
struct reset_sentinel;

/* Devices live until the process ends. */
struct device {
  const struct backend *backend;
  int index, count;
  char name[128];
  struct profile profile;
  bool checked;                    /* the CPU's checked mode */
  bool supports_function_pointers; /* whether kernels may call function pointers */
};

struct backend {
  const char *name;

  treefft_status (*get_memory_info)(const struct device *device, size_t *free_bytes, size_t *total_bytes);
  /* Aligned to 256 bytes. */
  treefft_status (*allocate)(const struct device *device, size_t bytes, void **memory);
  /* Waits for the kernels that use the memory. */
  void (*release)(const struct device *device, void *memory);
  treefft_status (*allocate_on_stream)(const struct device *device, size_t bytes, void *stream, void **memory);
  treefft_status (*release_on_stream)(const struct device *device, void *memory, void *stream);
  /* As treefft_copy(). */
  treefft_status (*copy)(const struct device *device, void *destination, const void *source, size_t bytes);
  /* Optional; call it through device_upload(). */
  treefft_status (*upload)(const struct device *device, void *destination, const void *source, size_t bytes);
  /* Copies in stream order, without waiting. One side may be another device's memory. */
  treefft_status (*copy_on_stream)(const struct device *device, void *destination, const void *source, size_t bytes,
                                   void *stream);
  /* Optional. Enables direct copies to a peer's memory where the hardware allows them. Copies also work without it. */
  void (*enable_peer_access)(const struct device *device, const struct device *peer);
  /* Page-locked host memory that every device can copy to and from asynchronously. */
  treefft_status (*allocate_pinned)(const struct device *device, size_t bytes, void **memory);
  void (*release_pinned)(const struct device *device, void *memory);
  /* Optional. Marks the memory as uninitialized, so that a checked device reports a read of it. */
  void (*discard)(const struct device *device, void *memory, size_t bytes);

  treefft_status (*stream_create)(const struct device *device, void **stream);
  void (*stream_destroy)(const struct device *device, void *stream);
  treefft_status (*synchronize)(const struct device *device, void *stream);
  treefft_status (*event_create)(const struct device *device, void **event);
  void (*event_destroy)(const struct device *device, void *event);
  treefft_status (*event_record)(const struct device *device, void *event, void *stream);
  treefft_status (*event_synchronize)(const struct device *device, void *event);
  /* Waits for `stop`. */
  treefft_status (*event_get_elapsed_seconds)(const struct device *device, void *start, void *stop, double *seconds);

  treefft_status (*compile)(const struct device *device, const struct ir_kernel *kernel, struct binary *binary);
  treefft_status (*load)(const struct device *device, const struct launch_config *config, const struct binary *binary,
                         struct module **module);
  /* Waits for the module's launches. */
  void (*unload)(const struct device *device, struct module *module);
  /* On a GPU it neither allocates nor blocks. */
  treefft_status (*launch)(const struct device *device, const struct module *module, const struct launch *launch);

  /* These are null for a back end that compiles quickly, and so has no interpreter tier. */
  /* Makes a module whose launches run `interpreter`, the loaded interpreter_kernel, which must outlive it. */
  treefft_status (*load_bytecode)(const struct device *device, const struct module *interpreter,
                                  const struct bytecode *bytecode, struct module **module);
  bool (*is_capturing)(const struct device *device, void *stream);

  /* These are null for a device that cannot be reset and caches no memory. */
  /* allocate_on_stream() requires a sentinel. `is_reliable` is whether it is guaranteed to detect every reset. */
  treefft_status (*sentinel_create)(const struct device *device, struct reset_sentinel **sentinel, bool *is_reliable);
  bool (*sentinel_is_invalid)(const struct device *device, struct reset_sentinel *sentinel);
  void (*sentinel_destroy)(const struct device *device, struct reset_sentinel *sentinel);
  /* Frees the host memory of a module that a reset has invalidated. */
  void (*abandon_module)(struct module *module);
  /* Frees the cached stream-ordered memory that is not in use. */
  void (*trim_work_memory)(const struct device *device);
};

/* Copies host data into device memory that no stream is using, and waits for the copy. Unlike `copy`, it is legal while
 * a stream is being captured. */
static inline treefft_status device_upload(const struct device *device, void *destination, const void *source,
                                           size_t bytes) {
  const struct backend *const backend = device->backend;
  return (backend->upload ? backend->upload : backend->copy)(device, destination, source, bytes);
}

/* The calling thread's current device. TREEFFT_BACKEND names the back end; the default is the first of hip, cuda and
 * cpu that has a device. A GPU that is present but cannot be used is an error. */
treefft_status device_get_current(const struct device **device);
treefft_status device_select(int index);
/* As treefft_prefer_vendor(). */
treefft_vendor device_prefer_vendor(treefft_vendor vendor);

/* The CPU back end presents TREEFFT_CPU_DEVICES devices, which share its memory and its threads. */
int cpu_device_count(void);
void cpu_device_select(int index);
/* The thread's CPU device with any profile (null means "cpu"), in the checked mode or not. */
treefft_status cpu_device(const char *profile, bool checked, const struct device **device);
