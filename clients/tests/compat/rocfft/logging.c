/* What each layer of ROCFFT_LAYER logs, that nothing is printed otherwise, and that the locale changes neither. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "clients/tests/compat/rocfft/support.h"
#include "treefft/treefft.h"

#define LOG_PATH "rocfft_logging.log"

static rocfft_execution_info info;

/* The spectrum of this impulse is 0.375 everywhere. */
static void run_example(void) {
  alignas(16) float spectrum[64] = {0};
  alignas(16) float signal[64] = {0.75F};
  run_transform(
      &(struct test_plan_arguments){.type = rocfft_transform_type_real_forward, .lengths = {6, 4}, .scale = 0.5},
      BUFFERS(signal), BUFFERS(spectrum), info);
  assert_true(spectrum[0] == 0.375F);
}

static void run_and_fail(void) {
  run_example();
  rocfft_plan plan = nullptr;
  assert_refused(rocfft_plan_create(&plan, 0, 0, 0, 1, SIZES(8), 0, nullptr), invalid_arg_value, "batch");
}

/* A length that no other test has, so that its kernel has to be compiled. */
static void plan_uncached_length(void) {
  static size_t length = 40;
  assert_success(rocfft_plan_destroy(create_plan(&(struct test_plan_arguments){.lengths = {length++}, .scale = 0.5})));
}

static void run_with_logging(const char *layers, void (*action)(void)) {
  setenv("ROCFFT_LAYER", layers, 1);
  assert_success(rocfft_setup());
  action();
  assert_success(rocfft_cleanup());
  unsetenv("ROCFFT_LAYER");
}

/* The text is valid until the next call. */
static const char *collect_log(const char *layers, const char *path_variable, void (*action)(void)) {
  static char *text;
  setenv(path_variable, LOG_PATH, 1);
  run_with_logging(layers, action);
  unsetenv(path_variable);
  free(text);
  text = read_text_file(LOG_PATH);
  return text;
}

static void test_log_opens_without_setup(void **) {
  setenv("ROCFFT_LAYER", "1", 1);
  setenv("ROCFFT_LOG_TRACE_PATH", LOG_PATH, 1);
  run_example();
  unsetenv("ROCFFT_LOG_TRACE_PATH");
  char *text = read_text_file(LOG_PATH);
  assert_contains(text, "\nrocfft_execute,plan,0x");
  free(text);
}

static void test_trace_log_has_calls_and_errors(void **) {
  const char *text = collect_log("1", "ROCFFT_LOG_TRACE_PATH", run_and_fail);
  assert_ptr_equal(strstr(text, "rocfft_setup\nrocfft_plan_description_create,description,0x"), text);
  assert_contains(text, ",scale,0.5\n");
  assert_contains(text, ",placement,notinplace,transform_type,real_forward,precision,single,dimensions,2,lengths,6 4,");
  assert_contains(text, "\nerror,status,2,message,batch is 0; it must be at least 1\nrocfft_cleanup\n");
}

static void test_bench_log_has_a_row_major_command(void **) {
  assert_string_equal(collect_log("2", "ROCFFT_LOG_BENCH_PATH", run_example),
                      "rocfft-bench --length 4 6 -b 1 -o -t 2 --precision single --itype 2 --istride 6 1 --idist 24 "
                      "--ioffset 0 --otype 3 --ostride 4 1 --odist 16 --ooffset 0 --scalefactor 0.5\n");
}

static void test_profile_log_times_kernels_unless_a_stream_is_set(void **) {
  setenv("ROCFFT_DEVICE_BW", "1638.5", 1);
  const char *text = collect_log("4", "ROCFFT_LOG_PROFILE_PATH", run_example);
  assert_contains(text, ",kernel_index,0,duration_ms,");
  assert_contains(text, ",max_mem_GB_s,1638.500,");

  void *stream = nullptr;
  assert_int_equal(treefft_stream_create(&stream), TREEFFT_SUCCESS);
  assert_success(rocfft_execution_info_create(&info));
  assert_success(rocfft_execution_info_set_stream(info, stream));
  text = collect_log("4", "ROCFFT_LOG_PROFILE_PATH", run_example);
  assert_success(rocfft_execution_info_destroy(info));
  info = nullptr;
  treefft_stream_destroy(stream);
  assert_string_equal(text, "");
}

