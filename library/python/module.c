/* The definition of the module treefft._core. Its functions are described in treefft/_core.pyi. */
#include "library/python/core.h"

static PyObject *find_fast_length(PyObject *, PyObject *argument) {
  const size_t length = PyLong_AsSize_t(argument);
  return PyErr_Occurred() ? nullptr : PyLong_FromSize_t(treefft_next_fast_length(length));
}

static PyObject *trim_resources(PyObject *, PyObject *) {
  PyThreadState *const thread_state = PyEval_SaveThread();
  treefft_trim();
  PyEval_RestoreThread(thread_state);
  Py_RETURN_NONE;
}

static bool add_type(PyObject *module, PyType_Spec *specification) {
  AUTO_RELEASED type = PyType_FromSpec(specification);
  return type && !PyModule_AddType(module, (PyTypeObject *)type);
}

static int initialize_module(PyObject *module) {
  if (!initialize_dlpack() || !add_type(module, &plan_type_spec) || !add_type(module, &runner_type_spec))
    return -1;
  return PyModule_AddStringConstant(module, "version", treefft_version());
}

static PyMethodDef functions[] = {{"describe", describe_capsules, METH_O, nullptr},
                                  {"get_address", get_capsule_address, METH_O, nullptr},
                                  {"synchronize", synchronize_device, METH_VARARGS, nullptr},
                                  {"find_fast_length", find_fast_length, METH_O, nullptr},
                                  {"trim", trim_resources, METH_NOARGS, nullptr},
                                  {}};
static PyModuleDef_Slot slots[] = {{Py_mod_exec, initialize_module}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "treefft._core", .m_methods = functions,
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
