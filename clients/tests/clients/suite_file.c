/* Suite files read the same however they were saved, and bad rows name their line and cause. */
#include <stdlib.h>

#include "clients/common/cli/suite.h"
#include "clients/common/cli/token_file.h"
#include "clients/tests/clients/command.h"
#include "shared/support/error.h"

static void test_suite_accepts_editor_and_spreadsheet_formats(void **) {
  static const char *const forms[] = {
      "real\tc2r\tdouble\t6x10\t3\n",
      "real\tc2r\tdouble\t6x10\t3",
      "\xef\xbb\xbfreal\tc2r\tdouble\t6x10\t3\r\n\r\n",
      "# a comment\r\rreal\tc2r\tdouble\t6x10\t3\r",
      "\n \t\nFamily\tKind\tPrecision\tShape\tBatch\tnote\n real \t C2R\tDouble\t6X10 \t3\tmore\t\n\t\t\t\t\n",
      "real  c2r  double  6x10  3\n",
      "\"real\",\"c2r\",\"double\",\"6x10\",\"3\"\n",
      "batch;shape;precision;kind;family\n3;6x10;double;c2r;real\n",
      "family,note,kind,precision,shape,batch\nreal,,c2r,double,6x10,3\n",
      "family,note,kind,precision,shape,batch\nreal,\"a, b\",c2r,double,6x10,3\n",
      "\"# a comment, from a spreadsheet\",,,,\nreal,c2r,double,6x10,3,,\n",
      "real c2r double 6x10 3 # a trailing comment\n",
      nullptr};
  for (const char *const *form = forms; *form; form++) {
    struct suite suite;
    write_file("suite.tsv", *form);
    if (suite_read("suite.tsv", &suite))
      fail_msg("%s", error_get_message());
    assert_int_equal(suite.count, 1);
    const treefft_problem *problem = &suite.entries[0].problem;
    assert_string_equal(suite.entries[0].family, "real");
    assert_int_equal(problem->kind, TREEFFT_C2R);
    assert_int_equal(problem->precision, TREEFFT_DOUBLE);
    assert_string_equal(format_problem_cells(problem).shape, "6x10");
    assert_int_equal(problem->batch, 3);
    free(suite.entries);
  }
}

static void test_suite_reports_line_and_cause(void **) {
  static const char *const cases[][2] = {
      {"", "empty"},
      {"# nothing\n", "no rows"},
      {"\r\n\r\na\tc2c\tsingle\t8\n", "line 3: .*batch"},
      {"a\tdct\tsingle\t8\t1\n", "line 1: kind 'dct'"},
      {"\"a\tb\"\tc2c\tsingle\t8\t1\n", "has a tab"},
      {"a\tc2c\tquad\t8\t1\n", "precision 'quad'"},
      {"a\tc2c\tsingle\t8x0\t1\n", "shape '8x0'"},
      {"a\tc2c\tsingle\t8\t1,024\n", "batch '1,024'"},
      {"a,c2c,single,8,\"1,024\"\n", "batch '1,024'"},
      {"a\tc2c\tsingle\t8\t\t358\n", "batch"},
      {"a\tc2c\tsingle\t4294967296x4294967296\t1\n", "too large"},
      {"family kind precision shape batch options\na c2c single 8 1 powers\n",
       "line 2: options: unknown word 'powers'"},
      {"family kind precision shape batch calls\na c2c single 8 1 0\n", "calls '0'"},
      {"b c2c single 64 64 10\n", "6 cells for 5 columns.*'10'"},
      {"family kind precision shape batch calls\nb c2c single 64 64 10 1\n", "line 2: .*7 cells for 6 columns"},
      {"family kind precision shape batch batch\n", "two columns 'batch'"},
      {"\"a,c2c,single,8,1\n", "no closing quote"},
      {"\xff\xfe\x01\xd8", "cannot be converted from UTF-16"},
      {"family\tkind\tshape\tbatch\n", "no column 'precision'"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    struct suite suite;
    write_file("suite.tsv", cases[i][0]);
    assert_int_equal(suite_read("suite.tsv", &suite), TREEFFT_INVALID_ARGUMENT);
    assert_matches(error_get_message(), cases[i][1]);
  }
}

static void assert_family(const char *expected) {
  struct suite suite;
  if (suite_read("suite.tsv", &suite))
    fail_msg("%s", error_get_message());
  assert_int_equal(suite.count, 1);
  assert_string_equal(suite.entries[0].family, expected);
  free(suite.entries);
}

static void test_suite_unquotes_cells(void **) {
  static const char *const cases[][2] = {{"\"#1 big\" c2c single 8 1", "#1 big"},
                                         {"\"the \"\"big\"\" one\",c2c,single,8,1", "the \"big\" one"},
                                         {"\"\"\"a;b\"\"\",c2c,single,8,1", "\"a;b\""},
                                         {"12\" wafer\tc2c\tsingle\t8\t1", "12\" wafer"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    write_file("suite.tsv", cases[i][0]);
    assert_family(cases[i][1]);
  }
}

static void test_suite_converts_utf16(void **) {
  write_file("utf8.tsv", "\ufeffcaf\u00e9\u0100\tc2c\tsingle\t8\t1\r\n");
  for (const char *byte_order = "LB"; *byte_order; byte_order++) {
    run_command(0, "iconv -f UTF-8 -t UTF-16%cE utf8.tsv >suite.tsv", *byte_order);
    assert_family("caf\u00e9\u0100");
  }
  /* Without their zero bytes, U+3600 and U+3400 would read as the length 64. */
  write_file("utf8.txt", "complex_forward_len_\u3600\u3400_single_ip_batch_1\n");
  run_command(0, "iconv -f UTF-8 -t UTF-16 utf8.txt >tokens.txt");
  struct problem_list problems = {0};
  assert_int_equal(token_file_read("tokens.txt", &problems), TREEFFT_INVALID_ARGUMENT);
}

static void test_suite_reads_installed_suite(void **) {
  struct suite suite;
  assert_int_equal(suite_read(SUITE, &suite), TREEFFT_SUCCESS);
  assert_int_equal(suite.count, 128);
  free(suite.entries);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_suite_accepts_editor_and_spreadsheet_formats),
      cmocka_unit_test(test_suite_reports_line_and_cause), cmocka_unit_test(test_suite_unquotes_cells),
      cmocka_unit_test(test_suite_converts_utf16), cmocka_unit_test(test_suite_reads_installed_suite)};
  return cmocka_run_group_tests(tests, enter_temporary_directory, remove_temporary_directory);
}