static void test_plan_log_has_the_tree_at_execution(void **) {
  assert_string_equal(collect_log("010", "ROCFFT_LOG_PLAN_PATH", plan_uncached_length), "");
  assert_contains(collect_log("010", "ROCFFT_LOG_PLAN_PATH", run_example), "CS_");
}

static void test_kernelio_log_has_the_data(void **) {
  const char *text = collect_log("0x10", "ROCFFT_LOG_KERNELIO_PATH", run_example);
  assert_contains(text, "--- input\n0.75 0 0 0 0 0 0 0\n");
  assert_contains(text, "--- output of kernel 0 (");
  assert_contains(text, ")\n0.375 ");
}

static void test_rtc_log_has_the_source(void **) {
  const char *begin = strstr(collect_log("32", "ROCFFT_LOG_RTC_PATH", plan_uncached_length), "ROCFFT_RTC_BEGIN");
  assert_contains(begin, "__global__");
  assert_contains(begin, "ROCFFT_RTC_END");
  assert_non_null(memmem(begin, strcspn(begin, "\n"), "fft_", 4));
}

static void test_log_defaults_to_stderr_and_is_silent_when_disabled(void **) {
  begin_output_capture();
  run_with_logging("0", run_and_fail);
  run_with_logging("0xc0", run_and_fail);
  char *disabled_output = end_output_capture();
  assert_string_equal(disabled_output, "");
  free(disabled_output);

  begin_output_capture();
  run_with_logging("3", run_example);
  char *text = end_output_capture();
  assert_contains(text, "rocfft_setup\n");
  assert_contains(text, "\nrocfft-bench ");
  free(text);
}

static void collect_source(void *context, const char *, const char *source) { fputs(source, context); }

/* The kernel and the tree of a one-kernel plan, from malloc(). */
static char *get_plan_source_and_tree(void) {
  char *text = nullptr;
  size_t bytes = 0;
  FILE *file = open_memstream(&text, &bytes);
  treefft_plan *plan = nullptr;
  assert_int_equal(treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {35}, .scale = 0.5},
                                       &(treefft_options){.on_source = collect_source, .context = file}),
                   TREEFFT_SUCCESS);
  fputs(treefft_plan_text(plan), file);
  treefft_plan_destroy(plan);
  fclose(file);
  return text;
}

static void test_log_is_independent_of_the_locale(void **state) {
  char *before = get_plan_source_and_tree();
  setenv("LOCPATH", LOCALE_DIRECTORY, 1);
  if (!setlocale(LC_NUMERIC, "comma")) {
    free(before);
    skip();
    return;
  }
  char *after = get_plan_source_and_tree();
  assert_contains(before, "__global__");
  assert_string_equal(before, after);
  free(before);
  free(after);
  test_trace_log_has_calls_and_errors(state);
  test_bench_log_has_a_row_major_command(state);
  test_profile_log_times_kernels_unless_a_stream_is_set(state);
  test_kernelio_log_has_the_data(state);

  char number[8];
  snprintf(number, sizeof number, "%.1f", 0.5);
  assert_string_equal(number, "0,5");
  setlocale(LC_NUMERIC, "C");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_log_opens_without_setup), /* first, as it must precede any rocfft_setup() */
      cmocka_unit_test(test_trace_log_has_calls_and_errors),
      cmocka_unit_test(test_bench_log_has_a_row_major_command),
      cmocka_unit_test(test_profile_log_times_kernels_unless_a_stream_is_set),
      cmocka_unit_test(test_plan_log_has_the_tree_at_execution),
      cmocka_unit_test(test_kernelio_log_has_the_data),
      cmocka_unit_test(test_rtc_log_has_the_source),
      cmocka_unit_test(test_log_defaults_to_stderr_and_is_silent_when_disabled),
      cmocka_unit_test(test_log_is_independent_of_the_locale),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
