/* Finds and opens a vendor's shared libraries. A second copy of a runtime would not recognize the application's
 * pointers and streams, so a copy that is already loaded always has priority. */
#include "library/backend/gpu/library_loader.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/support/error.h"

/* Where a vendor's toolkit is installed. The directories are glob patterns, and their lists end with null. */
struct vendor_toolkit {
  const char *root_variables[2], *default_root;
  const char *root_directories[5];  /* relative to the toolkit's root */
  const char *wheel_directories[4]; /* relative to a Python environment */
};

#define SITE_PACKAGES "lib/python3*/*-packages/"

static const struct vendor_toolkit rocm = {{"ROCM_PATH", "ROCM_HOME"},
                                           "/opt/rocm",
                                           {"lib", "lib64", "core-*/lib", "_rocm_sdk_core/lib"},
                                           {SITE_PACKAGES "_rocm_sdk_core/lib"}};
static const struct vendor_toolkit cuda = {
    {"CUDA_HOME", "CUDA_PATH"},
    "/usr/local/cuda",
    {"lib64", "lib"},
    {SITE_PACKAGES "nvidia/cu[0-9]*/lib", SITE_PACKAGES "nvidia/cuda_nvrtc/lib", SITE_PACKAGES "nvidia/nvjitlink/lib"}};

