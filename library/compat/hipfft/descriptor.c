/* Allocates, validates and copies descriptors. A descriptor has no private state, because programs such as CuPy build
 * their own. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "library/compat/device.h"
#include "library/compat/hipfft/handle.h"

struct descriptor_allocation {
  hipLibXtDesc header;
  hipXtDesc buffers;
};

/* For a copy or an allocation, the format alone names the array. */
static enum array_role get_format_role(int format) {
  return format == HIPFFT_XT_FORMAT_OUTPUT ? ARRAY_OUTPUT : ARRAY_INPUT;
}

static hipfftResult get_split(hipfftHandle handle, int format, enum array_role role, struct array_split *split) {
  REQUIRE_PLAN(handle);
  if (!handle->group.count)
    return HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d was planned without XtSetGPUs", handle->id);
  return status_convert(format_get_split(&handle->problem, format, role, split));
}

hipfftResult descriptor_check(hipfftHandle handle, const hipLibXtDesc *descriptor, int format, enum array_role role,
                              struct array_split *split) {
  HIPFFT_TRY(get_split(handle, format, role, split));
  const struct device_group *const group = &handle->group;
  const hipXtDesc *const buffers = descriptor->descriptor;
  REQUIRE_NOT_NULL(descriptor->descriptor);
  if (buffers->nGPUs != group->count)
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "the descriptor has %d devices, but the plan has %d", buffers->nGPUs,
                       group->count);
  for (int member = 0; member < group->count; member++) {
    const size_t bytes = split->row_count * group_get_row_bytes(group, split, member);
    const size_t actual_bytes = buffers->data[member] ? buffers->size[member] : 0;
    if (buffers->GPUs[member] != group->devices[member] || actual_bytes < bytes)
      return HIPFFT_FAIL(HIPFFT_INVALID_VALUE,
                         "buffer %d of the descriptor has %zu bytes on device %d, but the plan needs %zu on device %d",
                         member, actual_bytes, buffers->GPUs[member], bytes, group->devices[member]);
  }
  return HIPFFT_SUCCESS;
}

void descriptor_destroy(hipLibXtDesc *descriptor) {
  PREFER_OWN_VENDOR();
  for (int member = 0; descriptor && member < descriptor->descriptor->nGPUs; member++)
    drop_in_free(descriptor->descriptor->GPUs[member], descriptor->descriptor->data[member]);
  free(descriptor);
}

static treefft_status allocate_on_device(int device, void **memory, size_t bytes) {
  int previous = 0;
  TRY(drop_in_push_device(device, &previous));
  const treefft_status status = drop_in_forward_error(treefft_allocate(memory, bytes));
  drop_in_pop_device(device, previous);
  return status;
}

hipfftResult descriptor_create(hipfftHandle handle, hipLibXtDesc **descriptor, int format) {
  PREFER_OWN_VENDOR();
  REQUIRE_NOT_NULL(descriptor);
  *descriptor = nullptr;
  /* The buffers must also hold the result of an in-place transform. */
  struct array_split splits[2];
  HIPFFT_TRY(get_split(handle, format, get_format_role(format), &splits[0]));
  HIPFFT_TRY(get_split(handle, format_get_result(&handle->problem, format), get_format_role(format), &splits[1]));
  struct descriptor_allocation *const allocation = calloc(1, sizeof *allocation);
  if (!allocation)
    return HIPFFT_FAIL(HIPFFT_ALLOC_FAILED, "out of host memory for a descriptor");
  hipXtDesc *const buffers = &allocation->buffers;
  allocation->header = (hipLibXtDesc){.descriptor = buffers, .library = HIPLIB_FORMAT_HIPFFT, .subFormat = format};
  treefft_status status = TREEFFT_SUCCESS;
  for (int member = 0; member < handle->group.count && status == TREEFFT_SUCCESS; member++) {
    buffers->GPUs[buffers->nGPUs++] = handle->group.devices[member];
    for (int i = 0; i < 2; i++)
      buffers->size[member] =
          MAX(buffers->size[member], splits[i].row_count * group_get_row_bytes(&handle->group, &splits[i], member));
    status = allocate_on_device(buffers->GPUs[member], &buffers->data[member], buffers->size[member]);
  }
  if (status == TREEFFT_SUCCESS)
    *descriptor = &allocation->header;
  else
    descriptor_destroy(&allocation->header);
  return status_convert(status);
}

