/* Compiles kernel source for any GPU target. None of this needs a device, and many threads may compile at once. An
 * error in the source of a callback gives TREEFFT_INVALID_ARGUMENT. */
#pragma once

#include "library/backend/device.h"
#include "shared/support/arena.h"

/* Parses a target name such as "gfx90a" or "sm_90", and gets the profile of its typical device. */
treefft_status target_get_profile(const char *target, struct profile *profile);
/* Copies the vendor's built-in profile of the nearest generation, and gives it the target's name. */
void target_get_nearest_profile(enum vendor vendor, const char *target, struct profile *profile);
/* Whether a GPU kernel can call a function of another module through a pointer. */
bool target_supports_function_pointers(const struct profile *profile);

/* Compiles with hipRTC or NVRTC, according to profile->vendor. The library is opened on first use; if it is missing,
 * the status is TREEFFT_NO_DEVICE. */
treefft_status compile_for_target(const struct profile *profile, const char *source, struct binary *binary);
/* Compiles for an AMD profile with the hipcc on the PATH. If it is missing, the status is TREEFFT_NO_DEVICE. */
treefft_status compile_with_hipcc(const struct profile *profile, const char *source, struct binary *binary);

/* Fails if the problem has a linked callback in a precision that the vendor's interface has no type for. */
treefft_status target_check_linked_callbacks(const struct profile *profile, const treefft_problem *problem);
/* Compiles a kernel, and links it with its load and its store callback. One of them may be zeroed. HIP's linker targets
 * the calling thread's current device. Code that cannot be linked gives TREEFFT_INVALID_ARGUMENT. */
treefft_status compile_and_link(const struct profile *profile, const char *source,
                                const treefft_linked_callback callbacks[2], struct binary *binary);

/* The library that has compiled an input of the linker. */
struct compiler_identity {
  void *handle;
  int version; /* 100 * major + minor */
};
/* As compile_for_target(), but gives SPIR-V or LTO-IR. */
treefft_status compile_for_linker(const struct profile *profile, const char *source, struct binary *code,
                                  struct compiler_identity *identity);

/* The resource usage of a compiled kernel. */
struct kernel_report {
  int64_t registers;         /* per thread */
  int64_t local_bytes;       /* the static part. On NVIDIA that is the system's reserve, and the launch adds the rest */
  int64_t scratch_bytes;     /* per thread: spills, and the stack of a kernel that calls a function */
  int64_t spilled_registers; /* per thread. On NVIDIA, scratch_bytes / 4 */
};
treefft_status binary_get_report(enum vendor vendor, const struct binary *binary, struct kernel_report *report);

typedef treefft_status source_compiler(const struct profile *profile, const char *source, struct binary *binary);
/* Emits and compiles a kernel, and does so again with stronger remedies while it spills more than the profile allows.
 * A kernel with a linked callback goes to compile_and_link() instead of `compile`. Runs under arena_run(). */
treefft_status compile_within_spill_limit(struct arena *arena, source_compiler *compile, const struct profile *profile,
                                          const struct ir_kernel *kernel, struct binary *binary);
