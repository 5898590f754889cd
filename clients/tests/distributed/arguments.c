/* Tests the distributed interface in one process: its argument checks, and the calling conditions that it accepts. */
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "clients/tests/assertions.h"
#include "treefft/distributed.h"

#define SQUARE .rank = 2, .shape = {8, 8}

static const treefft_problem square = {SQUARE};
static const treefft_brick full_brick = {.upper = {8, 8}};
static const treefft_brick row_slabs[] = {{.upper = {4, 8}}, {.lower = {4}, .upper = {8, 8}, .device = 1}};

static void assert_create_fails(treefft_problem problem, treefft_distribution distribution, treefft_status status,
                                const char *expected_message) {
  treefft_distributed_plan *plan = nullptr;
  assert_refused(treefft_distributed_create(&plan, &problem, &distribution, nullptr), status, expected_message);
  assert_null(plan);
}

/* The input is one brick. */
static treefft_distribution distribute_output(const treefft_brick *outputs, size_t count) {
  return (treefft_distribution){&full_brick, outputs, 1, .output_count = count};
}

static treefft_distributed_plan *create_plan(treefft_problem problem, treefft_distribution distribution,
                                             treefft_options options) {
  treefft_distributed_plan *plan = nullptr;
  assert_int_equal(treefft_distributed_create(&plan, &problem, &distribution, &options), TREEFFT_SUCCESS);
  return plan;
}

static void assert_unsupported(treefft_problem problem, const char *member) {
  assert_create_fails(problem, distribute_output(&full_brick, 1), TREEFFT_UNSUPPORTED, member);
}

static void test_create_refuses_single_device_features(void **) {
  assert_unsupported((treefft_problem){SQUARE, .kind = TREEFFT_CONVOLVE}, "problem.kind");
  assert_unsupported((treefft_problem){SQUARE, .input.shape = {4}}, "problem.input.shape");
  assert_unsupported((treefft_problem){SQUARE, .centred = true}, "problem.centred");
  assert_unsupported((treefft_problem){SQUARE, .output.callback = true}, "problem.output.callback");
  assert_unsupported((treefft_problem){SQUARE, .power = true}, "problem.power");
  assert_unsupported((treefft_problem){SQUARE, .window = true}, "problem.window");
  assert_unsupported((treefft_problem){.rank = 4, .shape = {2, 2, 2, 2}}, "problem.rank is 4");
}

static void assert_invalid_outputs(const treefft_brick *outputs, size_t count, const char *expected_message) {
  assert_create_fails(square, distribute_output(outputs, count), TREEFFT_INVALID_ARGUMENT, expected_message);
}

static void test_create_names_invalid_brick(void **) {
  assert_invalid_outputs(row_slabs, 1, "32 elements of the output are in no brick");
  assert_invalid_outputs((treefft_brick[]){row_slabs[0], full_brick}, 2, "output brick 1 of rank 0 overlaps brick 0");
  assert_invalid_outputs(nullptr, 1, "distribution.outputs is NULL");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 9}}, 1, "output brick 0: lower[1] is 0 and upper[1] is 9");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, SIZE_MAX}}, 1, "output brick 0: lower[1]");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 8}, .batch_upper = 2}, 1, "batch_upper is 2");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 8}, .strides = {4, 1}}, 1, "the same address");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 8}, .strides = {INT64_MAX, 1}}, 1, "output brick 0: ");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 8}, .device = -1}, 1, "-1");
  assert_invalid_outputs(&(treefft_brick){.upper = {8, 8}, .reserved = {1}}, 1, "reserved[0]");
}

static void test_create_names_invalid_parameter(void **) {
  const treefft_status invalid = TREEFFT_INVALID_ARGUMENT;
  assert_create_fails((treefft_problem){SQUARE, .in_place = true}, distribute_output(row_slabs, 2), invalid,
                      "output brick 1 needs an input brick 1 on device 1");
  treefft_distribution distribution = distribute_output(&full_brick, 1);
  assert_create_fails((treefft_problem){SQUARE, .input.offset = 1}, distribution, invalid, "problem.input has strides");
  assert_invalid(treefft_distributed_create(nullptr, &square, &distribution, nullptr), "plan");
  distribution.message_bytes = (size_t)1 << 31;
  assert_create_fails(square, distribution, invalid, "distribution.message_bytes is 2147483648");
  distribution.transport = &(treefft_transport){0};
  assert_create_fails(square, distribution, invalid, "distribution.transport->open is NULL");
  treefft_brick brick;
  assert_invalid(treefft_bricks_propose(&square, 2, 2, false, &brick, &brick), "part is 2 and parts is 2");
}

