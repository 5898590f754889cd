/* Generators of the kernel sources that the compile tests pass to each toolchain. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "generator/ir/ir.h"
#include "shared/profiles/profile.h"
#include "shared/support/arena.h"

/* Receives each kernel's source. `origin` names the test case, and
 * `has_stack` is whether the kernel may call a function that is not inlined. */
typedef void source_sink(const char *origin, const char *kernel_name, const char *source, bool has_stack);

/* constructs.c: IR that has every opcode, storage, width and caching hint that the profile supports. */
void generate_construct_sources(const struct profile *profile, source_sink *sink);

/* plans.c: the IR of plans and operators of every kind. Runs under arena_run(). */
typedef void kernel_sink(struct arena *arena, const char *origin, const struct ir_kernel *kernel, bool has_stack);
void generate_plan_kernels(struct arena *arena, const struct profile *profile, kernel_sink *sink);

/* callbacks.c: a kernel that passes elements from one source callback to another. The caller frees it. */
char *generate_callback_kernel(enum ir_storage storage, int width, const char *load, const char *store);
/* Such kernels, covering everything that a callback's source may use. */
void generate_callback_sources(const struct profile *profile, source_sink *sink);
