/* Files of tokens as people save them, and seeded fuzzing of the token reader. */
#include "clients/common/cli/token_file.h"

#include <stdio.h>

#include "clients/common/random.h"
#include "clients/tests/store/support.h"
#include "shared/support/error.h"
#include "shared/token/token.h"

#define A "complex_forward_len_64_single_ip_batch_1"
#define B "real_inverse_len_6_9_double_op_batch_3"

static treefft_status read_bytes(const void *data, size_t bytes) {
  struct problem_list problems = {0};
  file_write("tokens.txt", data, bytes);
  const treefft_status status = token_file_read("tokens.txt", &problems);
  assert_true(status || (problems.count == 2 && problems.problem[0].shape[0] == 64 && problems.problem[1].batch == 3));
  free(problems.problem);
  return status;
}

static void test_token_file_accepts_common_encodings(void **) {
  static const char *const texts[] = {A "\n" B,
                                      "\xef\xbb\xbf" A "\r\n" B "\r\n",
                                      A "\r" B "\r",
                                      "# sizes\n\n  " A "\t # the first\n\n" B "\xc2\xa0\n\x1a",
                                      "token\n\"" A "\",\n'" B "';\n",
                                      "Token: " A "\nToken: " B "\n"};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    assert_int_equal(read_bytes(texts[i], strlen(texts[i])), TREEFFT_SUCCESS);
  static const uint_least16_t utf16_text[] = u"\ufeff" A "\r\n" B;
  assert_int_equal(read_bytes(utf16_text, sizeof utf16_text - sizeof *utf16_text), TREEFFT_SUCCESS);

  static const char bad[] = A "\r\n\r\ncomplex_forward_len_0_single_ip_batch_1\r\n";
  assert_fails(read_bytes(bad, strlen(bad)), TREEFFT_INVALID_ARGUMENT, error_get_message(), "tokens.txt, line 3");
  assert_fails(read_bytes("# none\n", 7), TREEFFT_INVALID_ARGUMENT, error_get_message(), "no tokens");
}

static const char *const seed_tokens[] = {
    A, B, "complex_inverse_len_2_3_4_double_op_batch_2_istride_12_4_1_CP_ostride_12_4_1_CI_idist_24_odist_24_scale",
    "real_forward_len_4_6_half_ip_batch_2_istride_8_1_R_ostride_4_1_HI_idist_32_odist_16_ioffset_0_0_ooffset_0_0_CB",
    "complex_forward_len_5_6_7_single_op_batch_1_axes_0_2_istride_-42_7_1_CI_ioffset_200_storeCB_scale_3p-2"};

/* Replaces, drops or adds a word, changes a byte, or cuts the token short. */
static void mutate_token(char *token, uint64_t seed) {
  static const char *const words[] = {"0",
                                      "-1",
                                      "1",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "99999999999999999999",
                                      "4294967296",
                                      "281474976710656",
                                      "1_1_1_1_1_1_1_1_1",
                                      "",
                                      "len",
                                      "axes",
                                      "istride",
                                      "odist",
                                      "ooffset",
                                      "scale",
                                      "1p-9999",
                                      "7p1023",
                                      "HP",
                                      "R",
                                      "ip",
                                      "CB",
                                      "%s%n"};
  const size_t length = strlen(token);
  const size_t at = random_bits(seed, 0) % (length + 1);
  const size_t start = at + strcspn(token + at, "_");
  const size_t end = start + (start < length ? 1 + strcspn(token + start + 1, "_") : 0);
  const uint64_t mutation = random_bits(seed, 1) % 8;
  char copy[TOKEN_BYTES];
  snprintf(copy, sizeof copy, "%s", token);
  if (mutation < 2 && at < length)
    token[at] = (char)(mutation ? random_bits(seed, 2) : 0);
  else
    snprintf(token + start, TOKEN_BYTES - start, "%s%s%s", mutation == 2 ? "" : "_",
             mutation == 2 ? "" : words[random_bits(seed, 2) % (sizeof words / sizeof *words)],
             copy + (mutation == 3 ? start : end));
}

static void test_token_parse_refuses_or_round_trips_fuzzed_input(void **) {
  enum { TRIALS = 100000 };
  int accepted = 0;
  for (uint64_t trial = 0; trial < TRIALS; trial++) {
    char token[TOKEN_BYTES];
    snprintf(token, sizeof token, "%s", seed_tokens[trial % (sizeof seed_tokens / sizeof *seed_tokens)]);
    for (uint64_t i = 0; i <= trial % 3; i++)
      mutate_token(token, random_bits(trial, i));
    treefft_problem problem;
    error_record("%s", "");
    if (token_parse(token, &problem)) {
      assert_true(*error_get_message());
      continue;
    }
    accepted++;
    char written[2][TOKEN_BYTES];
    token_format(&problem, written[0]);
    if (token_parse(written[0], &problem))
      fail_msg("%s is written as %s: %s", token, written[0], error_get_message());
    token_format(&problem, written[1]);
    assert_string_equal(written[0], written[1]);
  }
  assert_in_range(accepted, TRIALS / 100, TRIALS / 2);
}

static void test_token_round_trips_explicit_strides(void **) {
  char token[TOKEN_BYTES];
  token_format(&(treefft_problem){.rank = 2, .shape = {4, 8}, .batch = 3, .input.explicit_strides = true}, token);
  treefft_problem problem;
  assert_int_equal(token_parse(token, &problem), TREEFFT_SUCCESS);
  assert_int_equal(layout_get_array(&problem, ARRAY_INPUT).end, 1);
}

static void test_token_parse_refuses_overflowing_scale(void **) {
  treefft_problem problem;
  assert_fails(token_parse("complex_forward_len_8_single_op_batch_1_scale_99999999999999999999p-3", &problem),
               TREEFFT_INVALID_ARGUMENT, error_get_message(), "'99999999999999999999p-3' is too large");
}

int main(void) {
  const struct CMUnitTest tests[] = {STORE_TEST(test_token_file_accepts_common_encodings),
                                     cmocka_unit_test(test_token_round_trips_explicit_strides),
                                     cmocka_unit_test(test_token_parse_refuses_overflowing_scale),
                                     cmocka_unit_test(test_token_parse_refuses_or_round_trips_fuzzed_input)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
