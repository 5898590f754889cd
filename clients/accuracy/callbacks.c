/* Callbacks that negate and count, one pair for each element type. */
#include "clients/accuracy/callbacks.h"

#include <stdatomic.h>
#include <string.h>

#include "clients/common/host_array.h"
#include "clients/common/status.h"

/* The source callbacks read this as six 64-bit words followed by the counts. */
struct call_counts {
  const void *base;
  size_t scalar_bytes, element_bytes;
  size_t origin_index;  /* the index in `calls` of offset zero */
  size_t element_count; /* the capacity of the buffer */
  atomic_size_t out_of_bounds;
  atomic_int calls[];
};

#define SOURCE_COUNT(on_error)                                                                                         \
  "unsigned long *tally = (unsigned long *)data;\n"                                                                    \
  "const unsigned long index = tally[3] + offset;\n"                                                                   \
  "union { T whole; unsigned char parts[sizeof(T)]; } element;\n"                                                      \
  "if ((unsigned long)base != tally[0] || index >= tally[4]) { tally[5] = 1; " on_error " }\n"                         \
  "((int *)(tally + 6))[index]++;\n"
#define SOURCE_NEGATE                                                                                                  \
  "element.parts[sizeof(T) - 1] ^= 0x80;\n"                                                                            \
  "if (tally[1] < sizeof(T)) element.parts[(sizeof(T) - 1) / 2] ^= 0x80;\n"

/* Problems with an odd batch test the expression form of a source callback, and the others the statement form. */
void callback_set_sources(treefft_problem *problem) {
  static const char mapping[] = "((int *)data)[12 + ((unsigned long *)data)[3] + offset]++, -value";
  if (problem->input.source)
    problem->input.source = problem->batch % 2
                                ? mapping
                                : SOURCE_COUNT("return T();") "element.whole = base[offset];\n" SOURCE_NEGATE
                                                              "return element.whole;";
  if (problem->output.source)
    problem->output.source = problem->batch % 2 ? mapping
                                                : SOURCE_COUNT("return;") "element.whole = value;\n" SOURCE_NEGATE
                                                                          "base[offset] = element.whole;";
}

/* Counts a call and returns the element's address, or null if the base pointer or the offset is invalid. */
static char *count_call(struct call_counts *counts, char *base, size_t offset) {
  const size_t index = counts->origin_index + offset;
  if (base != counts->base || index >= counts->element_count) {
    counts->out_of_bounds = true;
    return nullptr;
  }
  atomic_fetch_add_explicit(&counts->calls[index], 1, memory_order_relaxed);
  return base + (ptrdiff_t)(offset * counts->element_bytes);
}

/* The sign is the top bit of a little-endian scalar, in every precision. */
static void copy_negated(void *to, const void *from, const struct call_counts *counts) {
  unsigned char *bytes = memcpy(to, from, counts->element_bytes);
  bytes[counts->scalar_bytes - 1] ^= 0x80U;
  if (counts->element_bytes > counts->scalar_bytes)
    bytes[counts->element_bytes - 1] ^= 0x80U;
}

#define COMPLEX_OF(scalar)                                                                                             \
  struct {                                                                                                             \
    scalar real, imaginary;                                                                                            \
  }

/* Only the calling convention of these types matters. Without _Float16, x86-64 passes one like a float. */
#ifdef __FLT16_MAX__
typedef _Float16 half_real;
typedef COMPLEX_OF(_Float16) half_complex;
#elifdef __x86_64__
typedef float half_real;
typedef float half_complex;
#else
typedef uint16_t half_real;
typedef COMPLEX_OF(uint16_t) half_complex;
#endif
typedef uint16_t bfloat_real;
typedef COMPLEX_OF(uint16_t) bfloat_complex;
typedef float single_real;
typedef COMPLEX_OF(float) single_complex;
typedef double double_real;
typedef COMPLEX_OF(double) double_complex;

