/* Loads and stores of every storage format and width, with every kind of offsets and predicates for which the back end
 * has a separate path. */
#include <string.h>

#include "clients/tests/backend/cpu/test_kernel.h"
#include "shared/support/half.h"

enum {
  WORKGROUPS = 3,
  MAX_TEST_THREADS = 200,
  REGION = 4 * MAX_TEST_THREADS,
  BYTES = WORKGROUPS * REGION * 16,
  UNTOUCHED = 0x3c
};
enum { INPUT, OUTPUT, LIMIT };

enum predicate_kind { ALWAYS, BY_THREAD, BY_LAUNCH, BY_BOTH, PREDICATE_COUNT };

/* Thread t accesses element t / run_length * run_stride + t % run_length * stride of its workgroup's region. */
struct index_layout {
  int run_length, run_stride, stride;
  bool is_rotated; /* t is first rotated by the workgroup index, so the offsets are unknown at load time */
};

struct copy_case {
  enum ir_storage storage;
  int width, threads, limit;
  struct index_layout layout;
  enum predicate_kind predicate;
  bool is_scatter; /* whether the layout and predicate apply to the store instead of the load */
  bool local;      /* whether that access is to local memory */
};

static ir_value emit_element_index(struct ir *ir, const struct index_layout *layout) {
  ir_value thread = ir_thread_index(ir);
  if (layout->is_rotated)
    thread = ir_mod(ir, ir_iadd(ir, thread, ir_workgroup_index(ir)), ir->config.threads);
  return ir_imad(ir, ir_div(ir, thread, layout->run_length), layout->run_stride,
                 ir_imad(ir, ir_mod(ir, thread, layout->run_length), layout->stride, 0));
}

static int compute_element_index(const struct copy_case *copy, int workgroup, int thread) {
  const struct index_layout *const layout = &copy->layout;
  const int rotated_thread = layout->is_rotated ? (thread + workgroup) % copy->threads : thread;
  return rotated_thread / layout->run_length * layout->run_stride +
         rotated_thread % layout->run_length * layout->stride;
}

static ir_value emit_predicate(struct ir *ir, enum predicate_kind kind) {
  const ir_value by_thread = ir_less(ir, ir_mod(ir, ir_thread_index(ir), 57), ir_int(ir, 21));
  const ir_value by_launch = ir_less(ir, emit_global_thread_index(ir), ir_int_argument(ir, LIMIT, 0, INT32_MAX));
  return ir_and(ir, kind & BY_THREAD ? by_thread : 0, kind & BY_LAUNCH ? by_launch : 0);
}

static bool is_active(const struct copy_case *copy, int workgroup, int thread) {
  return (!(copy->predicate & BY_THREAD) || thread % 57 < 21) &&
         (!(copy->predicate & BY_LAUNCH) || workgroup * copy->threads + thread < copy->limit);
}

static void emit_copy(struct ir *ir, const struct copy_case *copy, int from, int to, ir_value element) {
  ir_value values[4];
  for (int is_store = 0; is_store < 2; is_store++) {
    const int slot = is_store ? to : from;
    const bool uses_layout = !element && is_store == copy->is_scatter;
    const ir_value element_index = uses_layout ? emit_element_index(ir, &copy->layout)
                                   : element   ? element
                                               : ir_thread_index(ir);
    const ir_value index = slot == LOCAL ? element_index : ir_imad(ir, ir_workgroup_index(ir), REGION, element_index);
    struct ir_access access = make_scalar_access(ir, slot, copy->storage, ir_imad(ir, index, copy->width, 0));
    access.width = copy->width;
    access.predicate = uses_layout ? emit_predicate(ir, copy->predicate)
                       : element   ? ir_less(ir, element, ir_int(ir, REGION))
                                   : 0;
    if (is_store)
      ir_store(ir, &access, values);
    else
      ir_load(ir, &access, values);
  }
}

