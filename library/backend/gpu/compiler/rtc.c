/* Compiles with hipRTC or NVRTC, whose interfaces differ only in their names and options. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/hip/emit.h"
#include "library/backend/gpu/compiler/compiler.h"
#include "library/backend/gpu/library_loader.h"
#include "shared/support/error.h"

/* X(member, hipRTC's function, NVRTC's function, parameters) */
#define RTC_API(X)                                                                                                     \
  X(get_version, hiprtcVersion, nvrtcVersion, (int *, int *))                                                          \
  X(create_program, hiprtcCreateProgram, nvrtcCreateProgram,                                                           \
    (void **, const char *, const char *, int, void *, void *))                                                        \
  X(compile_program, hiprtcCompileProgram, nvrtcCompileProgram, (void *, int, const char **))                          \
  X(get_log_size, hiprtcGetProgramLogSize, nvrtcGetProgramLogSize, (void *, size_t *))                                 \
  X(get_log, hiprtcGetProgramLog, nvrtcGetProgramLog, (void *, char *))                                                \
  X(get_binary_size, hiprtcGetCodeSize, nvrtcGetCUBINSize, (void *, size_t *))                                         \
  X(get_binary, hiprtcGetCode, nvrtcGetCUBIN, (void *, char *))                                                        \
  X(destroy_program, hiprtcDestroyProgram, nvrtcDestroyProgram, (void **))

struct rtc_api {
#define X(member, hip, cuda, parameters) int(*member) parameters; /* NOLINT(bugprone-macro-parentheses) */
  RTC_API(X)
#undef X
};

#define X(member, hip, cuda, parameters) {#hip, offsetof(struct rtc_api, member)},
static const struct symbol_binding hiprtc_bindings[] = {RTC_API(X){}};
#undef X
#define X(member, hip, cuda, parameters) {#cuda, offsetof(struct rtc_api, member)},
static const struct symbol_binding nvrtc_bindings[] = {RTC_API(X){}};
#undef X

constexpr int MAX_OPTIONS = 4;
constexpr int RTC_OUT_OF_MEMORY = 1;

struct rtc_compiler {
  const struct vendor_library *library;
  const struct symbol_binding *bindings;
  struct {
    const char *text;
    int min_version; /* 100 * major + minor */
  } options[MAX_OPTIONS];

  void *handle; /* null until the library is open */
  bool is_serial;
  int version;
  struct rtc_api api;
  bool is_for_linker; /* the output is SPIR-V or LTO-IR */
};

/* Contraction is off in both compilers: the IR states every fused multiply-add, so it alone determines the rounding.
 * Without -mno-cumode, hipRTC 5.2 confines a workgroup to half of an RDNA unit, and so to half of its registers. */
static struct rtc_compiler hiprtc = {
    .library = &hiprtc_library,
    .bindings = hiprtc_bindings,
    .options = {{"-std=c++17", 0}, {"-O3", 0}, {"-ffp-contract=off", 0}, {"-mno-cumode", 0}}};
/* --minimal omits declarations that no kernel uses, which saves parsing time. */
static struct rtc_compiler nvrtc = {.library = &nvrtc_library,
                                    .bindings = nvrtc_bindings,
                                    .options = {{"-std=c++17", 0}, {"--fmad=false", 0}, {"--minimal", 1204}}};

static pthread_mutex_t compiler_mutex = PTHREAD_MUTEX_INITIALIZER;

/* Keeps the open library if it supports the target. A process that compiles for several GPUs may need several copies.
 */
static treefft_status open_compiler(struct rtc_compiler *compiler, const char *target) {
  const struct vendor_library *const library = compiler->library;
  if (compiler->handle && (!library->supports_target || library->supports_target(compiler->handle, target)))
    return TREEFFT_SUCCESS;
  /* A runtime may refuse the code of a newer compiler. Up to HIP 6 the runtime library contains its own compiler; later
   * versions install it in the same directory. */
  void *const runtime = library == &hiprtc_library ? library_find_loaded(&hip_runtime_library) : nullptr;
  void *handle = runtime;
  if (!runtime || library_get_override(library) || !dlsym(runtime, compiler->bindings->name))
    TRY(library_open(library, runtime, target, &handle));
  TRY(library_bind(library, handle, compiler->bindings, &compiler->api));
  int major = 0, minor = 0;
  compiler->api.get_version(&major, &minor);
  compiler->version = 100 * major + minor;
  /* hipRTC 5.2 crashes if a thread that has never called the runtime has to wait for its internal lock. */
  static const struct vendor_library hiprtc_5 = {.sonames = {"libhiprtc.so.5", "libamdhip64.so.5"}};
  compiler->is_serial = library == &hiprtc_library && library_find_loaded(&hiprtc_5);
  compiler->handle = handle;
  return TREEFFT_SUCCESS;
}

static treefft_status record_compile_error(const struct rtc_compiler *compiler, const struct profile *profile,
                                           void *program, int error) {
  size_t bytes = 0;
  char *const log = program && !compiler->api.get_log_size(program, &bytes) ? calloc(bytes + 1, 1) : nullptr;
  if (log)
    compiler->api.get_log(program, log);
  error_record("%s cannot compile a kernel for %s (error %d): %s", compiler->library->title, profile->name, error,
               log ? log : "");
  const treefft_status status = log && is_callback_source_error(log) ? TREEFFT_INVALID_ARGUMENT : TREEFFT_DEVICE_ERROR;
  free(log);
  return error == RTC_OUT_OF_MEMORY ? TREEFFT_OUT_OF_MEMORY : status;
}

