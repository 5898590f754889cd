/* A kernel that is loaded on a device, with its tables. Plans share equal kernels and equal tables. */
#pragma once

#include "kernels/description/kernel_program.h"
#include "library/runtime/resources/epoch.h"

struct device_table {
  void *memory;
  size_t bytes;
};

struct loaded_kernel {
  const struct epoch *epoch;
  struct kernel_program *program;
  struct module *module;
  size_t device_bytes; /* of its binary and its tables */
  int table_count;
  const struct device_table *table[MAX_TABLES];
  struct kernel_binary *unsaved_binary; /* if it was compiled for a tuning candidate */
};

/* How to compile a kernel that is neither loaded nor cached. */
struct compile_request {
  const treefft_options *options;
  bool is_candidate;               /* it goes into the cache only through loaded_kernel_save() */
  treefft_compilation compilation; /* only executable_acquire_kernels() reads it */
  struct compile_job *job; /* null, or the job to wait for. If that fails, the kernel is compiled again to report why */
};

/* Release the kernel with registry_release(). If `request` is null and the kernel would have to be compiled, this
 * succeeds with a null kernel. */
treefft_status loaded_kernel_acquire(const struct epoch *epoch, const struct kernel_program *program,
                                     const struct compile_request *request, const struct loaded_kernel **kernel);
/* The variant that takes complex arrays which are aligned only to a scalar. It has the same arguments and results. */
treefft_status loaded_kernel_acquire_scalar_aligned(const struct loaded_kernel *kernel,
                                                    const struct loaded_kernel **variant);
void loaded_kernel_save(const struct loaded_kernel *kernel);

/* For a resource that embeds a zeroed loaded_kernel, and loads the module itself. */
treefft_status loaded_kernel_initialize(struct loaded_kernel *kernel, const struct epoch *epoch,
                                        const struct kernel_program *program);
treefft_status loaded_kernel_acquire_tables(struct loaded_kernel *kernel, const struct table_list *tables);
void loaded_kernel_destroy(const struct epoch *epoch, void *resource);

/* The CPU back end compiles quickly, so it uses the cache only if the user has given a path. */
bool device_uses_cache(const struct device *device);
