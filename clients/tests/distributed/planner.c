/* Tests the distributed planner for jobs of any size, without launching ranks or using a device. */
#include <string.h>

#include "clients/tests/assertions.h"
#include "library/distributed/planner/rank_schedule.h"

struct simulated_job {
  treefft_problem problem;
  int rank_count, rank;
  bool transposed;
  int shuffle;     /* rank r gets part (r * shuffle) % rank_count of the proposal */
  int round_count; /* zero means one */
  struct field field;
  struct schedule_list schedules;
  struct rank_schedule schedule; /* the first of `schedules` */
  bool fits;
  const char *text;
};

static void build_schedules(struct arena *arena, void *context) {
  struct simulated_job *const job = context;
  struct partition *const partitions = ARENA_NEW(arena, struct partition, (size_t)job->rank_count);
  struct field *const field = &job->field;
  *field =
      (struct field){.spec = spec_create(&job->problem), .partition_count = job->rank_count, .partition = partitions};
  field->spec.chunk_bytes = 4 << 20;
  for (int r = 0; r < job->rank_count; r++) {
    const int part = job->shuffle ? r * job->shuffle % job->rank_count : r;
    partitions[r].rank = r;
    for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
      partitions[r].brick[role].box = propose_box(&field->spec, role, job->rank_count, part, job->transposed);
      box_get_packed_strides(&partitions[r].brick[role].box, 0, partitions[r].brick[role].strides);
    }
  }
  field_check_coverage(arena, field);
  field_set_work_limits(field);
  const struct redistribution_plan plan = redistribution_search(arena, field);
  job->schedules = schedule_list_build(arena, &plan, job->rank, job->round_count ? job->round_count : 1);
  job->fits = schedule_list_assign_memory(&job->schedules);
  job->schedule = *job->schedules.schedule;
  job->text = schedule_list_print(arena, &job->schedules);
}

static void plan_job(void **state, struct simulated_job *job) {
  arena_free(*state);
  assert_int_equal(layout_resolve(&job->problem), TREEFFT_SUCCESS);
  assert_int_equal(arena_run(*state, build_schedules, job), TREEFFT_SUCCESS);
}

static int64_t get_complex_bytes(const struct simulated_job *job) {
  const struct box full_box = spec_get_box(&job->field.spec, false);
  return box_get_volume(&full_box) * spec_get_element_bytes(&job->field.spec, false);
}

static void assert_fused_and_bounded(const struct simulated_job *job) {
  assert_null(strstr(job->text, "PACK"));
  assert_in_range(job->schedule.partition_schedule->work_bytes, 0, 2 * job->field.partition[job->rank].share_bytes);
}

static void test_planner_moves_each_element_of_transposed_slabs_at_most_once(void **state) {
  for (int kind = TREEFFT_C2C_FORWARD; kind <= TREEFFT_C2R; kind++)
    for (int rank_count = 2; rank_count <= 24; rank_count++) {
      struct simulated_job job = {
          {(treefft_kind)kind, .rank = 3, .shape = {200, 192, 90}}, rank_count, .transposed = true};
      int64_t sent = 0;
      for (; job.rank < rank_count; job.rank++) {
        plan_job(state, &job);
        assert_int_equal(job.schedule.plan.count, 2);
        assert_null(strstr(job.text, "PACK"));
        sent += job.schedule.exchange[0].sent_bytes;
      }
      assert_int_equal(sent, job.schedule.plan.bytes);
      assert_true(sent < get_complex_bytes(&job));
      if (200 % rank_count == 0)
        assert_int_equal(sent, get_complex_bytes(&job) / rank_count * (rank_count - 1));
    }
}

static void test_planner_restores_natural_order_without_copying_pass(void **state) {
  for (int kind = TREEFFT_C2C_FORWARD; kind <= TREEFFT_C2R; kind++) {
    struct simulated_job job = {{(treefft_kind)kind, .rank = 3, .shape = {512, 512, 512}}, 8, .rank = 3};
    plan_job(state, &job);
    assert_int_equal(job.schedule.plan.count, 3);
    assert_fused_and_bounded(&job);
  }
}

static void test_planner_exchanges_pencils_within_rows_of_4096_ranks(void **state) {
  for (int shuffle = 1; shuffle < 2000; shuffle += 1234) {
    struct simulated_job job = {
        {.precision = TREEFFT_DOUBLE, .rank = 3, .shape = {2048, 2048, 2048}}, 4096, 1777, true, .shuffle = shuffle};
    plan_job(state, &job);
    assert_int_equal(job.schedule.plan.count, 3);
    assert_int_equal(job.schedule.plan.bytes, 2 * get_complex_bytes(&job) / 64 * 63);
    for (int stage = 0; stage < 2; stage++) {
      assert_int_equal(job.schedule.partition_schedule->overlaps[stage][ARRAY_OUTPUT].count, 64);
      assert_true(rank_schedule_is_pipelined(&job.schedule, stage));
    }
    assert_fused_and_bounded(&job);
  }
}

