/* A suite's plot: the positions of its marks, the escaping of text, and the errors for invalid files. */
#include <math.h>
#include <string.h>

#include "clients/tests/clients/command.h"

#define HEADER "family\tkind\tprecision\tshape\tbatch\tcufft_us\ttreefft_us\tstatus\tdevice\n"
#define PROBLEM "\tc2c\tsingle\t8\t1\t"
#define REPLACED "&#xfffd;"

static const char *draw_plot(const char *table, const char *flags) {
  write_file("saved.tsv", table);
  return run_command(0, "treefft-bench --plot saved.tsv --svg out.svg %s && cat out.svg", flags);
}

/* Returns the x coordinate of the first SVG element that matches the pattern. */
static double get_mark_x(const char *pattern) {
  return parse_number_after(run_command(0, "grep '%s' out.svg", pattern), "=\"");
}

static void test_plot_scale_is_symmetric(void **) {
  static const char table[] = HEADER "a" PROBLEM "40\t10\tok\n"
                                     "b" PROBLEM "10\t40\tok\n"
                                     "a" PROBLEM "10\t10\tok\n"
                                     "b" PROBLEM "-\t10\tok\n"
                                     "b" PROBLEM "-\t-\tfailed\n";
  const char *svg = draw_plot(table, "");
  assert_matches(svg, ">cuFFT's time over treefft's</text>");
  assert_matches(svg, "each problem \\(3\\).* 1 failed, 1 without a ratio");
  assert_matches(svg, "class=\"ink bold end\">2.00<");
  assert_matches(svg, "class=\"orange bold end\">0.25<");
  const double speedup = get_mark_x("blue.*: 4.00<"), parity = get_mark_x("blue.*: 1.00<"),
               slowdown = get_mark_x("orange.*: 0.25<");
  assert_true(0 < slowdown && slowdown < parity && speedup < 840);
  assert_true(fabs((speedup - parity) - (parity - slowdown)) < 0.25);
  assert_true(parity == get_mark_x("<line.*\"ink\""));
  /* The first family's mean. */
  assert_true(fabs(get_mark_x("<line.*\"ink thick\"") - (parity + speedup) / 2) < 0.25);
  assert_matches(draw_plot(table, "--family a"), "each problem \\(2\\), and a bar at each geometric mean.<");
}

static void test_plot_labels_callback_baseline(void **) {
  static const char table[] = "Family\tKind\tPrecision\tShape\tBatch\tCUFFT_US\tTreefft_us\tStatus\tRival\n"
                              "a" PROBLEM "40\t10\tok\tcufft\n"
                              "b" PROBLEM "9\t10\tok\ttreefft\n";
  const char *svg = draw_plot(table, "--family b");
  assert_matches(svg, ">treefft's time without callbacks over its time with them<");
  assert_null(strstr(svg, "cuFFT"));
  svg = draw_plot(table, "");
  assert_matches(svg, ">cuFFT's time over treefft's<");
  assert_matches(svg, ">a</text>");
  assert_matches(svg, ">b\\*</text>");
  assert_matches(svg, ">\\* With callbacks, the baseline is treefft without them, not cuFFT");
  assert_null(strstr(draw_plot(table, "--family a"), "callbacks"));
}

static void test_plot_escapes_text(void **) {
  const char *svg = draw_plot("family\tkind\tprecision\tshape\tbatch\t<a>_us\ttreefft_us\tdevice\n"
                              "</text><script>%s&amp;]]>" PROBLEM "2\t1\t<b>\n"
                              "caf\xc3\xa9 \xf0\x9f\x8c\xb2" PROBLEM "2\t1\t<b>\n"
                              "1\x01|\xff|\xc0\xbc|\xe2\x82" PROBLEM "2\t1\t<b>\n"
                              "2\xed\xa0\x80\xef\xbf\xbf\xf4\x90\x80\x80" PROBLEM "2\t1\t<b>\n",
                              "");
  assert_non_null(strstr(svg, ">&lt;/text&gt;&lt;script&gt;%s&amp;amp;]]&gt;</text>"));
  assert_non_null(strstr(svg, ">&lt;a&gt;'s time over treefft's on &lt;b&gt;</text>"));
  assert_non_null(strstr(svg, ">caf\xc3\xa9 \xf0\x9f\x8c\xb2</text>"));
  assert_non_null(strstr(svg, ">1" REPLACED "|" REPLACED "|" REPLACED REPLACED "|" REPLACED REPLACED "</text>"));
  assert_matches(svg, ">2(" REPLACED "){10}</text>");
  run_command(1, "grep -a '<script\\|<a>\\|<b>' out.svg");
}

