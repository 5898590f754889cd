/* A kernel's binary, with all else that is needed to load it. It is generated and compiled, or comes from the cache. */
#pragma once

#include "kernels/description/kernel_program.h"
#include "library/backend/device.h"
#include "library/store/cache.h"

/* A hash of the sources that determine plans and kernels. The build generates it. */
extern const char library_source_hash[];

struct kernel_binary {
  struct launch_config config;
  struct table_list tables;
  struct binary binary; /* the owner frees its data */
};

/* Compiles IR for some device or target. */
struct kernel_compiler {
  treefft_status (*compile)(struct arena *arena, const void *context, const struct ir_kernel *ir,
                            struct binary *binary);
  const void *context;
};

/* The program whose kernel is the GPU's interpreter. It is compiled, cached and loaded like any other. */
extern const struct kernel_program interpreter_program;

/* The program's named IR. Runs under arena_run(). */
struct ir_kernel kernel_binary_generate(struct arena *arena, const struct kernel_program *program,
                                        struct table_list *tables);
/* Generates the kernel, passes its source to the options' `on_source`, and compiles it. Without a compiler it leaves
 * the binary empty. */
treefft_status kernel_binary_build(const struct kernel_program *program, const treefft_options *options,
                                   const struct kernel_compiler *compiler, struct kernel_binary *binary);
/* The same with the device's compiler. */
treefft_status kernel_binary_compile(const struct kernel_program *program, const treefft_options *options,
                                     const struct device *device, struct kernel_binary *binary);

/* `target` is the name of a GPU's profile, or "cpu". The compiler is no part of the key. */
bool kernel_binary_find(const struct kernel_program *program, const char *target, struct kernel_binary *binary);
treefft_status kernel_binary_save(const struct kernel_program *program, const char *target,
                                  const struct kernel_binary *binary, enum store_write_policy policy);

/* An empty cache entry whose key identifies a subject, a target and this build of the library. */
struct cache_entry make_cache_entry(const void *subject, size_t subject_bytes, const void *target, size_t target_bytes);
