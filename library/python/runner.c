/* The type treefft._core.Runner, which allocates a call's outputs and enqueues its plans. In Python, these steps would
 * take a third as long as the launch. Its members are described in treefft/_core.pyi. */
#include "library/python/core.h"

struct runner_object {
  PyObject base;
  PyObject *arguments; /* owns the objects below */
  PyObject *plans, *allocators, *constants, *get_stream, *record_capture;
  PyObject *export_array, *allocate_work, *finish, *copy_coordinates; /* each may be None */
  int has_graph_memory;
};

static PyObject *create_runner(PyTypeObject *type, PyObject *arguments, PyObject *) {
  struct runner_object *const self = (struct runner_object *)PyType_GenericAlloc(type, 0);
  if (!self)
    return nullptr;
  self->arguments = Py_NewRef(arguments);
  if (PyArg_ParseTuple(arguments, "O!O!O!OOOOOOp", &PyTuple_Type, &self->plans, &PyTuple_Type, &self->allocators,
                       &PyTuple_Type, &self->constants, &self->get_stream, &self->record_capture, &self->export_array,
                       &self->allocate_work, &self->finish, &self->copy_coordinates, &self->has_graph_memory))
    return &self->base;
  Py_DECREF(&self->base);
  return nullptr;
}

static void destroy_runner(PyObject *self) {
  Py_DECREF(((struct runner_object *)self)->arguments);
  free_instance(self);
}

static PyObject *call_with_argument(PyObject *function, PyObject *argument) {
  return PyObject_CallFunctionObjArgs(function, argument, nullptr);
}

/* Appends the new array to `arrays` unless that is null, and its capsule to `capsules`. */
static bool allocate_array(const struct runner_object *self, PyObject *allocator, PyObject *arrays,
                           PyObject *capsules) {
  AUTO_RELEASED array = PyObject_CallNoArgs(allocator);
  if (!array)
    return false;
  AUTO_RELEASED capsule =
      Py_IsNone(self->export_array) ? Py_NewRef(array) : call_with_argument(self->export_array, array);
  return capsule && !PyList_Append(capsules, capsule) && !(arrays && PyList_Append(arrays, array));
}

static bool append_outputs_and_constants(const struct runner_object *self, PyObject *outputs, PyObject *capsules) {
  for (Py_ssize_t index = 0; index < PyTuple_Size(self->allocators); index++)
    if (!allocate_array(self, PyTuple_GetItem(self->allocators, index), outputs, capsules))
      return false;
  for (Py_ssize_t index = 0; index < PyTuple_Size(self->constants); index++)
    if (PyList_Append(capsules, PyTuple_GetItem(self->constants, index)))
      return false;
  return true;
}

/* Without work memory from the array's library, treefft gives a graph memory of its own. */
static bool enqueue_plans(const struct runner_object *self, PyObject *capsules, PyObject *scalars, void *stream,
                          bool is_capturing) {
  treefft_execution execution = {.stream = stream};
  if (!Py_IsNone(self->allocate_work) && (!is_capturing || self->has_graph_memory) &&
      !(allocate_array(self, self->allocate_work, nullptr, capsules) &&
        get_capsule_pointer(PyList_GetItem(capsules, PyList_Size(capsules) - 1), &execution.work)))
    return false;
  for (Py_ssize_t index = 0; index < PyTuple_Size(self->plans); index++)
    if (!execute_plan(PyTuple_GetItem(self->plans, index), capsules, scalars, execution))
      return false;
  return true;
}

/* `stream` is None during a capture. */
static PyObject *make_result(const struct runner_object *self, PyObject *outputs, PyObject *stream) {
  AUTO_RELEASED result =
      Py_IsNone(self->finish) ? Py_XNewRef(PyList_GetItem(outputs, 0)) : call_with_argument(self->finish, outputs);
  if (!result || Py_IsNone(self->copy_coordinates))
    return Py_XNewRef(result);
  AUTO_RELEASED coordinates = call_with_argument(self->copy_coordinates, stream);
  AUTO_RELEASED last_item = coordinates ? PyTuple_Pack(1, result) : nullptr;
  return last_item ? PySequence_Concat(coordinates, last_item) : nullptr;
}

static PyObject *run_call(PyObject *object, PyObject *const *arguments, Py_ssize_t argument_count) {
  enum { CAPSULES, OUT, SCALARS, ARGUMENT_COUNT };
  if (argument_count != ARGUMENT_COUNT)
    return PyErr_Format(PyExc_TypeError, "run() has %zd arguments; expected %d", argument_count, ARGUMENT_COUNT);
  const struct runner_object *const self = (struct runner_object *)object;
  AUTO_RELEASED outputs = PyList_New(0);
  if (!outputs || (!Py_IsNone(arguments[OUT]) && PyList_Append(outputs, arguments[OUT])) ||
      !append_outputs_and_constants(self, outputs, arguments[CAPSULES]))
    return nullptr;

  AUTO_RELEASED stream = PyObject_CallNoArgs(self->get_stream);
  void *const handle = stream ? PyLong_AsVoidPtr(stream) : nullptr;
  AUTO_RELEASED capture_status = handle ? call_with_argument(self->record_capture, object) : nullptr;
  const bool is_capturing = Py_IsTrue(capture_status);
  if (PyErr_Occurred() || !enqueue_plans(self, arguments[CAPSULES], arguments[SCALARS], handle, is_capturing))
    return nullptr;
  return make_result(self, outputs, is_capturing ? Py_None : stream);
}

static PyMethodDef methods[] = {{"run", (PyCFunction)(void (*)(void))run_call, METH_FASTCALL, nullptr}, {}};
static PyType_Slot slots[] = {
    {Py_tp_new, create_runner}, {Py_tp_dealloc, destroy_runner}, {Py_tp_methods, methods}, {}};

PyType_Spec runner_type_spec = {.name = "treefft._core.Runner",
                                .basicsize = sizeof(struct runner_object),
                                .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                                .slots = slots};
