/* The parts specific to libcufft. A handle is an int: its low bits index a table, and its high bits are a generation
 * number, so that a destroyed handle is rejected even when its slot has been reused. Lookups take no lock. */
#include "library/compat/device.h"
#include "library/compat/hipfft/frontends/frontend.h"

const treefft_vendor drop_in_vendor = TREEFFT_VENDOR_NVIDIA;

/* This file is compiled once for each soname. */
#if CUFFT_MAJOR == 11
enum { VERSION_MINOR = 4, VERSION_PATCH = 1, PROPERTY_COUNT = 2, LINK_FAILURE = HIPFFT_INTERNAL_ERROR };
#else
enum {
  VERSION_MINOR = 5,
  VERSION_PATCH = 0,
  PROPERTY_COUNT = PLAN_PROPERTY_COUNT,
  LINK_FAILURE = 0x13 /* CUFFT_NVJITLINK_FAILURE */
};
#endif

const struct vendor_traits vendor_traits = {.name = "cufft",
                                            .version = {CUFFT_MAJOR, VERSION_MINOR, VERSION_PATCH},
                                            .version_weights = {1000, 100, 1},
                                            .ignores_single_embed = true,
                                            .copies_callback_data = true,
                                            .unknown_type = HIPFFT_INVALID_TYPE,
                                            .mixed_types = HIPFFT_INVALID_TYPE,
                                            .invalid_layout = HIPFFT_INVALID_SIZE,
                                            .negative_length = HIPFFT_INVALID_SIZE,
                                            .execution_type_mismatch = HIPFFT_INVALID_VALUE,
                                            .unknown_property = HIPFFT_INVALID_TYPE,
                                            .link_failure = (hipfftResult)LINK_FAILURE};

enum { SLOT_COUNT = 1 << 20, GENERATION_COUNT = 2047 };

/* Only the pages that are used take memory. */
static struct handle_slot {
  struct hipfftHandle_t *_Atomic state;
  _Atomic int handle;
} slots[SLOT_COUNT];
static pthread_mutex_t table_mutex = PTHREAD_MUTEX_INITIALIZER;
static int first_free; /* no slot below it is free */
static int generation;

hipfftResult frontend_create_handle(frontend_handle *handle) {
  struct hipfftHandle_t *state = nullptr;
  HIPFFT_TRY(handle_create(&state));
  pthread_mutex_lock(&table_mutex);
  while (first_free < SLOT_COUNT && slots[first_free].state)
    first_free++;
  const bool has_free_slot = first_free < SLOT_COUNT;
  if (has_free_slot) {
    generation = generation % GENERATION_COUNT + 1;
    *handle = state->id = generation * SLOT_COUNT + first_free;
    slots[first_free].state = state;
    slots[first_free].handle = *handle;
  }
  pthread_mutex_unlock(&table_mutex);
  if (has_free_slot)
    return HIPFFT_SUCCESS;
  handle_destroy(state);
  return HIPFFT_FAIL(HIPFFT_ALLOC_FAILED, "all %d handles are in use", SLOT_COUNT);
}

struct hipfftHandle_t *frontend_find_handle(frontend_handle handle) {
  return handle > 0 && slots[handle % SLOT_COUNT].handle == handle ? slots[handle % SLOT_COUNT].state : nullptr;
}

hipfftResult frontend_destroy_handle(frontend_handle handle) {
  if (handle == FRONTEND_NULL_HANDLE)
    return HIPFFT_SUCCESS;
  pthread_mutex_lock(&table_mutex);
  struct hipfftHandle_t *const state = frontend_find_handle(handle);
  if (state) {
    const int slot = handle % SLOT_COUNT;
    slots[slot].handle = 0;
    slots[slot].state = nullptr;
    first_free = slot < first_free ? slot : first_free;
  }
  pthread_mutex_unlock(&table_mutex);
  if (!state)
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, INVALID_HANDLE_MESSAGE);
  handle_destroy(state);
  return HIPFFT_SUCCESS;
}

/* The properties are numbered from 1. They control how cuFFT compiles, so here they are only stored. */
static hipfftResult find_property(frontend_handle handle, int property, long long **stored_value) {
  FIND_HANDLE(state, handle);
  if (property < 1 || property > PROPERTY_COUNT)
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED, "property is %d; it must be 1 to %d", property, PROPERTY_COUNT);
  *stored_value = &state->properties[property - 1];
  return HIPFFT_SUCCESS;
}

static hipfftResult set_property(frontend_handle handle, int property, long long value) {
  long long *stored_value = nullptr;
  HIPFFT_TRY(find_property(handle, property, &stored_value));
  *stored_value = value;
  return HIPFFT_SUCCESS;
}

EXPORT_FUNCTION(SetPlanPropertyInt64, frontend_handle plan, int property, long long value) {
  return set_property(plan, property, value);
}
EXPORT_FUNCTION(ResetPlanProperty, frontend_handle plan, int property) { return set_property(plan, property, 0); }

EXPORT_FUNCTION(GetPlanPropertyInt64, frontend_handle plan, int property, long long *value) {
  long long *stored_value = nullptr;
  HIPFFT_TRY(find_property(plan, property, &stored_value));
  REQUIRE_NOT_NULL(value);
  *value = *stored_value;
  return HIPFFT_SUCCESS;
}

