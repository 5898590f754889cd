/* A plan's launches: shared kernels, split grids, and wide indices. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "clients/common/random.h"
#include "clients/tests/planner/support.h"
#include "library/api/plan.h"
#include "library/runtime/assemble.h"

static void assert_same_kernels(treefft_problem one, treefft_problem other, const char *scheme, const char *profile) {
  treefft_plan *const plans[] = {create_plan(&one, scheme, profile), create_plan(&other, scheme, profile)};
  assert_int_equal(plans[0]->executable->launch_count, plans[1]->executable->launch_count);
  for (int s = 0; s < plans[0]->executable->launch_count; s++)
    if (plans[0]->executable->launch[s].kernel != plans[1]->executable->launch[s].kernel)
      fail_msg("launch %d differs:\n%s%s", s, treefft_plan_text(plans[0]), treefft_plan_text(plans[1]));
  treefft_plan_destroy(plans[0]);
  treefft_plan_destroy(plans[1]);
}

/* The batches fill any device many times over, so the cost model has no reason to distinguish them. */
static void test_kernels_are_shared_across_batches_directions_and_scales(void **) {
  static const struct example examples[] = {{.problem = {SHAPE(1000), .batch = 1 << 18}},
                                            {.problem = {SHAPE(32, 32), .batch = 1 << 18}},
                                            {"2D_RC", .problem = {SHAPE(256, 256), .batch = 1 << 12}},
                                            {"PIPELINE", .problem = {SHAPE(256, 256), .batch = 1 << 12}}};
  for (int p = 0; p < PROFILE_COUNT; p++)
    for (const struct example *example = examples; example < examples + COUNT(examples); example++) {
      treefft_problem inverse = example->problem, larger = example->problem;
      inverse.kind = TREEFFT_C2C_INVERSE;
      inverse.scale = 0.25;
      larger.batch += larger.batch / 64;
      assert_same_kernels(example->problem, inverse, example->scheme, profile_names[p]);
      assert_same_kernels(example->problem, larger, example->scheme, profile_names[p]);
    }
}

/* The CPU refuses a launch past its profile's limits. */
static void assert_split(const struct device *device, treefft_problem problem) {
  treefft_plan *const plan = create_plan_on_device(device, &problem, nullptr);
  assert_true(plan->executable->launch[0].workgroup_count > plan->executable->launch[0].max_launch_workgroups);
  assert_result_correct(plan, &problem);
  treefft_plan_destroy(plan);
}

static void test_launch_is_split_to_fit_device_limits(void **) {
  static const treefft_problem problems[] = {
      {SHAPE(60), .batch = 2001}, {R2C, SHAPE(50, 60, 70), .in_place = true}, {SHAPE(120000)}};
  static struct device devices[2];
  devices[0] = copy_checked_device("sm_90");
  devices[0].profile.launch_workgroups = 3;
  devices[1] = copy_checked_device("gfx90a");
  devices[1].profile.launch_threads = devices[1].profile.workgroup_threads;
  for (int i = 0; i < COUNT(problems) * COUNT(devices); i++)
    assert_split(&devices[i % COUNT(devices)], problems[i / COUNT(devices)]);
}

/* Only the pages that hold elements are ever touched. The checked mode checks each index against the range that decides
 * its width on a GPU, so a correct result past 2^32 elements shows that they are wide. */
static void test_indices_exceed_32_bits(void **) {
  enum { LENGTH = 24, BATCH = 5 };
  const int64_t large_stride = (INT64_C(1) << 32) / (BATCH - 1) + 1;
  const treefft_layout layouts[] = {{.strides = {1}, .batch_stride = large_stride},
                                    {.strides = {large_stride / 5}, .batch_stride = 1},
                                    {.strides = {-large_stride / 5}, .batch_stride = 1, .offset = 5 * large_stride}};
  const size_t bytes = (size_t)(5 * large_stride + BATCH) * sizeof(float[2]);
  float (*const sparse)[2] =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (sparse == MAP_FAILED)
    abort();
  (void)madvise(sparse, bytes, MADV_NOHUGEPAGE);
  for (int i = 0; i < COUNT(layouts) * PROFILE_COUNT; i++) {
    const treefft_layout *const layout = &layouts[i / PROFILE_COUNT];
    const treefft_problem packed = {SHAPE(LENGTH), .batch = BATCH, .in_place = true};
    treefft_problem strided = packed;
    strided.input = strided.output = *layout;
    alignas(8) float dense[BATCH * LENGTH][2];
    int64_t index[BATCH * LENGTH];
    for (int e = 0; e < BATCH * LENGTH; e++) {
      index[e] = layout->offset + e / LENGTH * layout->batch_stride + e % LENGTH * layout->strides[0];
      for (int part = 0; part < 2; part++)
        sparse[index[e]][part] = dense[e][part] = (float)random_unit((uint64_t)part, (uint64_t)e);
    }
    treefft_plan *const plans[] = {create_plan(&packed, nullptr, nullptr),
                                   create_plan(&strided, nullptr, profile_names[i % PROFILE_COUNT])};
    assert_int_equal(treefft_execute(plans[0], dense, nullptr, nullptr), TREEFFT_SUCCESS);
    assert_int_equal(treefft_execute(plans[1], sparse, nullptr, nullptr), TREEFFT_SUCCESS);
    for (int s = 0; s < 2 * BATCH * LENGTH; s++)
      assert_true(fabsf(sparse[index[s / 2]][s % 2] - dense[s / 2][s % 2]) <= LENGTH * 1e-6);
    treefft_plan_destroy(plans[0]);
    treefft_plan_destroy(plans[1]);
  }
  munmap(sparse, bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_kernels_are_shared_across_batches_directions_and_scales),
                                     cmocka_unit_test(test_launch_is_split_to_fit_device_limits),
                                     cmocka_unit_test(test_indices_exceed_32_bits)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