/* Copies between a device's packed buffer and its rows in the host array, which start `host_stride` bytes apart. */
static treefft_status copy_share(void *buffer, char *host, size_t row_count, size_t row_bytes, size_t host_stride,
                                 bool to_host) {
  const size_t bytes = row_count * row_bytes;
  if (!bytes)
    return TREEFFT_SUCCESS;
  if (row_count == 1)
    return drop_in_forward_error(treefft_copy(to_host ? host : buffer, to_host ? buffer : host, row_bytes));
  /* Rows are packed on the host, as a device copy for each row would be much slower. */
  char *const packed = malloc(bytes);
  if (!packed)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a staging buffer of %zu bytes", bytes);
  for (size_t row = 0; row < row_count && !to_host; row++)
    memcpy(packed + row * row_bytes, host + row * host_stride, row_bytes);
  const treefft_status status =
      drop_in_forward_error(treefft_copy(to_host ? packed : buffer, to_host ? buffer : packed, bytes));
  for (size_t row = 0; row < row_count && to_host && status == TREEFFT_SUCCESS; row++)
    memcpy(host + row * host_stride, packed + row * row_bytes, row_bytes);
  free(packed);
  return status;
}

/* Copies between a descriptor and the whole array on the host, in natural order. */
static hipfftResult copy_array(hipfftHandle handle, const hipLibXtDesc *descriptor, char *host, bool to_host) {
  struct array_split split;
  HIPFFT_TRY(
      descriptor_check(handle, descriptor, descriptor->subFormat, get_format_role(descriptor->subFormat), &split));
  if (handle->stream)
    HIPFFT_TRY(status_convert(drop_in_forward_error(treefft_synchronize(handle->stream))));
  for (int member = 0; member < handle->group.count; member++) {
    const size_t row_bytes = group_get_row_bytes(&handle->group, &split, member);
    int previous = 0;
    HIPFFT_TRY(status_convert(drop_in_push_device(handle->group.devices[member], &previous)));
    const treefft_status status = copy_share(descriptor->descriptor->data[member], host, split.row_count, row_bytes,
                                             split.extent * split.slice_bytes, to_host);
    drop_in_pop_device(handle->group.devices[member], previous);
    HIPFFT_TRY(status_convert(status));
    host += row_bytes;
  }
  return HIPFFT_SUCCESS;
}

static hipfftResult copy_between_descriptors(hipfftHandle handle, const hipLibXtDesc *destination,
                                             const hipLibXtDesc *source) {
  size_t bytes[2];
  for (int i = 0; i < 2; i++) {
    const int format = (i ? destination : source)->subFormat;
    struct array_split split;
    HIPFFT_TRY(get_split(handle, format, get_format_role(format), &split));
    bytes[i] = split.row_count * split.extent * split.slice_bytes;
  }
  if (bytes[0] != bytes[1])
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "the source holds %zu bytes, but the destination holds %zu", bytes[0],
                       bytes[1]);
  char *const host = malloc(bytes[0]);
  if (!host)
    return HIPFFT_FAIL(HIPFFT_ALLOC_FAILED, "out of host memory for a staging buffer of %zu bytes", bytes[0]);
  hipfftResult status = copy_array(handle, source, host, true);
  if (status == HIPFFT_SUCCESS)
    status = copy_array(handle, destination, host, false);
  free(host);
  return status;
}

hipfftResult descriptor_copy(hipfftHandle handle, void *destination, void *source, hipfftXtCopyType type) {
  PREFER_OWN_VENDOR();
  REQUIRE_NOT_NULL(destination);
  REQUIRE_NOT_NULL(source);
  switch (type) {
  case HIPFFT_COPY_HOST_TO_DEVICE:
    return copy_array(handle, destination, source, false);
  case HIPFFT_COPY_DEVICE_TO_HOST:
    return copy_array(handle, source, destination, true);
  case HIPFFT_COPY_DEVICE_TO_DEVICE:
    return copy_between_descriptors(handle, destination, source);
  default:
    return HIPFFT_FAIL(HIPFFT_INVALID_VALUE, "type is %d, which is not a copy type", (int)type);
  }
}