#define POINTERS(...) ((void *const[]){__VA_ARGS__})

/* Room for four 8 x 8 complex arrays. */
alignas(16) static float memory[4 * 128];

static void test_execute_names_invalid_pointer(void **) {
  treefft_distributed_plan *const plan = create_plan(square, distribute_output(row_slabs, 2), (treefft_options){0});
  assert_invalid(treefft_distributed_execute(plan, POINTERS(memory), nullptr, nullptr), "outputs is NULL");
  assert_invalid(treefft_distributed_execute(plan, POINTERS(memory), POINTERS(memory + 128, nullptr), nullptr),
                 "outputs[1] is NULL");
  assert_invalid(
      treefft_distributed_execute(plan, POINTERS((char *)memory + 2), POINTERS(memory + 256, memory + 384), nullptr),
      "not aligned to 4 bytes");
  treefft_distributed_destroy(plan);
}

static void test_execute_refuses_overlapping_bricks(void **) {
  const treefft_distribution slabs = {row_slabs, row_slabs, 2, .output_count = 2};
  void *const *const inputs = POINTERS(memory, memory + 64);
  void *const *const outputs = POINTERS(memory + 128, memory + 192);
  treefft_distributed_plan *plan = create_plan(square, slabs, (treefft_options){0});
  assert_invalid(treefft_distributed_execute(plan, inputs, inputs, nullptr), "problem.in_place is false");
  assert_invalid(treefft_distributed_execute(plan, inputs, POINTERS(memory + 112, memory + 192), nullptr),
                 "input brick 1 and output brick 0 overlap");
  assert_invalid(treefft_distributed_execute(plan, inputs, POINTERS(memory + 128, memory + 191), nullptr),
                 "output brick 0 and output brick 1 overlap");
  assert_int_equal(treefft_distributed_execute(plan, inputs, outputs, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_distributed_execute(plan, POINTERS(memory, memory), outputs, nullptr), TREEFFT_SUCCESS);
  treefft_distributed_destroy(plan);

  plan = create_plan(square, slabs, (treefft_options){.may_overwrite_input = true});
  assert_invalid(treefft_distributed_execute(plan, POINTERS(memory, memory + 2), outputs, nullptr),
                 "input brick 0 and input brick 1 overlap");
  treefft_distributed_destroy(plan);

  plan = create_plan((treefft_problem){SQUARE, .in_place = true}, slabs, (treefft_options){0});
  assert_invalid(treefft_distributed_execute(plan, POINTERS(memory, memory + 62), nullptr, nullptr),
                 "overlap in memory");
  assert_int_equal(treefft_distributed_execute(plan, inputs, nullptr, nullptr), TREEFFT_SUCCESS);
  treefft_distributed_destroy(plan);

  plan = create_plan((treefft_problem){SQUARE, .output.planar = true}, distribute_output(&full_brick, 1),
                     (treefft_options){0});
  assert_invalid(treefft_distributed_execute(plan, inputs, POINTERS(memory + 128, memory + 136), nullptr),
                 "real and imaginary parts of output brick 0");
  treefft_distributed_destroy(plan);
}

/* The input takes the even elements of one allocation, and two column slabs of the output take the odd ones. */
static void test_execute_accepts_interleaved_bricks(void **) {
  const treefft_brick input = {.upper = {8, 8}, .strides = {16, 2}};
  const treefft_brick outputs[] = {{.upper = {8, 4}, .strides = {16, 2}, .offset = 1},
                                   {.lower = {0, 4}, .upper = {8, 8}, .strides = {16, 2}, .offset = 9, .device = 1}};
  treefft_distributed_plan *const plan =
      create_plan(square, (treefft_distribution){&input, outputs, 1, .output_count = 2}, (treefft_options){0});
  memset(memory, 0, sizeof memory);
  memory[0] = 3;
  assert_int_equal(treefft_distributed_execute(plan, POINTERS(memory), POINTERS(memory, memory), nullptr),
                   TREEFFT_SUCCESS);
  for (int element = 0; element < 64; element++)
    assert_true(memory[4 * element + 2] == 3 && memory[4 * element + 3] == 0);
  treefft_distributed_destroy(plan);
}

constexpr int DEVICE_COUNT = 3;

/* Each of the first `device_count` devices gets one pair of proposed bricks. */
static treefft_status create_proposed_plan(treefft_distributed_plan **plan, const treefft_problem *problem,
                                           int device_count, const treefft_options *options) {
  treefft_brick inputs[DEVICE_COUNT], outputs[DEVICE_COUNT];
  for (int device = 0; device < device_count; device++) {
    const treefft_status status =
        treefft_bricks_propose(problem, device_count, device, true, &inputs[device], &outputs[device]);
    if (status != TREEFFT_SUCCESS)
      return status;
    inputs[device].device = outputs[device].device = device;
  }
  const treefft_distribution distribution = {inputs, outputs, (size_t)device_count,
                                             .output_count = (size_t)device_count};
  return treefft_distributed_create(plan, problem, &distribution, options);
}

/* The checked mode reports any access that is wider than its alignment allows. */
static void assert_result_is_independent_of_alignment(treefft_problem problem) {
  constexpr int BRICK_SCALARS = 1024;
  alignas(16) static float buffers[2][2][DEVICE_COUNT][BRICK_SCALARS + 4]; /* by shift, side and device */
  treefft_distributed_plan *plan = nullptr;
  assert_int_equal(
      create_proposed_plan(&plan, &problem, DEVICE_COUNT, &(treefft_options){.profile = "gfx90a", .checked = true}),
      TREEFFT_SUCCESS);
  void *pointers[2][2][DEVICE_COUNT];
  memset(buffers, 0, sizeof buffers);
  for (int shift = 0; shift < 2; shift++) {
    for (int device = 0; device < DEVICE_COUNT; device++) {
      pointers[shift][0][device] = &buffers[shift][0][device][shift];
      pointers[shift][1][device] = &buffers[shift][!problem.in_place][device][shift];
      for (int i = 0; i < BRICK_SCALARS; i++)
        buffers[shift][0][device][shift + i] = (float)((i * i + device) % 17 - 8);
    }
    assert_int_equal(treefft_distributed_execute(plan, pointers[shift][0], pointers[shift][1], nullptr),
                     TREEFFT_SUCCESS);
  }
  for (int device = 0; device < DEVICE_COUNT; device++)
    assert_memory_equal(pointers[0][1][device], pointers[1][1][device], BRICK_SCALARS * sizeof(float));
  treefft_distributed_destroy(plan);
}

static void test_execute_accepts_scalar_aligned_pointers(void **) {
  static const treefft_problem problems[] = {
      {.rank = 3, .shape = {12, 9, 10}}, {.rank = 1, .shape = {900}}, {.rank = 1, .shape = {64}, .batch = 6}};
  for (size_t p = 0; p < sizeof problems / sizeof *problems; p++)
    for (int variant = 0; variant < 8; variant++) {
      treefft_problem problem = problems[p];
      problem.kind = (treefft_kind)(variant / 2);
      problem.in_place = variant % 2;
      assert_result_is_independent_of_alignment(problem);
    }
}

/* Planning computes inexact costs, so without isolation this would die with SIGFPE. */
static void test_create_is_isolated_from_float_environment(void **) {
  const treefft_problem problem = {TREEFFT_R2C, .rank = 3, .shape = {50, 45, 42}, .norm = TREEFFT_NORM_ORTHO};
  treefft_distributed_plan *plan = nullptr;
  fenv_t saved;
  fegetenv(&saved);
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const treefft_status status = create_proposed_plan(&plan, &problem, DEVICE_COUNT, nullptr);
  const int raised = fetestexcept(FE_ALL_EXCEPT), rounding = fegetround();
  fesetenv(&saved);
  assert_int_equal(status, TREEFFT_SUCCESS);
  assert_int_equal(raised, 0);
  assert_int_equal(rounding, FE_UPWARD);
  treefft_distributed_destroy(plan);
}

static void *create_plans_in_rounds(void *result) {
  static const treefft_problem problems[] = {{TREEFFT_R2C, .rank = 1, .shape = {1 << 18}},
                                             {TREEFFT_C2R, .rank = 1, .shape = {1 << 18}}};
  int *const count = result;
  for (size_t p = 0; p < sizeof problems / sizeof *problems; p++) {
    treefft_distributed_plan *plan = nullptr;
    *count += !create_proposed_plan(&plan, &problems[p], DEVICE_COUNT, nullptr) &&
              strstr(treefft_distributed_text(plan), "SWEEP");
    treefft_distributed_destroy(plan);
  }
  return nullptr;
}

/* The prime 4099 needs a convolution, so the search for each local plan recurses deeply. */
static void *create_plan_with_long_prime(void *result) {
  static const treefft_problem problem = {.rank = 2, .shape = {65, 4099}};
  treefft_distributed_plan *plan = nullptr;
  *(int *)result = !create_proposed_plan(&plan, &problem, 2, &(treefft_options){.profile = "sm_90"});
  treefft_distributed_destroy(plan);
  return nullptr;
}

/* Returns the number of plans that `create_plans` has created. */
static int run_on_128_kib_stack(void *(*create_plans)(void *plan_count)) {
  pthread_attr_t attributes;
  pthread_t thread;
  int plan_count = 0;
  assert_int_equal(pthread_attr_init(&attributes), 0);
  assert_int_equal(pthread_attr_setstacksize(&attributes, 128 << 10), 0);
  assert_int_equal(pthread_create(&thread, &attributes, create_plans, &plan_count), 0);
  assert_int_equal(pthread_join(thread, nullptr), 0);
  pthread_attr_destroy(&attributes);
  return plan_count;
}

static void test_create_runs_on_128_kib_stack(void **) {
  assert_int_equal(run_on_128_kib_stack(create_plans_in_rounds), 2);
  assert_int_equal(run_on_128_kib_stack(create_plan_with_long_prime), 1);
}

/* The kernels and the work memory are the same, and MPI is not loaded. */
static void test_create_makes_single_device_plan_for_one_brick(void **) {
  constexpr size_t INDENT = 6;
  const treefft_problem problem = {.kind = TREEFFT_R2C, .rank = 3, .shape = {96, 96, 96}};
  treefft_brick input, output;
  assert_int_equal(treefft_bricks_propose(&problem, 1, 0, true, &input, &output), TREEFFT_SUCCESS);
  treefft_distributed_plan *const plan =
      create_plan(problem, (treefft_distribution){&input, &output, 1, .output_count = 1}, (treefft_options){0});
  treefft_plan *plain = nullptr;
  treefft_distributed_info info;
  assert_int_equal(treefft_plan_create(&plain, &problem, nullptr), TREEFFT_SUCCESS);
  assert_int_equal(treefft_distributed_get(plan, &info), TREEFFT_SUCCESS);
  assert_int_equal(info.exchanges, 0);
  assert_int_equal(info.work_bytes, treefft_plan_work_bytes(plain));
  const char *text = strstr(treefft_distributed_text(plan), "1 run\n");
  assert_non_null(text);
  text = strchr(text, '\n') + 1;
  for (const char *line = treefft_plan_text(plain); *line;) {
    const size_t length = strcspn(line, "\n");
    assert_memory_equal(text + INDENT, line, length);
    text += INDENT + length + 1;
    line += length + (line[length] != 0);
  }
  assert_string_equal(text, "");
  assert_null(dlsym(RTLD_DEFAULT, "MPI_Init"));
  treefft_plan_destroy(plain);
  treefft_distributed_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_create_refuses_single_device_features),
      cmocka_unit_test(test_create_names_invalid_brick),
      cmocka_unit_test(test_create_names_invalid_parameter),
      cmocka_unit_test(test_execute_names_invalid_pointer),
      cmocka_unit_test(test_execute_refuses_overlapping_bricks),
      cmocka_unit_test(test_execute_accepts_interleaved_bricks),
      cmocka_unit_test(test_execute_accepts_scalar_aligned_pointers),
      cmocka_unit_test(test_create_is_isolated_from_float_environment),
      cmocka_unit_test(test_create_runs_on_128_kib_stack),
      cmocka_unit_test(test_create_makes_single_device_plan_for_one_brick),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
