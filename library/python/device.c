/* Runs library calls on the device that holds an array, whichever device the thread has selected. */
#include "library/python/core.h"

#include <string.h>

static const char *const backend_names[] = {
    [TREEFFT_VENDOR_AMD] = "hip", [TREEFFT_VENDOR_NVIDIA] = "cuda", [TREEFFT_VENDOR_HOST] = "cpu"};

static treefft_status call_with_index(int index, int current_index, treefft_status (*function)(void *), void *context) {
  if (index == current_index)
    return function(context);
  treefft_status status = treefft_device_set(index);
  if (status != TREEFFT_SUCCESS)
    return status;
  status = function(context);
  const treefft_status restore_status = treefft_device_set(current_index);
  return status != TREEFFT_SUCCESS ? status : restore_status;
}

bool call_on_device(struct device_id device, treefft_status (*function)(void *context), void *context) {
  PyThreadState *const thread_state = PyEval_SaveThread();
  const treefft_vendor previous_vendor = treefft_prefer_vendor(device.vendor);
  treefft_device_info current = {};
  treefft_status status = treefft_device_get(&current);
  const bool is_other_backend = status == TREEFFT_SUCCESS && strcmp(current.backend, backend_names[device.vendor]) != 0;
  if (status == TREEFFT_SUCCESS && !is_other_backend)
    status = call_with_index(device.index, current.index, function, context);
  treefft_prefer_vendor(previous_vendor);
  PyEval_RestoreThread(thread_state);
  if (is_other_backend)
    PyErr_Format(PyExc_RuntimeError,
                 "the array needs the %s back end, but %s is selected: check TREEFFT_BACKEND, and that treefft was "
                 "built with that vendor's headers",
                 backend_names[device.vendor], current.backend);
  return !is_other_backend && check_status(status);
}

PyObject *synchronize_device(PyObject *, PyObject *arguments) {
  struct device_id device;
  if (!PyArg_ParseTuple(arguments, "(ii)", &device.vendor, &device.index) ||
      !call_on_device(device, treefft_synchronize, nullptr))
    return nullptr;
  Py_RETURN_NONE;
}
