/* The type treefft._core.Plan, which owns a treefft_plan. Its members are described in treefft/_core.pyi. */
#include "library/python/core.h"

/* The arrays of a treefft_problem, in the order of their bindings. */
enum { PROBLEM_INPUT, PROBLEM_OUTPUT, PROBLEM_FILTER, PROBLEM_WINDOW, PROBLEM_LOAD_DATA };

/* Where one of the plan's arrays is: in which capsule of an execution, or in none if that is negative. */
struct binding {
  Py_ssize_t capsule_index, offset_bytes;
};

struct plan_object {
  PyObject base;
  treefft_plan *plan;
  bool is_operator;
  Py_ssize_t binding_count;
  struct binding bindings[TREEFFT_MAX_ARRAYS];
};

struct planning_call {
  struct plan_object *self;
  treefft_options options;
  treefft_problem problem;
  treefft_operator description;
};

static treefft_status run_planner(void *context) {
  const struct planning_call *const call = context;
  return call->self->is_operator ? treefft_operator_plan_create(&call->self->plan, &call->description, &call->options)
                                 : treefft_plan_create(&call->self->plan, &call->problem, &call->options);
}

static int convert_binding(PyObject *pair, void *destination) {
  struct binding *const binding = destination;
  return PyArg_ParseTuple(pair, "nn", &binding->capsule_index, &binding->offset_bytes);
}

static bool initialize_plan(struct plan_object *self, PyObject *arguments) {
  struct device_id device;
  PyObject *members = nullptr, *bindings = nullptr;
  struct planning_call call = {.self = self};
  if (!PyArg_ParseTuple(arguments, "(ii)O!O!ii", &device.vendor, &device.index, &PyDict_Type, &members, &PyList_Type,
                        &bindings, &call.options.effort, &call.options.compilation))
    return false;
  self->is_operator = PyDict_GetItemString(members, "stages");
  self->binding_count = PyList_Size(bindings);
  return (self->is_operator ? read_operator(members, &call.description) : read_problem(members, &call.problem)) &&
         read_list(bindings, "arrays", TREEFFT_MAX_ARRAYS, convert_binding, self->bindings, sizeof *self->bindings) &&
         call_on_device(device, run_planner, &call);
}

static PyObject *create_plan(PyTypeObject *type, PyObject *arguments, PyObject *) {
  PyObject *self = PyType_GenericAlloc(type, 0);
  if (self && !initialize_plan((struct plan_object *)self, arguments))
    Py_CLEAR(self);
  return self;
}

/* Destroying a plan can wait for its device. */
static void destroy_plan(PyObject *self) {
  PyThreadState *const thread_state = PyEval_SaveThread();
  treefft_plan_destroy(((struct plan_object *)self)->plan);
  PyEval_RestoreThread(thread_state);
  free_instance(self);
}

static bool bind_arrays(const struct plan_object *self, PyObject *capsules, void **pointers) {
  for (Py_ssize_t index = 0; index < self->binding_count; index++) {
    const struct binding binding = self->bindings[index];
    if (binding.capsule_index < 0)
      continue;
    PyObject *const capsule = PyList_GetItem(capsules, binding.capsule_index);
    if (!capsule || !get_capsule_pointer(capsule, &pointers[index]))
      return false;
    if (binding.offset_bytes)
      pointers[index] = (char *)pointers[index] + binding.offset_bytes;
  }
  return true;
}

static int convert_scalar(PyObject *number, void *destination) {
  *(double *)destination = PyFloat_AsDouble(number);
  return !PyErr_Occurred();
}

static treefft_status execute_problem(const treefft_plan *plan, void *const *pointers, treefft_execution *execution) {
  execution->filter = pointers[PROBLEM_FILTER];
  execution->window = pointers[PROBLEM_WINDOW];
  execution->load.data = pointers[PROBLEM_LOAD_DATA];
  return treefft_execute(plan, pointers[PROBLEM_INPUT], pointers[PROBLEM_OUTPUT], execution);
}

bool execute_plan(PyObject *plan, PyObject *capsules, PyObject *scalars, treefft_execution execution) {
  const struct plan_object *const self = (struct plan_object *)plan;
  void *pointers[TREEFFT_MAX_ARRAYS] = {};
  double values[TREEFFT_MAX_SCALARS] = {};
  if (!bind_arrays(self, capsules, pointers) ||
      !read_list(scalars, "scalars", TREEFFT_MAX_SCALARS, convert_scalar, values, sizeof *values))
    return false;

  execution.work_bytes = treefft_plan_work_bytes(self->plan);
  PyThreadState *const thread_state = PyEval_SaveThread();
  const treefft_status status = self->is_operator ? treefft_operator_execute(self->plan, pointers, values, &execution)
                                                  : execute_problem(self->plan, pointers, &execution);
  PyEval_RestoreThread(thread_state);
  return check_status(status);
}

static PyObject *get_plan_text(PyObject *self, void *) {
  return PyUnicode_FromString(treefft_plan_text(((struct plan_object *)self)->plan));
}

static PyObject *get_work_bytes(PyObject *self, void *) {
  return PyLong_FromSize_t(treefft_plan_work_bytes(((struct plan_object *)self)->plan));
}

static PyGetSetDef properties[] = {
    {.name = "text", .get = get_plan_text}, {.name = "work_bytes", .get = get_work_bytes}, {}};
static PyType_Slot slots[] = {{Py_tp_new, create_plan}, {Py_tp_dealloc, destroy_plan}, {Py_tp_getset, properties}, {}};

PyType_Spec plan_type_spec = {.name = "treefft._core.Plan",
                              .basicsize = sizeof(struct plan_object),
                              .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                              .slots = slots};
