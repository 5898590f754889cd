/* Tests that need several MPI ranks: error propagation, the bytes sent, and each rank's work memory. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/distributed/random_trial.h"
#include "clients/distributed/work_bound.h"
#include "treefft/mpi.h"

static struct process_group processes;
static int failure_count;

#define EXPECT(condition) ((condition) ? (void)0 : report_failure(__LINE__, #condition))

static void report_failure(int line, const char *condition) {
  printf("rank %d, line %d: %s is false (last error: %s)\n", processes.rank, line, condition, treefft_last_error());
  failure_count++;
}

static struct distributed_arrays propose_arrays(treefft_problem problem, bool transposed) {
  struct distributed_arrays arrays = {.problem = problem};
  EXPECT(!add_proposed_bricks(&arrays, &processes, transposed));
  return arrays;
}

static treefft_distribution get_mpi_distribution(const struct distributed_arrays *arrays) {
  treefft_distribution distribution = distributed_arrays_get_distribution(arrays);
  process_group_set_transport(&distribution);
  return distribution;
}

static const treefft_problem cube = {.rank = 3, .shape = {24, 24, 24}};

static void expect_refusal(const struct distributed_arrays *arrays, const treefft_options *options,
                           const char *expected_message) {
  const treefft_distribution distribution = get_mpi_distribution(arrays);
  treefft_distributed_plan *plan = nullptr;
  EXPECT(treefft_distributed_create(&plan, &arrays->problem, &distribution, options) != TREEFFT_SUCCESS);
  EXPECT(!plan && strstr(treefft_last_error(), expected_message));
}

static void test_create_fails_on_all_ranks_if_one_fails(void) {
  const bool is_faulty_rank = processes.rank == 1;
  struct distributed_arrays arrays = propose_arrays(cube, true);
  setenv("TREEFFT_MPI_GPU_AWARE", is_faulty_rank ? "typo" : "", 1);
  expect_refusal(&arrays, nullptr, "TREEFFT_MPI_GPU_AWARE");
  unsetenv("TREEFFT_MPI_GPU_AWARE");

  arrays.side[ARRAY_INPUT].brick->lower[0] -= is_faulty_rank;
  expect_refusal(&arrays, nullptr, "of rank 1 overlaps");

  arrays = propose_arrays(cube, true);
  arrays.side[ARRAY_OUTPUT].count = !is_faulty_rank;
  expect_refusal(&arrays, nullptr, "elements of the output are in no brick");

  arrays = propose_arrays(cube, true);
  arrays.side[ARRAY_OUTPUT].brick->upper[2] += is_faulty_rank;
  expect_refusal(&arrays, nullptr, "rank 1: output brick 0: lower[2] is 0 and upper[2] is 25");

  arrays = propose_arrays(cube, true);
  arrays.problem.kind = is_faulty_rank ? TREEFFT_C2C_INVERSE : TREEFFT_C2C_FORWARD;
  expect_refusal(&arrays, nullptr, "rank 1: problem, ");

  arrays = propose_arrays(cube, true);
  expect_refusal(&arrays, &(treefft_options){.scheme = is_faulty_rank ? "NO_SUCH_SCHEME" : NULL}, "rank 1: ");
  arrays.side[ARRAY_INPUT].brick->device = is_faulty_rank ? 99 : 0;
  expect_refusal(&arrays, nullptr, "99");
}

static treefft_transport mpi_transport;
static size_t sent_bytes, longest_message;
static bool send_fails;

static const char *counting_send(void *channel, const void *data, int bytes, int rank) {
  sent_bytes += (size_t)bytes;
  longest_message = (size_t)bytes > longest_message ? (size_t)bytes : longest_message;
  const char *const cause = mpi_transport.send(channel, data, bytes, rank);
  return send_fails ? "injected send failure" : cause;
}

static void test_execute_sends_each_element_of_transposed_slabs_at_most_once(void) {
  enum { LIMIT = 1000, BYTES = 24 * 24 * 24 * 8 };
  struct distributed_arrays arrays = propose_arrays(cube, true);
  treefft_distribution distribution = get_mpi_distribution(&arrays);
  treefft_transport counting = mpi_transport = *distribution.transport;
  counting.send = counting_send;
  distribution.transport = &counting;
  distribution.message_bytes = LIMIT;
  treefft_distributed_plan *plan = nullptr;
  treefft_distributed_info info = {0};
  EXPECT(!treefft_distributed_create(&plan, &cube, &distribution, nullptr) && !treefft_distributed_get(plan, &info));
  EXPECT(!distributed_arrays_allocate(&arrays) && !distributed_arrays_fill(&arrays, 1, false) &&
         !distributed_arrays_execute(&arrays, plan));
  EXPECT(sent_bytes == info.sent_bytes && longest_message == LIMIT && info.exchanges == 1);
  EXPECT(process_group_sum((double)sent_bytes) == (double)info.total_bytes);
  EXPECT(info.total_bytes == (size_t)(BYTES / processes.rank_count * (processes.rank_count - 1)));

  void *const *const inputs = arrays.side[ARRAY_INPUT].pointer;
  void *const *const outputs = arrays.side[ARRAY_OUTPUT].pointer;
  EXPECT(treefft_distributed_execute(plan, processes.rank == 1 ? nullptr : inputs, outputs, nullptr) ==
         TREEFFT_INVALID_ARGUMENT);
  EXPECT(strstr(treefft_last_error(), "rank 1: inputs is NULL"));
  send_fails = processes.rank == 1;
  EXPECT(distributed_arrays_execute(&arrays, plan) == TREEFFT_DEVICE_ERROR &&
         strstr(treefft_last_error(), "injected send failure"));
  send_fails = false;
  EXPECT(!distributed_arrays_execute(&arrays, plan));
  treefft_distributed_destroy(plan);
  distributed_arrays_free(&arrays);
}

static void expect_bounded_work(treefft_problem problem, bool transposed) {
  const struct distributed_arrays arrays = propose_arrays(problem, transposed);
  treefft_distribution distribution = get_mpi_distribution(&arrays);
  distribution.chunk_bytes = 4096;
  treefft_distributed_plan *plan = nullptr;
  treefft_distributed_info info = {0};
  EXPECT(!treefft_distributed_create(&plan, &problem, &distribution, nullptr) && !treefft_distributed_get(plan, &info));
  const struct work_bound bound = compute_work_bound(&arrays);
  EXPECT(bound.is_guaranteed && (double)info.work_bytes <= bound.work_bytes);
  if ((double)info.work_bytes > bound.work_bytes)
    printf("%.3f times its share:\n%s", (double)info.work_bytes / bound.share_bytes, treefft_distributed_text(plan));
  treefft_distributed_destroy(plan);
}

static void test_create_bounds_work_memory(void) {
  static const treefft_problem problems[] = {{.rank = 3, .shape = {48, 48, 48}},
                                             {.rank = 3, .shape = {2, 64, 62}},
                                             {.rank = 3, .shape = {64, 40, 30}, .batch = 3},
                                             {.rank = 1, .shape = {1 << 16}},
                                             /* The planes do not divide evenly among the ranks. */
                                             {.rank = 3, .shape = {50, 45, 42}},
                                             {.rank = 2, .shape = {256, 126}, .batch = 3},
                                             {.rank = 1, .shape = {50625}},
                                             /* The local plans need work memory. */
                                             {.rank = 2, .shape = {65, 4099}},
                                             {.rank = 1, .shape = {4099}, .batch = 64}};
  for (size_t p = 0; p < sizeof problems / sizeof *problems; p++)
    for (int variant = 0; variant < 16; variant++) {
      treefft_problem problem = problems[p];
      problem.kind = (treefft_kind)(variant / 4);
      problem.in_place = variant & 2;
      expect_bounded_work(problem, variant & 1);
    }
}

