/* Maps the library's statuses to Python's exceptions. */
#include "library/python/core.h"

static PyObject *get_exception_type(treefft_status status) {
  switch (status) {
  case TREEFFT_INVALID_ARGUMENT:
    return PyExc_ValueError;
  case TREEFFT_UNSUPPORTED:
    return PyExc_NotImplementedError;
  case TREEFFT_OUT_OF_MEMORY:
    return PyExc_MemoryError;
  default:
    return PyExc_RuntimeError;
  }
}

bool check_status(treefft_status status) {
  if (status != TREEFFT_SUCCESS)
    PyErr_Format(get_exception_type(status), "%s", treefft_last_error());
  return status == TREEFFT_SUCCESS;
}
