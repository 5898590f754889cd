/* treefft._core, the extension module. A function that returns null or false has raised a Python exception. */
#pragma once

#include <Python.h>

#include "treefft/operator.h"

static inline void release_reference(PyObject **variable) { Py_XDECREF(*variable); }
/* Declares a variable that owns a reference, or is null, until the end of its scope. */
#define AUTO_RELEASED [[gnu::cleanup(release_reference)]] PyObject *

/* The last step of a type's destructor. */
static inline void free_instance(PyObject *self) {
  PyObject *const type = (PyObject *)Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

/* errors.c */
/* Raises the exception that corresponds to a failure, with the library's message. */
bool check_status(treefft_status status);

/* dlpack.c: a capsule is only borrowed, so its producer releases the array when the capsule is collected. An array
 * whose type has DLPack's C exchange API serves as its own capsule. */
bool initialize_dlpack(void);
PyObject *describe_capsules(PyObject *module, PyObject *capsules);
PyObject *get_capsule_address(PyObject *module, PyObject *capsule);
/* The address of the array's first element. */
bool get_capsule_pointer(PyObject *capsule, void **pointer);

/* device.c */
struct device_id {
  treefft_vendor vendor;
  int index;
};
/* Calls `function` with that device current, and then restores the thread's device. It releases the GIL meanwhile. */
bool call_on_device(struct device_id device, treefft_status (*function)(void *context), void *context);
PyObject *synchronize_device(PyObject *module, PyObject *arguments);

/* descriptions.c */
/* Each reads a dict whose keys are the struct's members. Strings and indices are borrowed from the dict. */
bool read_problem(PyObject *members, treefft_problem *problem);
bool read_operator(PyObject *members, treefft_operator *description);
/* Converts each item of a sequence into an element of an array. `item_name` is plural, for the error message. */
bool read_list(PyObject *list, const char *item_name, int max_count, int (*convert)(PyObject *item, void *element),
               void *elements, size_t element_bytes);

/* plan.c */
extern PyType_Spec plan_type_spec;
/* `plan` is an instance of that type, and `execution` has the stream and any work memory. It releases the GIL. */
bool execute_plan(PyObject *plan, PyObject *capsules, PyObject *scalars, treefft_execution execution);

/* runner.c */
extern PyType_Spec runner_type_spec;
