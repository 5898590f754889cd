/* Finds and opens a vendor's shared libraries at run time. They stay open until the process ends. */
#pragma once

#include <stddef.h>

#include "treefft/treefft.h"

struct vendor_library {
  const char *title;
  const char *path_variable; /* the environment variable that overrides the search with a file name */
  const char *sonames[7];    /* newest first, ending with null */
  const struct vendor_toolkit *toolkit;
  /* Null, or whether an open copy of a compiler supports a target. The search skips the copies that do not. */
  bool (*supports_target)(void *handle, const char *target);
  bool prefers_system_path; /* it must match the kernel driver, so the system's copy precedes a toolkit's */
};

extern const struct vendor_library hip_runtime_library, hiprtc_library, cuda_driver_library, nvrtc_library;
/* Its target is the NVRTC whose LTO-IR it must read, as in "NVRTC 13.0". */
extern const struct vendor_library nvjitlink_library;

/* A function's name, and the offset of its pointer in a table. A list of these ends with a null name. */
struct symbol_binding {
  const char *name;
  size_t offset;
};

/* Returns the value of library->path_variable, or null if it is unset or empty. */
const char *library_get_override(const struct vendor_library *library);
/* Returns the handle of the copy that the process has already loaded, or null. */
void *library_find_loaded(const struct vendor_library *library);
/* Opens the override if there is one, and otherwise searches in the order that docs/backends.md gives. `sibling` is
 * null, or the handle of a library from the same toolkit, whose directory is searched first. `target` is null,
 * or the GPU target that the library must support. */
treefft_status library_open(const struct vendor_library *library, void *sibling, const char *target, void **handle);
treefft_status library_bind(const struct vendor_library *library, void *handle, const struct symbol_binding *bindings,
                            void *table);