static void test_execute_ignores_imaginary_parts_of_dc_and_nyquist(void) {
  enum { LENGTH = 64 * 70 };
  struct distributed_arrays arrays =
      propose_arrays((treefft_problem){TREEFFT_C2R, .rank = 1, .shape = {LENGTH}}, false);
  const treefft_brick *const input = arrays.side[ARRAY_INPUT].brick;
  const treefft_brick *const output = arrays.side[ARRAY_OUTPUT].brick;
  const treefft_distribution distribution = get_mpi_distribution(&arrays);
  static float spectrum[LENGTH / 2 + 1][2] = {{3, NAN}, [LENGTH / 2] = {1, NAN}}, values[LENGTH];
  treefft_distributed_plan *plan = nullptr;
  EXPECT(!treefft_distributed_create(&plan, &arrays.problem, &distribution, nullptr) &&
         !distributed_arrays_allocate(&arrays));
  EXPECT(strstr(treefft_distributed_text(plan), "axis 0 as"));
  EXPECT(!treefft_copy(*arrays.side[ARRAY_INPUT].pointer, spectrum[*input->lower], *arrays.side[ARRAY_INPUT].bytes));
  EXPECT(!distributed_arrays_execute(&arrays, plan));
  EXPECT(!treefft_copy(&values[*output->lower], *arrays.side[ARRAY_OUTPUT].pointer, *arrays.side[ARRAY_OUTPUT].bytes));
  bool is_correct = true;
  for (size_t j = *output->lower; j < *output->upper; j++)
    is_correct = is_correct && fabsf(values[j] - (j % 2 ? 2.0F : 4.0F)) < 2e-6F;
  EXPECT(is_correct);
  treefft_distributed_destroy(plan);
  distributed_arrays_free(&arrays);
}

static void test_create_accepts_fortran_communicator(void) {
  const struct distributed_arrays arrays = propose_arrays(cube, true);
  treefft_distribution distribution = get_mpi_distribution(&arrays);
  const int64_t group = treefft_mpi_convert_communicator(MPI_Comm_c2f(MPI_COMM_WORLD));
  distribution.group = &group;
  treefft_distributed_plan *plan = nullptr;
  EXPECT(!treefft_distributed_create(&plan, &arrays.problem, &distribution, nullptr));
  treefft_distributed_destroy(plan);
}

int main(void) {
  process_group_initialize(&processes);
  processes.device_count = 1;
  processes.owner_count = processes.rank_count;
  test_create_fails_on_all_ranks_if_one_fails();
  test_execute_sends_each_element_of_transposed_slabs_at_most_once();
  test_create_bounds_work_memory();
  test_create_accepts_fortran_communicator();
  test_execute_ignores_imaginary_parts_of_dc_and_nyquist();
  process_group_finalize();
  return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
