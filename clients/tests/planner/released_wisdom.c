/* Wisdom that release 0.1 exported still selects the same plans. That release wrote both fixtures, so they never
 * change. The second has a paragraph for each problem: the profile, may_overwrite_input and the token, and then the
 * plan text. */
#include <stdio.h>
#include <stdlib.h>

#include "clients/tests/planner/support.h"
#include "library/planner/problem/request.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "shared/token/token.h"

static char *read_fixture(const char *path) {
  FILE *const file = fopen(path, "r");
  if (!file)
    abort();
  char *text = nullptr;
  assert_true(getdelim(&text, &(size_t){}, '\0', file) > 0);
  assert_int_equal(fclose(file), 0);
  return text;
}

static bool has_plan_text(const treefft_problem *problem, const treefft_options *options, const char *expected) {
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, problem, options), TREEFFT_SUCCESS);
  const bool is_equal = strcmp(treefft_plan_text(plan), expected) == 0;
  treefft_plan_destroy(plan);
  return is_equal;
}

static void test_released_wisdom_selects_its_plans(void **) {
  char *const json = read_fixture(SOURCE_DIRECTORY "/release-0.1-wisdom.json");
  char *const paragraphs = read_fixture(SOURCE_DIRECTORY "/release-0.1-plans.txt");
  assert_int_equal(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:"}), TREEFFT_SUCCESS);
  assert_int_equal(treefft_wisdom_import(json, strlen(json)), TREEFFT_SUCCESS);
  int problem_count = 0, default_count = 0;
  for (char *cursor = paragraphs; cursor; problem_count++) {
    treefft_options options = {.profile = strsep(&cursor, " ")};
    options.may_overwrite_input = *strsep(&cursor, " ") == '1';
    const char *const token = strsep(&cursor, "\n"), *const expected = cursor;
    cursor = strstr(cursor, "\n\n");
    if (cursor) {
      cursor[1] = '\0';
      cursor += 2;
    }
    treefft_problem problem;
    assert_int_equal(token_parse(token, &problem), TREEFFT_SUCCESS);
    if (!has_plan_text(&problem, &options, expected))
      fail_msg("the wisdom for %s on %s does not select\n%s", token, options.profile, expected);
    options.no_wisdom = true;
    default_count += has_plan_text(&problem, &options, expected);
  }
  assert_true(problem_count >= 30 && default_count <= problem_count / 5);
  free(json);
  free(paragraphs);
}

/* On gfx942, the first kernel's split exchange gave release 0.1.0 a second resident workgroup. */
static void deserialize_split_exchange(struct arena *arena, void *) {
  treefft_problem request;
  assert_int_equal(token_parse("real_r2r_dct2_len_24500_single_op_batch_4095_istride_1_R_ostride_1_R_idist_24500_odist_"
                               "24500_ioffset_0_0_ooffset_0_0_loadCB",
                               &request),
                   TREEFFT_SUCCESS);
  struct problem problem;
  problem_init_from_request(&problem, &request, nullptr, true);
  assert_non_null(
      plan_deserialize(planner_create(arena, profile_find("gfx942"), nullptr), &problem,
                       "COSINE_USING_DFT (r2c 24500 to output 1,24500); L1D_CR (r2c 196 to work 1,99,12375) (dft 125 "
                       "to output 196,1,24500); KERNEL [threads 441 extents 98,63,1 passes 0:7 0:14 0:1 "
                       "split-exchange] resident 2 padded 1 twiddle-rows 4; KERNEL [threads 495 extents 125,99,1 "
                       "passes 0:5 0:25 split-exchange] resident 1 padded 1 twiddle-rows 4 stream-store 1"));
}

static void test_released_split_exchange_applies(void **) {
  assert_int_equal(arena_run_temporary(deserialize_split_exchange, nullptr), TREEFFT_SUCCESS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_released_wisdom_selects_its_plans),
                                     cmocka_unit_test(test_released_split_exchange_applies)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