static void emit_region_copy(struct ir *ir, const struct copy_case *copy, int from, int to) {
  ir_barrier(ir);
  for (int first = 0; first < REGION; first += copy->threads)
    emit_copy(ir, copy, from, to, ir_add_constant(ir, ir_thread_index(ir), first));
  ir_barrier(ir);
}

static void build(struct ir *ir, void *context) {
  const struct copy_case *const copy = context;
  if (copy->local)
    emit_region_copy(ir, copy, copy->is_scatter ? OUTPUT : INPUT, LOCAL);
  emit_copy(ir, copy, copy->local && !copy->is_scatter ? LOCAL : INPUT,
            copy->local && copy->is_scatter ? LOCAL : OUTPUT, 0);
  if (copy->local && copy->is_scatter)
    emit_region_copy(ir, copy, LOCAL, OUTPUT);
}

static alignas(16) unsigned char input[BYTES];

static void check_copy(struct copy_case *copy) {
  static alignas(16) unsigned char output[BYTES];
  static unsigned char expected[BYTES];
  const size_t bytes = (size_t)ir_storage_bytes(copy->storage) * (size_t)copy->width;
  memset(expected, UNTOUCHED, sizeof expected);
  for (int workgroup = 0; workgroup < WORKGROUPS; workgroup++)
    for (int thread = 0; thread < copy->threads; thread++) {
      const size_t contiguous_offset = (size_t)(workgroup * REGION + thread) * bytes;
      const size_t layout_offset =
          (size_t)(workgroup * REGION + compute_element_index(copy, workgroup, thread)) * bytes;
      if (is_active(copy, workgroup, thread))
        memcpy(expected + (copy->is_scatter ? layout_offset : contiguous_offset),
               input + (copy->is_scatter ? contiguous_offset : layout_offset), bytes);
      else if (!copy->is_scatter)
        memset(expected + contiguous_offset, 0, bytes);
    }
  struct test_kernel test_kernel = {build, copy, .threads = copy->threads, .local_bytes = REGION * (int32_t)bytes,
                                    .workgroup_count = WORKGROUPS};
  bind_buffer(&test_kernel, INPUT, input, sizeof input);
  bind_buffer(&test_kernel, OUTPUT, output, sizeof output);
  test_kernel.arguments[LIMIT].integer = copy->limit;
  for (int mode = 0; mode < count_execution_modes(); mode++) {
    memset(output, UNTOUCHED, sizeof output);
    assert_kernel_succeeds(&test_kernel, mode);
    if (memcmp(output, expected, sizeof output) != 0)
      fail_msg("mode %d: storage %d, width %d, %d threads, run_length %d, predicate %d, is_scatter %d, local %d", mode,
               copy->storage, copy->width, copy->threads, copy->layout.run_length, copy->predicate, copy->is_scatter,
               copy->local);
  }
}

static void test_access_copies_every_layout(void **) {
  /* In the last three layouts, threads share elements, which is valid only for loads. */
  static const struct index_layout layouts[] = {
      {1, 1, 0, false},   {1, 3, 0, false},  {4, 9, 1, false},  {8, 16, 1, false}, {25, 31, 1, false},
      {10, 1, 21, false}, {16, 20, 1, true}, {16, 1, 0, false}, {3, 2, 0, false},  {1, 0, 0, false}};
  static const int threads[] = {16, 50, 128, MAX_TEST_THREADS};
  /* The mask excludes 16-bit NaNs, whose payload a conversion may change. */
  for (size_t i = 0; i < sizeof input; i++)
    input[i] = (unsigned char)(random_bits(1, i) & 0xbb);
  uint64_t draw_count = 0;
  for (enum ir_storage storage = IR_STORAGE_F16; storage <= IR_STORAGE_BF16; storage++)
    for (int width = 1; width <= 4 && width * ir_storage_bytes(storage) <= 16; width *= 2)
      for (int i = 0; i < COUNT(layouts) * PREDICATE_COUNT * 2; i++) {
        const uint64_t bits = random_bits(2, draw_count++);
        struct copy_case copy = {storage,
                                 width,
                                 threads[bits / 4 % COUNT(threads)],
                                 .layout = layouts[i / 2 / PREDICATE_COUNT],
                                 .predicate = (enum predicate_kind)(i / 2 % PREDICATE_COUNT),
                                 .is_scatter = i % 2,
                                 .local = bits % 4 == 0};
        /* One workgroup is fully active, one partly, and one inactive. */
        copy.limit = copy.threads + copy.threads / 3;
        if (!copy.is_scatter || i / 2 / PREDICATE_COUNT < COUNT(layouts) - 3)
          check_copy(&copy);
      }
}

