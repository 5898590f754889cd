/* treefft-test: checks treefft's accuracy on this machine against FFTW in higher precision. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/accuracy/huge_transform.h"
#include "clients/accuracy/operators/operator_test.h"
#include "clients/accuracy/repro_database.h"
#include "clients/accuracy/step_groups.h"
#include "clients/accuracy/stress.h"
#include "clients/accuracy/test_run.h"
#include "clients/common/status.h"
#include "shared/token/token.h"

enum { DEFAULT_MAX_ELEMENTS = 1 << 18, MAX_LENGTH = 1 << 30, DEFAULT_STRESS_ELEMENTS = 1 << 24 };

static const char usage[] =
    "Usage: treefft-test [FLAG...]\n"
    "Tests one problem (--length, --token), the groups that the flags name, or by default every legal combination\n"
    "of kind, precision, placement, array types and layout, and every kind with each step, in 1 to 3 dimensions.\n"
    "The exit status is 1 if a problem fails, and 2 for a bad command line.";

struct test_settings {
  struct client_arguments arguments;
  const char *lengths;
  struct integer_list huge_lengths;
  int64_t stress_repeats, stress_elements, operator_count, first_operator;
  bool smoke, huge, plain;
};

static treefft_status parse_lengths(const char *text, struct case_selection *selection) {
  struct integer_list range = {0};
  if (!integer_list_parse(text, "-", &range) || range.count > 2 || range.values[0] < 1 ||
      range.values[0] > range.values[range.count - 1] || range.values[range.count - 1] > MAX_LENGTH)
    return FAIL_ARGUMENT("--lengths takes a range within 1-%d, not '%s'", MAX_LENGTH, text);
  selection->first_length = range.values[0];
  selection->last_length = range.values[range.count - 1];
  return TREEFFT_SUCCESS;
}

static treefft_status check_settings(const struct test_settings *settings, struct case_selection *selection) {
  if (selection->probability <= 0 || selection->probability > 1)
    return FAIL_ARGUMENT("--test_prob must be above 0 and at most 1, not %g", selection->probability);
  if (selection->max_elements > MAX_LENGTH)
    return FAIL_ARGUMENT("--max-elements is %" PRId64 ", but can be at most %d", selection->max_elements, MAX_LENGTH);
  if (selection->min_elements > selection->max_elements)
    return FAIL_ARGUMENT("--min-elements %" PRId64 " exceeds --max-elements %" PRId64, selection->min_elements,
                         selection->max_elements);
  if (settings->stress_elements > MAX_LENGTH)
    return FAIL_ARGUMENT("--stress-elements is %" PRId64 ", but can be at most %d", settings->stress_elements,
                         MAX_LENGTH);
  if (settings->plain && settings->arguments.kind)
    return FAIL_ARGUMENT("give --plain or --kind, not both");
  const treefft_problem *given = &settings->arguments.problem;
  if (settings->stress_repeats && (given->input.callback || given->output.callback))
    return FAIL_ARGUMENT("--stress takes no problem with callbacks");
  for (int axis = 0; axis < 3; axis++) {
    const int64_t length = settings->huge_lengths.values[axis];
    if (settings->huge_lengths.count != 3 || length < 2 || length > MAX_LENGTH || length % 2)
      return FAIL_ARGUMENT("--huge-length takes three even lengths, each at most %d", MAX_LENGTH);
  }
  return settings->lengths ? parse_lengths(settings->lengths, selection) : TREEFFT_SUCCESS;
}

static void run_huge(struct test_run *run, const int64_t lengths[3]) {
  printf("huge: %" PRId64 " x %" PRId64 " x %" PRId64 "\n", lengths[0], lengths[1], lengths[2]);
  double error = 0;
  const treefft_status status = run_huge_test(run->session.arguments, lengths, &error);
  if (!status) {
    run->statistics.passed++;
    printf("huge: relative L2 error %.3g\n", error);
  } else if (status == TREEFFT_OUT_OF_MEMORY) {
    run->statistics.skipped++;
    printf("SKIPPED: %s\n", error_get_message());
  } else {
    run->statistics.failed++;
    printf("FAILED: %s\n  replay: ", error_get_message());
    print_replay_command(run, run->session.arguments->options.scheme);
    printf(" --huge --huge-length %" PRId64 " %" PRId64 " %" PRId64 "\n", lengths[0], lengths[1], lengths[2]);
  }
}

static treefft_status open_session(struct test_run *run) {
  struct test_session *session = &run->session;
  TRY(select_requested_device(session->arguments, &session->device));
  printf("treefft %s on %s (%s), seed %" PRId64 "\n", treefft_version(), session->device.name, session->device.backend,
         session->arguments->seed);
  const bool cpu = device_is_cpu(&session->device);
  run->selection.has_callbacks = cpu;
  run->selection.has_sources = !cpu && !session->compares_tiers;
  if (cpu && session->compares_tiers)
    return FAIL_ARGUMENT("--tiers needs a GPU");
  if (cpu && run->graph)
    return FAIL_ARGUMENT("--graph needs a GPU");
  if (!cpu && vendor_plugin_open(&session->device, &session->plugin)) {
    if (run->graph)
      return add_error_context("--graph", TREEFFT_UNSUPPORTED);
    session->plugin = nullptr;
    printf("Graph capture is not tested: %s\n", error_get_message());
  }
  return run->repro_path ? repro_database_open(session, run->repro_path) : TREEFFT_SUCCESS;
}

static void run_groups(const struct test_settings *settings, struct test_run *run) {
  const struct case_selection *selection = &run->selection;
  const bool by_default = !settings->arguments.has_problem && !settings->smoke && !settings->lengths &&
                          !selection->random_count && !settings->huge && !settings->stress_repeats &&
                          !settings->operator_count;
  if (settings->arguments.has_problem)
    test_run_group(run, get_given_group());
  const bool runs_combinations = by_default || settings->smoke;
  const bool has_kind = settings->arguments.kind != nullptr;
  if (runs_combinations && !settings->plain)
    test_run_group(run, get_step_group(by_default));
  if (runs_combinations && !has_kind) {
    test_run_group(run, get_combination_group(by_default));
    test_run_group(run, get_stream_group());
    if (run->session.plugin)
      test_run_group(run, get_graph_group());
  }
  if (settings->lengths)
    test_run_group(run, has_kind ? get_kind_length_group(selection) : get_length_group(selection));
  test_run_group(run, settings->plain ? get_random_group(selection) : get_mixed_group(selection));
  if (settings->operator_count)
    run_operator_tests(run, settings->first_operator, settings->operator_count);
  if (settings->stress_repeats)
    run_stress_test(run, settings->stress_repeats, settings->stress_elements);
  if (settings->huge)
    run_huge(run, settings->huge_lengths.values);
}

static void print_statistics(const struct test_statistics *statistics) {
  for (int precision = 0; token_precisions[precision]; precision++)
    if (statistics->largest_errors[precision] > 0)
      printf("Largest error that passed, %s: %.3g\n", token_precisions[precision],
             statistics->largest_errors[precision]);
  printf("%" PRId64 " passed, %" PRId64 " failed", statistics->passed, statistics->failed);
  if (statistics->skipped)
    printf(", %" PRId64 " skipped", statistics->skipped);
  putchar('\n');
}

int main(int argc, char **argv) {
  /* The product of the default huge lengths is just above 2^32. */
  struct test_settings settings = {.huge_lengths = {3, {1680, 1600, 1600}}, .stress_elements = DEFAULT_STRESS_ELEMENTS};
  struct test_run run = {
      .session.arguments = &settings.arguments,
      .selection = {.arguments = &settings.arguments, .max_elements = DEFAULT_MAX_ELEMENTS, .probability = 1}};
  struct case_selection *selection = &run.selection;
  const struct flag flags[] = {
      {"smoketest", 0, FLAG_ON, &settings.smoke, nullptr, "each combination once, two streams, and graph capture"},
      {"nrand", 0, FLAG_NATURAL, &selection->random_count, "N", "random problems"},
      {"operators", 0, FLAG_NATURAL, &settings.operator_count, "N", "random operators"},
      {"first-operator", 0, FLAG_NATURAL, &settings.first_operator, "N", "the index of the first of those (0)"},
      {"lengths", 0, FLAG_TEXT, &settings.lengths, "A-B",
       "every 1D length, complex and real or of --kind (single and double)"},
      {"plain", 0, FLAG_ON, &settings.plain, nullptr, "draw only Fourier transforms with no steps"},
      {"test_prob", 0, FLAG_REAL, &selection->probability, "P",
       "the fraction of the lengths and combinations to test (1)"},
      {"max-elements", 0, FLAG_POSITIVE, &selection->max_elements, "N",
       "the size of the largest drawn problem (262144)"},
      {"min-elements", 0, FLAG_POSITIVE, &selection->min_elements, "N",
       "draw sizes log-uniformly from this up, instead of mostly small ones"},
      {"stress", 0, FLAG_POSITIVE, &settings.stress_repeats, "N",
       "repeat pipelines and clusters under contention, and compare their bits"},
      {"stress-elements", 0, FLAG_POSITIVE, &settings.stress_elements, "N",
       "the size of the stress problems (16777216)"},
      {"huge", 0, FLAG_ON, &settings.huge, nullptr, "one problem of more than 2^32 elements, if it fits"},
      {"huge-length", 0, FLAG_LIST, &settings.huge_lengths, "N N N", "the shape of that problem (1680 1600 1600)"},
      {"streams", 0, FLAG_ON, &run.streams, nullptr, "also run every problem on two streams at once"},
      {"graph", 0, FLAG_ON, &run.graph, nullptr, "also run every problem from a captured graph"},
      {"tiers", 0, FLAG_ON, &run.session.compares_tiers, nullptr,
       "check only that interpreted and compiled kernels give the same bits"},
      {"repro-db", 0, FLAG_TEXT, &run.repro_path, "FILE", "record hashes in SQLite, and fail if they change"},
      {0}};
  parse_client_arguments(&settings.arguments, argc, argv, usage, flags);
  if (check_settings(&settings, selection))
    exit_with_usage_error();
  const treefft_status status = open_session(&run);
  if (!status) {
    run_groups(&settings, &run);
    print_statistics(&run.statistics);
  }
  repro_database_close(&run.session);
  return report_exit_status(status) || run.statistics.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
