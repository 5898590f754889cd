/* Reads DLPack capsules, versioned or not, and arrays that have the C exchange API. The structs restate the part of
 * DLPack's ABI that is used. */
#include "library/python/core.h"

#include <string.h>

struct dlpack_tensor {
  char *data;
  int32_t device_type, device_index;
  int32_t rank;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  const int64_t *shape, *strides; /* null strides mean packed, row-major */
  uint64_t byte_offset;
};

struct dlpack_versioned_tensor {
  uint32_t major_version, minor_version;
  void *context, *deleter;
  uint64_t flags;
  struct dlpack_tensor tensor;
};

struct dlpack_exchange_api {
  uint32_t major_version, minor_version;
  void *previous_api, *allocate, *export_managed, *import_managed;
  int (*describe_array)(void *array, struct dlpack_tensor *tensor); /* borrows the shape and the strides */
};

enum { MAX_DESCRIPTION_WORDS = 1024 };
enum { DLPACK_READ_ONLY = 1 };
enum {
  DLPACK_CPU = 1,
  DLPACK_CUDA = 2,
  DLPACK_CUDA_HOST = 3,
  DLPACK_ROCM = 10,
  DLPACK_ROCM_HOST = 11,
  DLPACK_CUDA_MANAGED = 13
};

static PyObject *exchange_api_name;

bool initialize_dlpack(void) {
  exchange_api_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  return exchange_api_name;
}

static bool describe_array(PyObject *array, struct dlpack_tensor *tensor) {
  AUTO_RELEASED capsule = PyObject_GetAttr((PyObject *)Py_TYPE(array), exchange_api_name);
  const struct dlpack_exchange_api *const api =
      capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : nullptr;
  if (api && (api->major_version != 1 || !api->describe_array))
    return PyErr_Format(
        PyExc_BufferError,
        "the array's DLPack exchange API has version %u; expected 1, with dltensor_from_py_object_no_sync",
        api->major_version);
  return api && api->describe_array(array, tensor) == 0;
}

/* The result is in the capsule, or in `storage`. */
static const struct dlpack_tensor *get_tensor(PyObject *capsule, struct dlpack_tensor *storage, uint64_t *flags) {
  static const char versioned_name[] = "dltensor_versioned";
  *flags = 0;
  if (!PyCapsule_CheckExact(capsule))
    return describe_array(capsule, storage) ? storage : nullptr;
  if (!PyCapsule_IsValid(capsule, versioned_name))
    return PyCapsule_GetPointer(capsule, "dltensor");
  const struct dlpack_versioned_tensor *const versioned = PyCapsule_GetPointer(capsule, versioned_name);
  if (versioned->major_version != 1) {
    PyErr_Format(PyExc_BufferError, "the array has DLPack version %u; expected 1", versioned->major_version);
    return nullptr;
  }
  *flags = versioned->flags;
  return &versioned->tensor;
}

/* Returns TREEFFT_VENDOR_ANY for a device that no back end serves. */
static treefft_vendor get_vendor(int device_type) {
  switch (device_type) {
  case DLPACK_CPU:
  case DLPACK_CUDA_HOST:
  case DLPACK_ROCM_HOST:
    return TREEFFT_VENDOR_HOST;
  case DLPACK_CUDA:
  case DLPACK_CUDA_MANAGED:
    return TREEFFT_VENDOR_NVIDIA;
  case DLPACK_ROCM:
    return TREEFFT_VENDOR_AMD;
  default:
    return TREEFFT_VENDOR_ANY;
  }
}

/* A producer that divides a negative stride in bytes by an unsigned element size exports a huge positive stride.
 * Converting it to bytes, modulo 2^64, and back restores the sign. */
static int64_t get_stride(const struct dlpack_tensor *tensor, int axis) {
  const int64_t element_bytes = (tensor->type_bits + 7) / 8;
  return (int64_t)((uint64_t)tensor->strides[axis] * (uint64_t)element_bytes) / element_bytes;
}

/* Appends the description of one array. The result is a key of the plan cache, so the stride of a unit axis is zero. */
static bool append_description(PyObject *capsule, int64_t words[MAX_DESCRIPTION_WORDS], int *count) {
  uint64_t flags = 0;
  const struct dlpack_tensor *const tensor = get_tensor(capsule, &(struct dlpack_tensor){}, &flags);
  if (!tensor)
    return false;
  const treefft_vendor vendor = get_vendor(tensor->device_type);
  if (vendor == TREEFFT_VENDOR_ANY || tensor->type_lanes != 1 || !tensor->type_bits)
    return PyErr_Format(PyExc_NotImplementedError,
                        "an array with DLPack device type %d and %d lanes of %d bits is not supported",
                        tensor->device_type, tensor->type_lanes, tensor->type_bits);
  const int64_t header[] = {vendor,
                            vendor == TREEFFT_VENDOR_HOST ? 0 : tensor->device_index,
                            tensor->type_code,
                            tensor->type_bits,
                            (int64_t)(flags & DLPACK_READ_ONLY),
                            tensor->rank};
  const int header_count = sizeof header / sizeof *header;
  if (tensor->rank > (MAX_DESCRIPTION_WORDS - *count - header_count) / 2 - 1)
    return PyErr_Format(PyExc_NotImplementedError, "the arrays have too many axes; the last has %d", tensor->rank);
  memcpy(words + *count, header, sizeof header);
  int64_t (*const axes)[2] = (int64_t (*)[2])(words + *count + header_count);
  *count += header_count + 2 * tensor->rank;
  uint64_t packed_stride = 1;
  for (int axis = tensor->rank - 1; axis >= 0; axis--) {
    const int64_t extent = axes[axis][0] = tensor->shape[axis];
    axes[axis][1] = extent <= 1 ? 0 : tensor->strides ? get_stride(tensor, axis) : (int64_t)packed_stride;
    packed_stride *= (uint64_t)extent;
  }
  return true;
}

PyObject *describe_capsules(PyObject *, PyObject *capsules) {
  int64_t words[MAX_DESCRIPTION_WORDS];
  int count = 0;
  const Py_ssize_t capsule_count = PyList_Size(capsules);
  for (Py_ssize_t index = 0; index < capsule_count; index++)
    if (!append_description(PyList_GetItem(capsules, index), words, &count))
      return nullptr;
  return capsule_count < 0 ? nullptr
                           : PyBytes_FromStringAndSize((const char *)words, count * (Py_ssize_t)sizeof *words);
}

bool get_capsule_pointer(PyObject *capsule, void **pointer) {
  const struct dlpack_tensor *const tensor = get_tensor(capsule, &(struct dlpack_tensor){}, &(uint64_t){});
  if (tensor)
    *pointer = tensor->data ? tensor->data + tensor->byte_offset : nullptr;
  return tensor;
}

PyObject *get_capsule_address(PyObject *, PyObject *capsule) {
  void *pointer = nullptr;
  return get_capsule_pointer(capsule, &pointer) ? PyLong_FromVoidPtr(pointer) : nullptr;
}