static void build_conversions(struct ir *ir, void *) {
  const ir_value index = emit_global_thread_index(ir);
  emit_scalar_store(ir, 2, IR_STORAGE_F32, index, emit_scalar_load(ir, 0, IR_STORAGE_F16, index));
  emit_scalar_store(ir, 3, IR_STORAGE_F16, index, emit_scalar_load(ir, 1, IR_STORAGE_F32, index));
  emit_scalar_store(ir, 4, IR_STORAGE_I32, index, emit_scalar_load(ir, 0, IR_STORAGE_U16, index));
}

static void test_access_converts_16_bit_formats(void **) {
  enum { VALUE_COUNT = 1 << 16 };
  static uint16_t halves[VALUE_COUNT];
  static uint16_t narrowed[VALUE_COUNT];
  static union half_single singles[VALUE_COUNT];
  static union half_single widened[VALUE_COUNT];
  static int32_t integers[VALUE_COUNT];
  for (uint32_t i = 0; i < VALUE_COUNT; i++) {
    halves[i] = (uint16_t)i;
    singles[i].bits = i << 16 | (uint32_t)random_bits(3, i) % 16 << 12;
  }
  struct test_kernel test_kernel = {build_conversions, .threads = 256, .workgroup_count = VALUE_COUNT / 256};
  bind_buffer(&test_kernel, 0, halves, sizeof halves);
  bind_buffer(&test_kernel, 1, singles, sizeof singles);
  bind_buffer(&test_kernel, 2, widened, sizeof widened);
  bind_buffer(&test_kernel, 3, narrowed, sizeof narrowed);
  bind_buffer(&test_kernel, 4, integers, sizeof integers);
  /* The checked mode would mistake one of these values for its poison pattern. */
  for (int mode = MODE_FASTEST; mode < count_execution_modes(); mode++) {
    memset(narrowed, 0, sizeof narrowed);
    memset(widened, 0, sizeof widened);
    assert_kernel_succeeds(&test_kernel, mode);
    for (int i = 0; i < VALUE_COUNT; i++) {
      assert_int_equal(widened[i].bits, (union half_single){.value = half_to_float(halves[i])}.bits);
      assert_int_equal(narrowed[i], half_from_float(singles[i].value));
      assert_int_equal(integers[i], i);
    }
  }
}

/* A load callback returns (offset, offset + 1/2). A store callback stores the value as two doubles. */
#define DEFINE_CALLBACKS(type)                                                                                         \
  struct type##_pair {                                                                                                 \
    type x, y;                                                                                                         \
  };                                                                                                                   \
  static type load_##type(const void *base, size_t offset, void *calls, void *unused) {                                \
    ((int *)calls)[offset] += base == input && !unused;                                                                \
    return (type)offset;                                                                                               \
  }                                                                                                                    \
  static struct type##_pair load_##type##_pair(const void *base, size_t offset, void *calls, void *unused) {           \
    return (struct type##_pair){load_##type(base, offset, calls, unused), (type)((double)offset + 0.5)};               \
  }                                                                                                                    \
  static void store_##type(void *base, size_t offset, type value, void *calls, void *unused) {                         \
    ((int *)calls)[offset] += unused ? 0 : 10;                                                                         \
    ((double *)base)[2 * offset] = (double)value;                                                                      \
  }                                                                                                                    \
  static void store_##type##_pair(void *base, size_t offset, struct type##_pair value, void *calls, void *unused) {    \
    store_##type(base, offset, value.x, calls, unused);                                                                \
    ((double *)base)[2 * offset + 1] = (double)value.y;                                                                \
  }
