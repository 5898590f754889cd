/* Links a kernel with callbacks that are given as code: SPIR-V with the HIP runtime's linker, and LTO-IR with
 * nvJitLink. The kernel is compiled to the same form, so the linker can inline the callbacks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/backend/gpu/library_loader.h"
#include "shared/support/error.h"

#define HIP_LINKER_API(X)                                                                                              \
  X(create, hipLinkCreate, (unsigned, int *, void **, void **))                                                        \
  X(add_data, hipLinkAddData, (void *, int, const void *, size_t, const char *, unsigned, int *, void **))             \
  X(complete, hipLinkComplete, (void *, void **, size_t *))                                                            \
  X(destroy, hipLinkDestroy, (void *))
#define NVJITLINK_API(X)                                                                                               \
  X(create, nvJitLinkCreate, (void **, unsigned, const char **))                                                       \
  X(add_data, nvJitLinkAddData, (void *, int, const void *, size_t, const char *))                                     \
  X(complete, nvJitLinkComplete, (void *))                                                                             \
  X(get_binary_size, nvJitLinkGetLinkedCubinSize, (void *, size_t *))                                                  \
  X(get_binary, nvJitLinkGetLinkedCubin, (void *, void *))                                                             \
  X(get_log_size, nvJitLinkGetErrorLogSize, (void *, size_t *))                                                        \
  X(get_log, nvJitLinkGetErrorLog, (void *, char *))                                                                   \
  X(destroy, nvJitLinkDestroy, (void **))

#define X(member, name, parameters) int(*member) parameters; /* NOLINT(bugprone-macro-parentheses) */
struct hip_linker_api {
  HIP_LINKER_API(X)
};
struct nvjitlink_api {
  NVJITLINK_API(X)
};
#undef X
#define X(member, name, parameters) {#name, offsetof(struct hip_linker_api, member)},
static const struct symbol_binding hip_linker_bindings[] = {HIP_LINKER_API(X){}};
#undef X
#define X(member, name, parameters) {#name, offsetof(struct nvjitlink_api, member)},
static const struct symbol_binding nvjitlink_bindings[] = {NVJITLINK_API(X){}};
#undef X

constexpr int HIP_INPUT_SPIRV = 103;
constexpr int HIP_OUT_OF_MEMORY = 2;
constexpr int NVJITLINK_INPUT_ANY = 10; /* LTO-IR, bare or in a fatbin */

/* The kernel comes first, and then the code of each callback. */
struct link_inputs {
  int count;
  treefft_linked_callback modules[3];
};

/* One module may define both callbacks. Adding it twice would define each symbol twice. */
static struct link_inputs list_inputs(const struct binary *kernel, const treefft_linked_callback *callbacks) {
  struct link_inputs inputs = {1, {{"kernel", kernel->data, kernel->bytes}}};
  for (int side = 0; side < 2; side++) {
    const treefft_linked_callback *const callback = &callbacks[side], *const last = &inputs.modules[inputs.count - 1];
    if (callback->code &&
        (callback->code_bytes != last->code_bytes || memcmp(callback->code, last->code, last->code_bytes) != 0))
      inputs.modules[inputs.count++] = *callback;
  }
  return inputs;
}

static treefft_status record_link_error(const char *linker, const treefft_linked_callback *callbacks, int error,
                                        const char *cause) {
  const char *const load = callbacks[0].symbol, *const store = callbacks[1].symbol;
  return FAIL(TREEFFT_INVALID_ARGUMENT, "%s cannot link a kernel with %.64s%s%.64s (error %d): %s", linker,
              load ? load : "", load && store ? " and " : "", store ? store : "", error, cause);
}

static treefft_status allocate_binary(struct binary *binary, size_t bytes) {
  *binary = (struct binary){malloc(bytes), bytes};
  return binary->data ? TREEFFT_SUCCESS : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", bytes);
}

static treefft_status run_hip_linker(const struct hip_linker_api *api, const struct binary *kernel,
                                     const treefft_linked_callback *callbacks, struct binary *binary) {
  void *state = nullptr, *image = nullptr;
  int error = api->create(0, nullptr, nullptr, &state);
  if (error)
    return FAIL(error == HIP_OUT_OF_MEMORY ? TREEFFT_OUT_OF_MEMORY : TREEFFT_DEVICE_ERROR,
                "hipLinkCreate failed (error %d)", error);
  const struct link_inputs inputs = list_inputs(kernel, callbacks);
  for (const treefft_linked_callback *module = inputs.modules; module < inputs.modules + inputs.count && !error;
       module++)
    error =
        api->add_data(state, HIP_INPUT_SPIRV, module->code, module->code_bytes, module->symbol, 0, nullptr, nullptr);
  size_t bytes = 0;
  if (!error)
    error = api->complete(state, &image, &bytes);
  const treefft_status status =
      error ? record_link_error("HIP", callbacks, error,
                                "the code must be SPIR-V for amdgcnspirv, and define the symbol with C linkage")
            : allocate_binary(binary, bytes);
  if (status == TREEFFT_SUCCESS)
    memcpy(binary->data, image, bytes); /* the link state owns the image */
  api->destroy(state);
  return status;
}

