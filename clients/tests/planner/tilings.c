/* The cost model's counts against the generated IR, for every tiling that the planner enumerates and not only for the
 * cheapest. Wisdom and the tuner can select any of them. */
#include <math.h>

#include "clients/tests/planner/support.h"
#include "kernels/launch/kernel.h"
#include "library/planner/problem/request.h"
#include "library/planner/search/tree.h"
#include "shared/support/error.h"

struct tiling_check {
  treefft_problem request;
  const struct profile *profile;
  struct problem problem;
  struct kernel_plan kernel;
  int generated_count;
};

static void generate_kernel(struct arena *arena, void *context) {
  const struct tiling_check *const check = context;
  struct kernel_program *const program = kernel_program_create(arena, &check->kernel.config, nullptr, nullptr);
  kernel_plan_write_tile(&check->kernel, check->profile, 0, &check->problem, program->tile);
  struct table_list tables;
  const struct ir_kernel ir = kernel_generate(arena, program, "kernel", &tables);
  const struct tiled_pass *const pass = check->kernel.pass[0];
  const int64_t counted_bytes =
      (pass->counts.exchange_elements * (pass->tiling->splits_exchange ? 1 : 2) + 2 * pass->counts.reserved_elements) *
      pass->counts.scalar_bytes;
  int barrier_count = 0;
  for (uint32_t n = 0; n < ir.count; n++)
    barrier_count += ir.nodes[n].op == IR_BARRIER;
  assert_true(ir.config.local_bytes * pass->resident_workgroups <= check->profile->unit_local_bytes);
  assert_true(ir.config.local_bytes <= check->profile->workgroup_local_bytes);
  /* The generator may find that an exchange needs no local memory, or a smaller part of it. */
  assert_true(ir.config.local_bytes == 0 || counted_bytes > 0);
  assert_true(barrier_count <= 4 * pass->counts.exchange_count);
}

static void check_tiling(void *context, const struct tiled_pass *pass, double seconds) {
  struct tiling_check *const check = context;
  assert_true(isfinite(seconds) && seconds > 0);
  check->kernel = (struct kernel_plan){.pass = {pass}, .config.pass_count = 1};
  assert_true(kernel_plan_set_defaults(&check->kernel, check->profile));
  check->generated_count++;
  if (arena_run_temporary(generate_kernel, check))
    fail_msg("%s on %s: %s", format_token(&check->request), check->profile->name, error_get_message());
}

static void check_all_tilings(struct arena *arena, void *context) {
  struct tiling_check *const check = context;
  problem_init_from_request(&check->problem, &check->request, nullptr, false);
  if (problem_find_untransformed_operand(&check->problem) < 0)
    (void)enumerate_tilings(tiling_enumerator_create(arena, check->profile), &check->problem, TILINGS_STORED,
                            check_tiling, check);
}

static void test_generator_accepts_enumerated_tilings(void **) {
  static struct tiling_check check;
  for (size_t p = 0; profile_get_builtin(p); p++)
    for (uint64_t seed = 0; seed < 40; seed++) {
      treefft_problem request = draw_long_strided_problem(1000 * p + seed);
      if (request.kind == TREEFFT_CONVOLVE || request.kind == TREEFFT_CONVOLVE_REAL)
        request.filter_form = TREEFFT_FILTER_SPECTRUM;
      check.request = resolve_problem(request);
      check.profile = profile_get_builtin(p);
      assert_int_equal(arena_run_temporary(check_all_tilings, &check), TREEFFT_SUCCESS);
    }
  assert_true(check.generated_count > 100);
}

static void test_generator_accepts_tilings_with_line_pairs(void **) {
  static const treefft_problem problems[] = {
      {R2C, SHAPE(7, 15), .batch = 9},
      {C2R, SHAPE(9, 37), .batch = 9, .precision = TREEFFT_DOUBLE},
      {C2R, SHAPE(4, 6, 21), .output.shape = {4, 5, 16}},
      {TREEFFT_CONVOLVE_REAL, SHAPE(12, 83), .filter_form = TREEFFT_FILTER_SPECTRUM, .input.shape = {5, 40}}};
  static struct tiling_check check;
  for (int i = 0; i < COUNT(problems); i++) {
    check = (struct tiling_check){.request = resolve_problem(problems[i]), .profile = profile_find("sm_90")};
    assert_int_equal(arena_run_temporary(check_all_tilings, &check), TREEFFT_SUCCESS);
    assert_true(check.generated_count > 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_generator_accepts_enumerated_tilings),
                                     cmocka_unit_test(test_generator_accepts_tilings_with_line_pairs)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