#define CALLBACKS(storage, width, name) {storage, width, (void (*)(void))load_##name, (void (*)(void))store_##name}

DEFINE_CALLBACKS(float)
DEFINE_CALLBACKS(double)
#ifdef __FLT16_MAX__
DEFINE_CALLBACKS(_Float16)
#endif

struct callbacks {
  enum ir_storage storage;
  int width;
  void (*load)(void), (*store)(void);
};

enum { FUNCTIONS = LIMIT + 1, DATA = FUNCTIONS + 2 };

static void build_calls(struct ir *ir, void *context) {
  const struct callbacks *const callbacks = context;
  const ir_value index = ir_imad(ir, ir_add_constant(ir, emit_global_thread_index(ir), 1), callbacks->width, 0);
  ir_value values[2];
  for (int slot = INPUT; slot <= OUTPUT; slot++) {
    struct ir_access access = make_scalar_access(ir, slot, callbacks->storage, index);
    access.width = callbacks->width;
    access.predicate = emit_predicate(ir, BY_LAUNCH);
    access.function = ir_argument(ir, FUNCTIONS + slot, IR_POINTER);
    access.data = ir_argument(ir, DATA, IR_POINTER);
    if (slot == INPUT)
      ir_load(ir, &access, values);
    else
      ir_store(ir, &access, values);
  }
}

static void test_callback_runs_once_per_element(void **) {
  enum { THREADS = 40, ACTIVE = 50, ELEMENTS = WORKGROUPS * THREADS + 1 };
  struct callbacks cases[] = {
      CALLBACKS(IR_STORAGE_F32, 1, float),    CALLBACKS(IR_STORAGE_F32, 2, float_pair),
      CALLBACKS(IR_STORAGE_F64, 1, double),   CALLBACKS(IR_STORAGE_F64, 2, double_pair),
#ifdef __FLT16_MAX__
      CALLBACKS(IR_STORAGE_F16, 1, _Float16), CALLBACKS(IR_STORAGE_F16, 2, _Float16_pair),
#endif
  };
  for (int i = 0; i < COUNT(cases); i++)
    for (int mode = 0; mode < count_execution_modes(); mode++) {
      double output[ELEMENTS][2] = {0};
      int calls[ELEMENTS] = {0};
      struct test_kernel test_kernel = {build_calls, &cases[i], .threads = THREADS, .workgroup_count = WORKGROUPS,
                                        .arguments = {{input}, {output}, {.integer = ACTIVE}, [DATA] = {calls}}};
      memcpy(&test_kernel.arguments[FUNCTIONS], (const void *)&cases[i].load, sizeof cases[i].load);
      memcpy(&test_kernel.arguments[FUNCTIONS + 1], (const void *)&cases[i].store, sizeof cases[i].store);
      assert_kernel_succeeds(&test_kernel, mode);
      for (int e = 0; e < ELEMENTS; e++) {
        const bool active = e >= 1 && e <= ACTIVE;
        assert_int_equal(calls[e], active ? 11 : 0);
        assert_true(output[e][0] == (active ? e : 0));
        assert_true(output[e][1] == (active && cases[i].width == 2 ? e + 0.5 : 0));
      }
    }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_access_copies_every_layout),
                                     cmocka_unit_test(test_access_converts_16_bit_formats),
                                     cmocka_unit_test(test_callback_runs_once_per_element)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