/* The linker is bound first: runtimes without one come with a hipRTC that crashes on the SPIR-V target. */
static treefft_status link_spirv(const struct profile *profile, const char *source,
                                 const treefft_linked_callback *callbacks, struct binary *binary) {
  void *runtime = nullptr;
  struct hip_linker_api api;
  TRY(library_open(&hip_runtime_library, nullptr, nullptr, &runtime));
  TRY(library_bind(&hip_runtime_library, runtime, hip_linker_bindings, &api));
  struct binary kernel;
  TRY(compile_for_linker(profile, source, &kernel, &(struct compiler_identity){}));
  const treefft_status status = run_hip_linker(&api, &kernel, callbacks, binary);
  free(kernel.data);
  return status;
}

static treefft_status record_nvjitlink_error(const struct nvjitlink_api *api, void *state,
                                             const treefft_linked_callback *callbacks, int error) {
  size_t bytes = 0;
  char *const log = state && !api->get_log_size(state, &bytes) ? calloc(bytes + 1, 1) : nullptr;
  if (log)
    api->get_log(state, log);
  const treefft_status status = record_link_error(nvjitlink_library.title, callbacks, error, log ? log : "");
  free(log);
  return status;
}

static treefft_status complete_nvjitlink(const struct nvjitlink_api *api, void *state, const struct binary *kernel,
                                         const treefft_linked_callback *callbacks, struct binary *binary) {
  const struct link_inputs inputs = list_inputs(kernel, callbacks);
  int error = 0;
  for (const treefft_linked_callback *module = inputs.modules; module < inputs.modules + inputs.count && !error;
       module++)
    error = api->add_data(state, NVJITLINK_INPUT_ANY, module->code, module->code_bytes, module->symbol);
  size_t bytes = 0;
  if (!error)
    error = api->complete(state);
  if (!error)
    error = api->get_binary_size(state, &bytes);
  if (error)
    return record_nvjitlink_error(api, state, callbacks, error);
  TRY(allocate_binary(binary, bytes));
  error = api->get_binary(state, binary->data);
  if (!error)
    return TREEFFT_SUCCESS;
  free(binary->data);
  *binary = (struct binary){};
  return FAIL(TREEFFT_DEVICE_ERROR, "nvJitLinkGetLinkedCubin failed (error %d)", error);
}

static treefft_status run_nvjitlink(const struct profile *profile, const struct compiler_identity *compiler,
                                    const struct binary *kernel, const treefft_linked_callback *callbacks,
                                    struct binary *binary) {
  char compiler_name[32], target[64];
  snprintf(compiler_name, sizeof compiler_name, "NVRTC %d.%d", compiler->version / 100, compiler->version % 100);
  snprintf(target, sizeof target, "-arch=%s", profile->name);
  void *library = nullptr, *state = nullptr;
  struct nvjitlink_api api;
  TRY(library_open(&nvjitlink_library, compiler->handle, compiler_name, &library));
  TRY(library_bind(&nvjitlink_library, library, nvjitlink_bindings, &api));
  /* As in the compilers, contraction is off. */
  const char *options[] = {target, "-lto", "-fma=0"};
  const int error = api.create(&state, sizeof options / sizeof *options, options);
  const treefft_status status =
      error ? FAIL(TREEFFT_DEVICE_ERROR, "nvJitLinkCreate failed for %s (error %d)", profile->name, error)
            : complete_nvjitlink(&api, state, kernel, callbacks, binary);
  if (state)
    api.destroy(&state);
  return status;
}

static treefft_status link_lto_ir(const struct profile *profile, const char *source,
                                  const treefft_linked_callback *callbacks, struct binary *binary) {
  struct binary kernel;
  struct compiler_identity compiler;
  TRY(compile_for_linker(profile, source, &kernel, &compiler));
  const treefft_status status = run_nvjitlink(profile, &compiler, &kernel, callbacks, binary);
  free(kernel.data);
  return status;
}

treefft_status compile_and_link(const struct profile *profile, const char *source,
                                const treefft_linked_callback callbacks[2], struct binary *binary) {
  return profile->vendor == VENDOR_AMD ? link_spirv(profile, source, callbacks, binary)
                                       : link_lto_ir(profile, source, callbacks, binary);
}