const struct vendor_library hip_runtime_library = {
    "the HIP runtime",
    "TREEFFT_HIP_LIBRARY",
    {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"},
    .toolkit = &rocm};
/* In early ROCm 5, hipRTC is part of the runtime library. */
const struct vendor_library hiprtc_library = {
    "hipRTC",
    "TREEFFT_HIPRTC_LIBRARY",
    {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libhiprtc.so", "libamdhip64.so.5"},
    .toolkit = &rocm};
const struct vendor_library cuda_driver_library = {
    "the CUDA driver", "TREEFFT_CUDA_LIBRARY", {"libcuda.so.1"}, &cuda, .prefers_system_path = true};

/* NVRTC 13 has dropped sm_70, and an old NVRTC lacks the new GPUs. One that cannot be queried is assumed to be
 * suitable. */
static bool nvrtc_supports_target(void *handle, const char *target) {
  int (*const get_count)(int *) = dlsym(handle, "nvrtcGetNumSupportedArchs");
  int (*const get_architectures)(int *) = dlsym(handle, "nvrtcGetSupportedArchs");
  int count = 0, architectures[256];
  if (!get_count || !get_architectures || get_count(&count) != 0 ||
      (size_t)count > sizeof architectures / sizeof *architectures || get_architectures(architectures) != 0)
    return true;
  for (int i = 0; i < count; i++)
    if (architectures[i] == strtol(target + strlen("sm_"), nullptr, 10))
      return true;
  return false;
}

const struct vendor_library nvrtc_library = {"NVRTC",
                                             "TREEFFT_NVRTC_LIBRARY",
                                             {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
                                             .toolkit = &cuda,
                                             .supports_target = nvrtc_supports_target};

/* LTO-IR is compatible only within a major version, and only with a linker that is no older than the compiler. */
static bool nvjitlink_supports_compiler(void *handle, const char *compiler) {
  int (*const get_version)(unsigned *, unsigned *) = dlsym(handle, "nvJitLinkVersion");
  unsigned major = 0, minor = 0;
  char *separator = nullptr;
  return get_version && get_version(&major, &minor) == 0 &&
         major == strtoul(compiler + strlen("NVRTC "), &separator, 10) && minor >= strtoul(separator + 1, nullptr, 10);
}

const struct vendor_library nvjitlink_library = {"nvJitLink",
                                                 "TREEFFT_NVJITLINK_LIBRARY",
                                                 {"libnvJitLink.so.13", "libnvJitLink.so.12", "libnvJitLink.so"},
                                                 .toolkit = &cuda,
                                                 .supports_target = nvjitlink_supports_compiler};

static const char *get_nonempty_variable(const char *name) {
  const char *const value = secure_getenv(name);
  return value && *value ? value : nullptr;
}

/* Returns `handle`, or closes it and returns null if that copy does not support the target. */
static void *filter_by_target(const struct vendor_library *library, const char *target, void *handle) {
  if (!handle || !target || !library->supports_target || library->supports_target(handle, target))
    return handle;
  dlclose(handle);
  return nullptr;
}

static void *open_by_soname(const struct vendor_library *library, const char *target, int flags) {
  void *handle = nullptr;
  for (const char *const *soname = library->sonames; *soname && !handle; soname++)
    handle = filter_by_target(library, target, dlopen(*soname, RTLD_LAZY | flags));
  return handle;
}

/* The search functions do nothing once *handle is set. A file that exists but cannot be opened is an error, because
 * continuing would silently select another installation. */
static treefft_status search_directory(const struct vendor_library *library, const char *target, const char *directory,
                                       void **handle) {
  for (const char *const *soname = library->sonames; *soname && !*handle; soname++) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", directory, *soname) >= (int)sizeof path || access(path, F_OK) != 0)
      continue;
    *handle = dlopen(path, RTLD_LAZY);
    if (!*handle)
      return FAIL(TREEFFT_NO_DEVICE, "cannot open %s (%s): %s", library->title, path, dlerror());
    *handle = filter_by_target(library, target, *handle);
  }
  return TREEFFT_SUCCESS;
}

static int compare_newest_first(const void *left, const void *right) {
  return strverscmp(*(char *const *)right, *(char *const *)left);
}

/* `root` may be null. */
static treefft_status search_root(const struct vendor_library *library, const char *target, const char *root,
                                  const char *const *patterns, void **handle) {
  treefft_status status = TREEFFT_SUCCESS;
  for (; root && *patterns && !*handle && status == TREEFFT_SUCCESS; patterns++) {
    char pattern[PATH_MAX];
    glob_t matches = {};
    snprintf(pattern, sizeof pattern, "%s/%s", root, *patterns);
    if (glob(pattern, GLOB_NOSORT, nullptr, &matches) == 0)
      qsort(matches.gl_pathv, matches.gl_pathc, sizeof *matches.gl_pathv, compare_newest_first);
    for (size_t i = 0; i < matches.gl_pathc && status == TREEFFT_SUCCESS; i++)
      status = search_directory(library, target, matches.gl_pathv[i], handle);
    globfree(&matches);
  }
  return status;
}

const char *library_get_override(const struct vendor_library *library) {
  return get_nonempty_variable(library->path_variable);
}

void *library_find_loaded(const struct vendor_library *library) {
  return open_by_soname(library, nullptr, RTLD_NOLOAD);
}

treefft_status library_open(const struct vendor_library *library, void *sibling, const char *target, void **handle) {
  const char *const path = library_get_override(library);
  if (path) {
    *handle = dlopen(path, RTLD_LAZY);
    return *handle ? TREEFFT_SUCCESS
                   : FAIL(TREEFFT_NO_DEVICE, "cannot open %s (%s is \"%s\"): %s", library->title,
                          library->path_variable, path, dlerror());
  }

  const struct vendor_toolkit *const toolkit = library->toolkit;
  char directory[PATH_MAX];
  *handle = open_by_soname(library, target, library->prefers_system_path ? 0 : RTLD_NOLOAD);
  if (sibling && dlinfo(sibling, RTLD_DI_ORIGIN, directory) == 0)
    TRY(search_directory(library, target, directory, handle));
  for (int i = 0; i < 2; i++)
    TRY(search_root(library, target, get_nonempty_variable(toolkit->root_variables[i]), toolkit->root_directories,
                    handle));
  TRY(search_root(library, target, get_nonempty_variable("VIRTUAL_ENV"), toolkit->wheel_directories, handle));
  TRY(search_root(library, target, get_nonempty_variable("CONDA_PREFIX"), toolkit->wheel_directories, handle));
  if (!*handle)
    *handle = open_by_soname(library, target, 0);
  TRY(search_root(library, target, toolkit->default_root, toolkit->root_directories, handle));
  TRY(search_root(library, target, "/usr/local", toolkit->wheel_directories, handle));
  if (*handle)
    return TREEFFT_SUCCESS;
  const bool is_filtered = target && library->supports_target;
  return FAIL(TREEFFT_NO_DEVICE, "cannot find %s (%s%s): install it, or set %s to its toolkit's root or %s to its file",
              library->title, is_filtered ? "a version that supports " : "", is_filtered ? target : library->sonames[0],
              toolkit->root_variables[0], library->path_variable);
}

treefft_status library_bind(const struct vendor_library *library, void *handle, const struct symbol_binding *bindings,
                            void *table) {
  for (const struct symbol_binding *binding = bindings; binding->name; binding++) {
    void *const function = dlsym(handle, binding->name);
    if (!function)
      return FAIL(TREEFFT_NO_DEVICE, "%s is too old: it does not export %s", library->title, binding->name);
    memcpy((char *)table + binding->offset, &function, sizeof function);
  }
  return TREEFFT_SUCCESS;
}