static void test_plot_from_tsv_matches_original(void **) {
  write_file("suite.tsv", "a&b c2c single 16 64\nc r2c double 6x10 30\nc c2c half 8 1\n");
  run_command(0, "treefft-bench --suite suite.tsv --against fftw -N 1 --tsv out.tsv --svg live.svg");
  assert_matches(run_command(0, "cat live.svg"), ">FFTW's time over treefft's on CPU<");
  /* The table's times are rounded, which may move a mark or add a tick. */
  run_command(0,
              "TREEFFT_BACKEND=hip treefft-bench --plot out.tsv --svg saved.svg && for plot in live saved; do"
              " grep -o '<title>.*:\\|\"\\(ink\\|ink title\\|muted\\)\">.*' $plot.svg >$plot; done && cmp live saved");
  assert_matches(run_command(0, "cat saved"), "^<title>r2c double 6x10, batch 30:$");
}

static void test_plot_reads_quoted_families(void **) {
  write_file("suite.tsv", "\"#1 \"\"big\"\"\",c2c,single,16,4\n");
  run_command(0, "treefft-bench --suite suite.tsv --against fftw -N 1 --tsv out.tsv");
  assert_matches(run_command(0, "treefft-bench --plot out.tsv --svg /dev/stdout"), ">#1 \"big\"</text>");
}

static void test_plot_reports_invalid_input(void **) {
  static const char *const tables[][2] = {
      {"a c2c single 8 1\n", "line 1: no header names treefft_us"},
      {HEADER "a" PROBLEM "1,5\t1\n", "line 2: time '1,5'"},
      {HEADER "a" PROBLEM "inf\t1\n", "time 'inf'"},
      {HEADER "a" PROBLEM "1\n", "time ''"},
      {HEADER "a" PROBLEM "-\t1\n", "no row of saved.tsv has a baseline's time"},
      {HEADER "a" PROBLEM "1\t1\tok\tone\na" PROBLEM "1\t1\tok\ttwo\n", "two devices, 'one' and 'two'"},
      {"family kind precision shape batch cufft_us fftw_us\n", "two baselines"},
      {"family kind precision shape batch library\n", "a sweep's results"}};
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
    write_file("saved.tsv", tables[i][0]);
    assert_matches(run_command(2, "treefft-bench --plot saved.tsv --svg out.svg"), tables[i][1]);
  }
  write_file("saved.tsv", HEADER "a" PROBLEM "1\t1\n");
  assert_matches(run_command(2, "treefft-bench --plot saved.tsv"), "--plot needs --svg");
  assert_matches(run_command(2, "treefft-bench --plot saved.tsv --svg saved.tsv"), "would overwrite");
  assert_matches(run_command(2, "treefft-bench --suite saved.tsv --svg out.svg"), "needs --against");
  assert_matches(run_command(1, "treefft-bench --plot saved.tsv --svg /dev/full"), "/dev/full: No space");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_plot_scale_is_symmetric),       cmocka_unit_test(test_plot_escapes_text),
      cmocka_unit_test(test_plot_labels_callback_baseline), cmocka_unit_test(test_plot_from_tsv_matches_original),
      cmocka_unit_test(test_plot_reads_quoted_families),    cmocka_unit_test(test_plot_reports_invalid_input)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