static void test_planner_exchanges_slabs_once_on_4096_ranks(void **state) {
  struct simulated_job job = {{TREEFFT_R2C, .rank = 3, .shape = {8192, 8192, 8192}}, 4096, 4095, .transposed = true};
  plan_job(state, &job);
  assert_int_equal(job.schedule.plan.bytes, get_complex_bytes(&job) / 4096 * 4095);
  assert_fused_and_bounded(&job);
}

static void test_planner_splits_complex_1d_length(void **state) {
  struct simulated_job job = {{.rank = 1, .shape = {(size_t)1 << 36}}, 4096, .rank = 9};
  plan_job(state, &job);
  assert_non_null(strstr(job.text, "axis 0 as 262144 x 262144"));
  assert_int_equal(job.schedule.plan.bytes, 3 * get_complex_bytes(&job) / 4096 * 4095);
  assert_in_range(job.schedule.partition_schedule->work_bytes, 1, 2 * get_complex_bytes(&job) / 4096);
}

static void test_planner_splits_real_1d_length(void **state) {
  for (int kind = TREEFFT_R2C; kind <= TREEFFT_C2R; kind++) {
    struct simulated_job job = {{(treefft_kind)kind, .rank = 1, .shape = {(size_t)1 << 36}}, 4096, 9, .round_count = 3};
    plan_job(state, &job);
    assert_non_null(strstr(job.text, "axis 0 as 262144 x 262144"));
    assert_int_equal(job.schedules.plan.count, 4);
    assert_true(job.fits);
  }
}

static int64_t sum_sent_bytes(const struct schedule_list *schedules) {
  int64_t bytes = 0;
  for (int s = 0; s < schedules->count; s++)
    for (int stage = 0; stage < MAX_STAGES; stage++)
      bytes += schedules->schedule[s].exchange[stage].sent_bytes;
  return bytes;
}

/* A half spectrum does not divide evenly, and a real output cannot serve as scratch. */
static void test_rounds_send_same_bytes_in_less_memory(void **state) {
  struct simulated_job job = {{TREEFFT_C2R, .rank = 3, .shape = {2050, 2048, 2048}}, 4096, .transposed = true};
  plan_job(state, &job);
  assert_false(job.fits);
  const int64_t unsplit_bytes = sum_sent_bytes(&job.schedules);
  job.round_count = 3;
  plan_job(state, &job);
  assert_true(job.fits);
  assert_int_equal(sum_sent_bytes(&job.schedules), unsplit_bytes);
}

static void test_planner_needs_no_exchange_for_divisible_batch(void **state) {
  struct simulated_job job = {{.rank = 2, .shape = {64, 64}, .batch = 12}, .rank_count = 6};
  plan_job(state, &job);
  assert_int_equal(job.schedule.plan.count, 1);
  assert_int_equal(job.schedule.partition_schedule->work_bytes, 0);
}

static void test_schedule_allows_transfers_above_2_gib(void **state) {
  struct simulated_job job = {{.rank = 3, .shape = {4096, 4096, 4096}}, 2, .transposed = true};
  plan_job(state, &job);
  const struct exchange *const exchange = job.schedule.exchange;
  assert_int_equal(exchange->sent_bytes, get_complex_bytes(&job) / 4);
  for (int64_t t = 0; t < exchange->count; t++)
    assert_true(exchange->transfer[t].bytes > INT32_MAX);
  assert_fused_and_bounded(&job);
}

static int set_up_arena(void **state) {
  static struct arena arena;
  *state = &arena;
  return 0;
}

static int free_arena(void **state) {
  arena_free(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_planner_moves_each_element_of_transposed_slabs_at_most_once),
                                     cmocka_unit_test(test_planner_restores_natural_order_without_copying_pass),
                                     cmocka_unit_test(test_planner_exchanges_pencils_within_rows_of_4096_ranks),
                                     cmocka_unit_test(test_planner_exchanges_slabs_once_on_4096_ranks),
                                     cmocka_unit_test(test_planner_splits_complex_1d_length),
                                     cmocka_unit_test(test_planner_splits_real_1d_length),
                                     cmocka_unit_test(test_rounds_send_same_bytes_in_less_memory),
                                     cmocka_unit_test(test_planner_needs_no_exchange_for_divisible_batch),
                                     cmocka_unit_test(test_schedule_allows_transfers_above_2_gib)};
  return cmocka_run_group_tests(tests, set_up_arena, free_arena);
}