static treefft_status build_binary(const struct rtc_compiler *compiler, const struct profile *profile, void *program,
                                   struct binary *binary) {
  char target[64];
  snprintf(target, sizeof target, "--gpu-architecture=%s", profile->name);
  const char *options[2 + MAX_OPTIONS] = {target};
  int option_count = 1;
  if (compiler->is_for_linker && profile->vendor == VENDOR_AMD)
    options[0] = "--offload-arch=amdgcnspirv";
  else if (compiler->is_for_linker)
    options[option_count++] = "-dlto";
  for (int i = 0; i < MAX_OPTIONS; i++)
    if (compiler->options[i].text && compiler->version >= compiler->options[i].min_version)
      options[option_count++] = compiler->options[i].text;

  size_t bytes = 0;
  int error = compiler->api.compile_program(program, option_count, options);
  if (!error)
    error = compiler->api.get_binary_size(program, &bytes);
  if (error || !bytes)
    return record_compile_error(compiler, profile, program, error);
  char *const data = malloc(bytes);
  error = data ? compiler->api.get_binary(program, data) : RTC_OUT_OF_MEMORY;
  if (error) {
    free(data);
    return record_compile_error(compiler, profile, program, error);
  }
  *binary = (struct binary){data, bytes};
  return TREEFFT_SUCCESS;
}

/* hipRTC 5.2 and 6.3 crash on an unknown target. The code object manager (comgr), which hipRTC has loaded by the time
 * it has created a program, lists the known ones. If comgr cannot be queried, the target is assumed to be known. */
static bool hiprtc_supports_target(const char *target) {
  static const struct vendor_library comgr = {.sonames = {"libamd_comgr.so.3", "libamd_comgr.so.2"}};
  void *const handle = library_find_loaded(&comgr);
  int (*const get_isa_name)(size_t index, const char **name) =
      handle ? dlsym(handle, "amd_comgr_get_isa_name") : nullptr;
  char target_isa[64];
  snprintf(target_isa, sizeof target_isa, "amdgcn-amd-amdhsa--%s", target);
  size_t index = 0;
  for (const char *name = nullptr; get_isa_name && get_isa_name(index, &name) == 0; index++)
    if (strcmp(name, target_isa) == 0)
      return true;
  return index == 0;
}

static treefft_status compile_source(const struct rtc_compiler *compiler, const struct profile *profile,
                                     const char *source, struct binary *binary) {
  void *program = nullptr;
  const int error = compiler->api.create_program(&program, source, "kernel.hip", 0, nullptr, nullptr);
  if (error)
    return record_compile_error(compiler, profile, nullptr, error);
  const treefft_status status =
      profile->vendor == VENDOR_AMD && !hiprtc_supports_target(profile->name)
          ? FAIL(TREEFFT_DEVICE_ERROR, "this hipRTC does not know %s: set %s to the hipRTC of a later ROCm",
                 profile->name, hiprtc_library.path_variable)
          : build_binary(compiler, profile, program, binary);
  compiler->api.destroy_program(&program);
  return status;
}

/* The result is a copy, because another thread may open a different library while this one compiles. */
static treefft_status get_compiler(const struct profile *profile, struct rtc_compiler *compiler) {
  if (profile->vendor == VENDOR_CPU)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is not a GPU target", profile->name);
  struct rtc_compiler *const shared_compiler = profile->vendor == VENDOR_AMD ? &hiprtc : &nvrtc;
  pthread_mutex_lock(&compiler_mutex);
  *compiler = *shared_compiler;
  const treefft_status status = open_compiler(compiler, profile->name);
  if (status == TREEFFT_SUCCESS)
    *shared_compiler = *compiler;
  pthread_mutex_unlock(&compiler_mutex);
  return status == TREEFFT_SUCCESS ? status
                                   : FAIL(status, "%s has no compiler: %s", profile->name, error_get_message());
}

treefft_status compile_for_target(const struct profile *profile, const char *source, struct binary *binary) {
  struct rtc_compiler compiler;
  TRY(get_compiler(profile, &compiler));
  if (compiler.is_serial)
    pthread_mutex_lock(&compiler_mutex);
  const treefft_status status = compile_source(&compiler, profile, source, binary);
  if (compiler.is_serial)
    pthread_mutex_unlock(&compiler_mutex);
  return status;
}

treefft_status compile_for_linker(const struct profile *profile, const char *source, struct binary *code,
                                  struct compiler_identity *identity) {
  struct rtc_compiler compiler;
  TRY(get_compiler(profile, &compiler));
  const bool is_amd = profile->vendor == VENDOR_AMD;
  const struct symbol_binding output_bindings[] = {
      {is_amd ? "hiprtcGetBitcodeSize" : "nvrtcGetLTOIRSize", offsetof(struct rtc_api, get_binary_size)},
      {is_amd ? "hiprtcGetBitcode" : "nvrtcGetLTOIR", offsetof(struct rtc_api, get_binary)},
      {}};
  TRY(library_bind(compiler.library, compiler.handle, output_bindings, &compiler.api));
  compiler.is_for_linker = true;
  *identity = (struct compiler_identity){compiler.handle, compiler.version};
  return compile_source(&compiler, profile, source, code);
}