/* Without a symbol, the callback has its type's default name. */
static hipfftResult set_jit_callback(frontend_handle handle, treefft_linked_callback callback,
                                     hipfftXtCallbackType type, void *const *data) {
  static const char *const default_symbols[HIPFFT_CB_UNDEFINED] = {
      "cufftJITCallbackLoadComplex",    "cufftJITCallbackLoadDoubleComplex", "cufftJITCallbackLoadReal",
      "cufftJITCallbackLoadDoubleReal", "cufftJITCallbackStoreComplex",      "cufftJITCallbackStoreDoubleComplex",
      "cufftJITCallbackStoreReal",      "cufftJITCallbackStoreDoubleReal"};
  FIND_HANDLE(state, handle);
  if (!callback.symbol && (unsigned)type < HIPFFT_CB_UNDEFINED)
    callback.symbol = default_symbols[type];
  return handle_set_jit_callback(state, type, &callback, data);
}

#if CUFFT_MAJOR == 11
/* Here the plain symbol keeps the signature that has no name. The header of cuFFT 11.4 redirects calls to the other. */
EXPORT_FUNCTION(XtSetJITCallback, frontend_handle plan, const void *code, size_t code_bytes, hipfftXtCallbackType type,
                void **data) {
  return set_jit_callback(plan, (treefft_linked_callback){nullptr, code, code_bytes}, type, data);
}
#define NAMED_JIT_CALLBACK_SYMBOL "__cufftXtSetJITCallback_12_7"
#else
#define NAMED_JIT_CALLBACK_SYMBOL "cufftXtSetJITCallback"
#endif

/* NOLINTNEXTLINE(misc-use-internal-linkage) */
HIPFFT_EXPORT hipfftResult set_named_jit_callback(frontend_handle plan, const char *symbol_name, const void *code,
                                                  size_t code_bytes, hipfftXtCallbackType type,
                                                  void **data) __asm__(NAMED_JIT_CALLBACK_SYMBOL);
hipfftResult set_named_jit_callback(frontend_handle plan, const char *symbol_name, const void *code, size_t code_bytes,
                                    hipfftXtCallbackType type, void **data) {
  return set_jit_callback(plan, (treefft_linked_callback){symbol_name, code, code_bytes}, type, data);
}

/* The layout of cufftXt1dFactors. */
struct string_factors {
  long long size, string_count, string_length, substring_length, factor1, factor2;
  long long string_mask, substring_mask, factor1_mask, factor2_mask;
  int string_shift, substring_shift, factor1_shift, factor2_shift;
};

/* cuFFT leaves a 1D result permuted, as strings of factor2 substrings each. Natural order is the case in which each
 * device has one string, which is a single substring. */
EXPORT_FUNCTION(XtQueryPlan, frontend_handle plan, void *factors, int query_type) {
  FIND_HANDLE(state, plan);
  REQUIRE_NOT_NULL(factors);
  if (query_type != 0)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "query_type is %d; it must be CUFFT_QUERY_1D_FACTORS", query_type);
  if (state->problem.rank != 1 || state->problem.batch != 1 || state->group.count < 2)
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d has no plan for a single 1D transform on several GPUs",
                       state->id);
  const long long size = (long long)state->problem.shape[0], string_count = state->group.count;
  if (size & (size - 1) || size % string_count)
    return HIPFFT_FAIL(HIPFFT_NOT_SUPPORTED,
                       "the length is %lld; masks need a power of two that %lld devices divide evenly", size,
                       string_count);
  const long long length = size / string_count;
  const int shift = __builtin_ctzll((unsigned long long)length);
  *(struct string_factors *)factors =
      (struct string_factors){.size = size,
                              .string_count = string_count,
                              .string_length = length,
                              .substring_length = length,
                              .factor1 = size,
                              .factor2 = 1,
                              .string_mask = length - 1,
                              .substring_mask = length - 1,
                              .factor1_mask = size - 1,
                              .string_shift = shift,
                              .substring_shift = shift,
                              .factor1_shift = __builtin_ctzll((unsigned long long)size)};
  return HIPFFT_SUCCESS;
}

HIPFFT_EXPORT const char *treefft_cufft_last_error(void); /* NOLINT(misc-use-internal-linkage) */
const char *treefft_cufft_last_error(void) { return error_get_message(); }

EXPORT_UNSUPPORTED(XtSetWorkAreaPolicy, "a plan has one work size")
EXPORT_UNSUPPORTED(XtMakePlanGuru64, "it is private to NVIDIA's libraries")
EXPORT_UNSUPPORTED(Debug, "it is private to NVIDIA's libraries")

#if CUFFT_MAJOR >= 12
#define DEVICE_API_REASON "treefft has no device functions for a caller's kernels"
EXPORT_UNSUPPORTED(DescriptionCreate, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DescriptionDestroy, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DescriptionGetTraitInt64, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DescriptionSetTraitInt64, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceCreate, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceDestroy, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetDatabaseStr, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetDatabaseStrSize, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetDeviceFunctionTraitInt64, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetDeviceFunctions, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetLTOIRSizes, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetLTOIRs, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetNumDeviceFunctions, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetNumLTOIRs, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetSemanticVersion, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceGetVersion, DEVICE_API_REASON)
EXPORT_UNSUPPORTED(DeviceIsSupported, DEVICE_API_REASON)
#endif
