/* Reads the structs of the C interface from dicts. The converters follow the protocol of PyArg_Parse's "O&". */
#include "library/python/core.h"

static bool read_members(PyObject *members, const char *format, char **keywords, ...) {
  PyObject *const no_arguments = PyTuple_New(0);
  va_list destinations;
  va_start(destinations, keywords);
  const bool is_valid =
      no_arguments && PyArg_VaParseTupleAndKeywords(no_arguments, members, format, keywords, destinations);
  va_end(destinations);
  Py_XDECREF(no_arguments);
  return is_valid;
}

static int convert_bool(PyObject *object, void *destination) {
  const int value = PyObject_IsTrue(object);
  *(bool *)destination = value > 0;
  return value >= 0;
}

bool read_list(PyObject *list, const char *item_name, int max_count, int (*convert)(PyObject *item, void *element),
               void *elements, size_t element_bytes) {
  const Py_ssize_t count = PySequence_Size(list);
  if (count > max_count)
    PyErr_Format(PyExc_NotImplementedError, "there are %zd %s; the limit is %d", count, item_name, max_count);
  bool is_valid = count >= 0 && count <= max_count;
  for (Py_ssize_t index = 0; is_valid && index < count; index++) {
    PyObject *const item = PySequence_GetItem(list, index);
    is_valid = item && convert(item, (char *)elements + (size_t)index * element_bytes);
    Py_XDECREF(item);
  }
  return is_valid;
}

static int convert_integer(PyObject *object, void *destination) { return PyArg_Parse(object, "L", destination); }

static int convert_enumerator(PyObject *object, void *destination) { return PyArg_Parse(object, "i", destination); }

static int convert_integers(PyObject *list, void *destination) {
  return read_list(list, "axes", TREEFFT_MAX_RANK, convert_integer, destination, sizeof(int64_t));
}

static int convert_enumerators(PyObject *list, void *destination) {
  return read_list(list, "axes", TREEFFT_MAX_RANK, convert_enumerator, destination, sizeof(int));
}

static int convert_layout(PyObject *members, void *destination) {
  static char *keywords[] = {"shape", "strides", "batch_stride", "offset", "source", nullptr};
  treefft_layout *const layout = destination;
  layout->explicit_strides = true;
  return read_members(members, "O&O&LL|z", keywords, convert_integers, layout->shape, convert_integers, layout->strides,
                      &layout->batch_stride, &layout->offset, &layout->source);
}

bool read_problem(PyObject *members, treefft_problem *problem) {
  static char *keywords[] = {"kind",      "precision",       "rank",  "axes", "shape", "batch",    "start",  "input",
                             "output",    "filter",          "scale", "norm", "types", "in_place", "window", "linear",
                             "correlate", "filter_per_item", nullptr};
  *problem = (treefft_problem){.explicit_batch = true};
  return read_members(members, "iiiIO&nO&O&O&|O&diO&O&O&O&O&O&", keywords, &problem->kind, &problem->precision,
                      &problem->rank, &problem->axes, convert_integers, problem->shape, &problem->batch,
                      convert_integers, problem->start, convert_layout, &problem->input, convert_layout,
                      &problem->output, convert_layout, &problem->filter, &problem->scale, &problem->norm,
                      convert_enumerators, problem->types, convert_bool, &problem->in_place, convert_bool,
                      &problem->window, convert_bool, &problem->linear, convert_bool, &problem->correlate, convert_bool,
                      &problem->filter_per_item);
}

/* Reads bytes that hold 64-bit integers. */
static int convert_indices(PyObject *bytes, void *destination) {
  treefft_array *const array = destination;
  array->indices = (const int64_t *)PyBytes_AsString(bytes);
  array->index_count = array->indices ? (size_t)PyBytes_Size(bytes) / sizeof *array->indices : 0;
  return array->indices != nullptr;
}

static int convert_array(PyObject *members, void *destination) {
  static char *keywords[] = {"name",        "role",        "real",
                             "shape",       "strides",     "batch_stride",
                             "absent_axes", "components",  "component_stride",
                             "range",       "indices",     "overlap_add",
                             "fold_count",  "fold_stride", "fold_weights",
                             nullptr};
  treefft_array *const array = destination;
  return read_members(members, "siO&O&O&LI|iLiO&O&iLz", keywords, &array->name, &array->role, convert_bool,
                      &array->real, convert_integers, array->shape, convert_integers, array->strides,
                      &array->batch_stride, &array->absent_axes, &array->components, &array->component_stride,
                      &array->range, convert_indices, array, convert_bool, &array->overlap_add, &array->fold_count,
                      &array->fold_stride, &array->fold_weights);
}

static int convert_stage(PyObject *triple, void *destination) {
  treefft_stage *const stage = destination;
  return PyArg_ParseTuple(triple, "iIz", &stage->kind, &stage->axes, &stage->code);
}

bool read_operator(PyObject *members, treefft_operator *description) {
  static char *keywords[] = {"precision", "rank",   "shape",   "types",    "batch",
                             "arrays",    "stages", "scalars", "in_place", nullptr};
  PyObject *arrays = nullptr, *stages = nullptr;
  *description = (treefft_operator){};
  return read_members(members, "iiO&O&nOO|zO&", keywords, &description->precision, &description->rank, convert_integers,
                      description->shape, convert_enumerators, description->types, &description->batch, &arrays,
                      &stages, &description->scalars, convert_bool, &description->in_place) &&
         read_list(arrays, "arrays", TREEFFT_MAX_ARRAYS, convert_array, description->arrays,
                   sizeof *description->arrays) &&
         read_list(stages, "stages", TREEFFT_MAX_STAGES, convert_stage, description->stages,
                   sizeof *description->stages);
}
