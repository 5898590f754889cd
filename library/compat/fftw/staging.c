/* An array without gaps is transferred as one range, and keeps its strides. Any other is packed in a host buffer, so
 * that its gaps are never written: another thread may be using them. */
#include "library/compat/fftw/staging.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "library/compat/vendor_runtime.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

/* These have the same values in the CUDA driver and from HIP 6 on. */
enum { POINTER_ATTRIBUTE_MEMORY_TYPE = 2, MEMORY_TYPE_DEVICE = 2 };
enum { HIP_6_VERSION = 60000000, HIP_5_MEMORY_TYPE_DEVICE = 1 };

static int (*get_pointer_attribute)(void *value, int attribute, const void *pointer);
static int (*clear_last_error)(void);
static unsigned device_memory_type = MEMORY_TYPE_DEVICE;

/* The queries come from the library that contains vendor_runtime's functions. */
static void bind_pointer_queries(void) {
  Dl_info symbol;
  void *const library =
      dladdr((void *)vendor_runtime->get_device, &symbol) ? dlopen(symbol.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (!library)
    return;
  int (*const get_hip_version)(int *version) = dlsym(library, "hipRuntimeGetVersion");
  get_pointer_attribute = dlsym(library, get_hip_version ? "hipPointerGetAttribute" : "cuPointerGetAttribute");
  clear_last_error = get_hip_version ? dlsym(library, "hipGetLastError") : nullptr;
  int version = 0;
  if (get_hip_version && get_hip_version(&version) == 0 && version < HIP_6_VERSION)
    device_memory_type = HIP_5_MEMORY_TYPE_DEVICE;
}

bool is_device_pointer(const void *pointer) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!pointer || !vendor_runtime || pthread_once(&once, bind_pointer_queries) || !get_pointer_attribute)
    return false;
  unsigned memory_type = 0;
  /* The query fails for memory that the runtime did not allocate, and HIP keeps that error until it is read. */
  const int error = get_pointer_attribute(&memory_type, POINTER_ATTRIBUTE_MEMORY_TYPE, pointer);
  if (error && clear_last_error)
    clear_last_error();
  return !error && memory_type == device_memory_type;
}

static struct staged_array describe_array(const treefft_problem *problem, enum array_role role) {
  const struct strided_array array = layout_get_array(problem, role);
  struct staged_array staged = {.host = array, .layout = *layout_get(problem, role)};
  staged.has_gaps = array.end - array.begin > array.count;
  staged.bytes = (size_t)minimum(array.end - array.begin, array.count) * array.element_bytes;
  staged.layout.offset = staged.has_gaps ? 0 : -array.begin;
  staged.host.rank = 0;
  for (int axis = 1; axis < array.rank; axis++) {
    if (array.extents[axis] == 1)
      continue;
    int64_t packed_stride = 1;
    int outer_count = 0;
    for (int other = 1; other < array.rank; other++) {
      const int64_t difference = magnitude(array.strides[other]) - magnitude(array.strides[axis]);
      if (difference < 0 || (difference == 0 && other > axis))
        packed_stride *= array.extents[other];
      else
        outer_count += other != axis && array.extents[other] > 1;
    }
    staged.host.rank++;
    staged.host.extents[outer_count] = array.extents[axis];
    staged.host.strides[outer_count] = array.strides[axis];
    if (staged.has_gaps)
      staged.layout.strides[axis - 1] = packed_stride;
  }
  return staged;
}

void staging_initialize(struct staging *staging, const treefft_problem *problem) {
  *staging = (struct staging){.arrays = {describe_array(problem, ARRAY_INPUT), describe_array(problem, ARRAY_OUTPUT)}};
}

treefft_status staging_reserve(struct staging *staging, enum array_role role, bool is_in_place, void **device_buffer) {
  const size_t bytes = (size_t)maximum((int64_t)staging->arrays[0].bytes, (int64_t)staging->arrays[1].bytes);
  if (staging->arrays[role].has_gaps && !staging->host_buffer)
    staging->host_buffer = malloc(bytes);
  if (staging->arrays[role].has_gaps && !staging->host_buffer)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes for a staging buffer)", bytes);
  void **const slot = &staging->device_buffers[is_in_place ? ARRAY_INPUT : role];
  if (!*slot)
    TRY(drop_in_forward_error(treefft_allocate(slot, bytes)));
  *device_buffer = *slot;
  return TREEFFT_SUCCESS;
}

/* Gathers an input or scatters an output, from `axis` inwards. Returns the end of those elements in `packed`. */
static char *copy_elements(const struct strided_array *array, enum array_role role, int axis, char *strided,
                           char *packed) {
  const bool is_innermost = axis == array->rank - 1;
  const int64_t run_length = is_innermost && array->strides[axis] == 1 ? array->extents[axis] : 1;
  const size_t run_bytes = (size_t)run_length * array->element_bytes;
  for (int64_t index = 0; index < array->extents[axis]; index += run_length) {
    char *const element = strided + index * array->strides[axis] * (int64_t)array->element_bytes;
    if (is_innermost)
      memcpy(role == ARRAY_INPUT ? packed : element, role == ARRAY_INPUT ? element : packed, run_bytes);
    packed = is_innermost ? packed + run_bytes : copy_elements(array, role, axis + 1, element, packed);
  }
  return packed;
}

treefft_status staging_transfer(const struct staging *staging, enum array_role role, void *array, void *device_buffer) {
  const struct staged_array *const staged = &staging->arrays[role];
  void *const range = staged->has_gaps ? staging->host_buffer
                                       : (char *)array + staged->host.begin * (int64_t)staged->host.element_bytes;
  if (role == ARRAY_OUTPUT)
    TRY(drop_in_forward_error(treefft_copy(range, device_buffer, staged->bytes)));
  if (staged->has_gaps)
    copy_elements(&staged->host, role, 0, array, range);
  return role == ARRAY_INPUT ? drop_in_forward_error(treefft_copy(device_buffer, range, staged->bytes))
                             : TREEFFT_SUCCESS;
}

void staging_release(struct staging *staging, int device) {
  for (int role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    if (staging->device_buffers[role])
      drop_in_free(device, staging->device_buffers[role]);
  free(staging->host_buffer);
}