#define DEFINE_CALLBACKS(type)                                                                                         \
  static type load_##type(char *base, size_t offset, void *data, void *) {                                             \
    type value = {0};                                                                                                  \
    const char *element = count_call(data, base, offset);                                                              \
    if (element)                                                                                                       \
      copy_negated(&value, element, data);                                                                             \
    return value;                                                                                                      \
  }                                                                                                                    \
  static void store_##type(char *base, size_t offset, type value, void *data, void *) {                                \
    char *element = count_call(data, base, offset);                                                                    \
    if (element)                                                                                                       \
      copy_negated(element, &value, data);                                                                             \
  }

DEFINE_CALLBACKS(half_real)
DEFINE_CALLBACKS(half_complex)
DEFINE_CALLBACKS(bfloat_real)
DEFINE_CALLBACKS(bfloat_complex)
DEFINE_CALLBACKS(single_real)
DEFINE_CALLBACKS(single_complex)
DEFINE_CALLBACKS(double_real)
DEFINE_CALLBACKS(double_complex)

static void *get_callback_function(enum array_role role, const struct array_layout *layout) {
  /* Indexed by precision, scalars per element, and input or output. */
  static void *const functions[4][2][2] = {
      {{load_half_real, store_half_real}, {load_half_complex, store_half_complex}},
      {{load_single_real, store_single_real}, {load_single_complex, store_single_complex}},
      {{load_double_real, store_double_real}, {load_double_complex, store_double_complex}},
      {{load_bfloat_real, store_bfloat_real}, {load_bfloat_complex, store_bfloat_complex}}};
  return functions[layout->format == SCALAR_BFLOAT ? 3 : layout->scalar_bytes / sizeof(float)][layout->parts - 1][role];
}

treefft_status callback_reset_counter(struct callback_counter *counter, const treefft_problem *problem,
                                      enum array_role role, const struct array_layout *layout, void *buffer) {
  const size_t element_count = layout->bytes / layout->scalar_bytes / (size_t)layout->parts;
  const size_t bytes = sizeof(struct call_counts) + element_count * sizeof(atomic_int);
  TRY(buffer_reserve_host(&counter->host, bytes));
  struct call_counts *counts = memset(counter->host.data, 0, bytes);
  counts->base = (char *)buffer + (size_t)layout->pointer * layout->scalar_bytes;
  counts->origin_index = (size_t)(layout->pointer / layout->parts);
  counts->element_count = element_count;
  counts->scalar_bytes = layout->scalar_bytes;
  counts->element_bytes = layout->scalar_bytes * (size_t)layout->parts;
  counter->callback = (treefft_callback){get_callback_function(role, layout), counts};
  if (!layout_get(problem, role)->source)
    return TREEFFT_SUCCESS;
  TRY(buffer_reserve_device(&counter->device, bytes));
  counter->callback = (treefft_callback){.data = counter->device.data};
  return wrap_library_error(treefft_copy(counter->device.data, counts, bytes));
}

treefft_status callback_check_counts(const struct callback_counter *counter, const struct array_layout *layout) {
  struct call_counts *counts = counter->host.data;
  if (!counter->callback.function)
    TRY(wrap_library_error(
        treefft_copy(counts, counter->device.data, sizeof *counts + counts->element_count * sizeof(atomic_int))));
  if (counts->out_of_bounds)
    return FAIL_CHECK("called with another base, or with an offset outside the buffer");
  FOR_EACH_ELEMENT(cursor, layout) {
    if (!counts->calls[cursor.position / layout->parts])
      return FAIL_CHECK("there was no call for offset %td",
                        (ptrdiff_t)((size_t)(cursor.position / layout->parts) - counts->origin_index));
  }
  /* Input elements may share an offset, which then needs one call for each of them. A source callback may count fewer
   * there, as no atomic addition is common to both vendors' compilers. */
  FOR_EACH_ELEMENT(cursor, layout) { counts->calls[cursor.position / layout->parts]--; }
  for (size_t index = 0; index < counts->element_count; index++)
    if (counts->calls[index] > 0 || (counts->calls[index] && counter->callback.function))
      return FAIL_CHECK("the count of calls for offset %td is off by %+d", (ptrdiff_t)(index - counts->origin_index),
                        counts->calls[index]);
  return TREEFFT_SUCCESS;
}

int get_callback_sign(const treefft_problem *problem) {
  return problem->input.callback == problem->output.callback ? 1 : -1;
}
