/* Schemes that cannot be forced. */
#include "clients/tests/planner/support.h"

static void assert_scheme_refused(treefft_problem problem, const char *scheme, const char *profile,
                                  treefft_status status, const char *message) {
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, &problem, &(treefft_options){.scheme = scheme, .profile = profile}),
                   status);
  assert_null(plan);
  assert_contains(treefft_last_error(), message);
}

static void test_forcing_names_inapplicable_scheme(void **) {
  static const struct {
    const char *scheme;
    treefft_problem problem;
  } cases[] = {{"3D_TRTRTR", {SHAPE(8, 8)}},
               {"2D_RC", {SHAPE(8, 8, 8)}},
               {"ND_RC", {SHAPE(8, 8, 8)}},
               {"L1D_CC", {SHAPE(13)}},
               {"BLUESTEIN", {SHAPE(64)}},
               {"BUFFERED", {SHAPE(64)}},
               {"REAL_TRANSFORM_USING_CMPLX", {SHAPE(101)}},
               {"KERNEL_STOCKHAM", {SHAPE(1 << 20)}},
               {"KERNEL_STOCKHAM_BLOCK_CC", {SHAPE(64), .batch = 64}},
               {"2D_RC,KERNEL_TRANSPOSE_XY_Z", {SHAPE(8, 8)}},
               {"3D_BLOCK_RC,KERNEL_STOCKHAM_R_TO_CMPLX_TRANSPOSE_Z_XY", {SHAPE(8, 8, 8)}},
               {"3D_BLOCK_RC", {C2R, SHAPE(8, 8, 8)}},
               {"TILE_ALIGNED", {SHAPE(64)}},
               {"PIPELINE", {SHAPE(13), .batch = 100}},
               {"CLUSTER", {SHAPE(2048, 2048)}}};
  for (int p = 0; p < PROFILE_COUNT; p++)
    for (int m = 0; m < COUNT(cases); m++)
      assert_scheme_refused(cases[m].problem, cases[m].scheme, profile_names[p], TREEFFT_UNSUPPORTED, cases[m].scheme);
}

static void test_forcing_refuses_cluster_without_device_support(void **) {
  for (size_t p = 0; profile_get_builtin(p); p++)
    if (profile_get_builtin(p)->cluster_workgroups == 1)
      assert_scheme_refused((treefft_problem){SHAPE(64, 64)}, "CLUSTER", profile_get_builtin(p)->name,
                            TREEFFT_UNSUPPORTED, profile_get_builtin(p)->name);
}

static void test_forcing_quotes_unknown_name(void **) {
  const treefft_problem problem = {SHAPE(8, 8)};
  assert_scheme_refused(problem, "2D", nullptr, TREEFFT_INVALID_ARGUMENT, "\"2D\"");
  assert_scheme_refused(problem, "2D_RC,SIDEWAYS", nullptr, TREEFFT_INVALID_ARGUMENT, "\"SIDEWAYS\"");
  assert_scheme_refused(problem, "2d_rc", nullptr, TREEFFT_INVALID_ARGUMENT, "\"2d_rc\"");
  assert_scheme_refused(problem, "RC", nullptr, TREEFFT_INVALID_ARGUMENT, " 2D_RC ");
}

static void test_forcing_accepts_names_as_printed(void **) {
  treefft_plan *const plan = create_plan(&(treefft_problem){SHAPE(8, 8)}, "CS_2D_RTRT, CS_KERNEL_TRANSPOSE", nullptr);
  assert_plan_text_matches(plan, "^CS_2D_RTRT ");
  treefft_plan_destroy(plan);
}

static void test_forcing_accepts_leaf_without_prefix(void **) {
  treefft_plan *const plan = create_plan(&(treefft_problem){SHAPE(8, 8)}, "2D_SINGLE", nullptr);
  assert_plan_text_matches(plan, "^CS_KERNEL_2D_SINGLE ");
  treefft_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_forcing_names_inapplicable_scheme),
                                     cmocka_unit_test(test_forcing_refuses_cluster_without_device_support),
                                     cmocka_unit_test(test_forcing_quotes_unknown_name),
                                     cmocka_unit_test(test_forcing_accepts_names_as_printed),
                                     cmocka_unit_test(test_forcing_accepts_leaf_without_prefix)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
