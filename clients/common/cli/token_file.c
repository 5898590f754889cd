/* Reads tokens as editors, spreadsheets and treefft-bench write them. `#` begins a comment. */
#include "clients/common/cli/token_file.h"

#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/text_file.h"
#include "clients/common/status.h"
#include "shared/support/keyword.h"
#include "shared/token/token.h"

/* Tokens are ASCII, so the bytes of byte-order marks, no-break spaces, zero-width spaces and the DOS end-of-file mark
 * can all be separators. */
static const char separators[] = " \t\f\v,;\"'\xef\xbb\xbf\xc2\xa0\xe2\x80\x8b\x1a";

treefft_status problem_list_append(struct problem_list *problems, const treefft_problem *problem) {
  treefft_problem *const grown = reallocarray(problems->problem, problems->count + 1, sizeof *grown);
  if (!grown)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for %zu problems", problems->count + 1);
  problems->problem = grown;
  grown[problems->count++] = *problem;
  return TREEFFT_SUCCESS;
}

static treefft_status parse_line(void *problems, char *line) {
  static const char *const labels[] = {"token", "token:", "tokens", nullptr};
  line[strcspn(line, "#")] = '\0';
  for (char *rest = line; rest;) {
    const char *const word = strsep(&rest, separators);
    if (!*word || find_keyword(labels, word, strlen(word)) >= 0)
      continue;
    treefft_problem problem;
    TRY(token_parse(word, &problem));
    TRY(problem_list_append(problems, &problem));
  }
  return TREEFFT_SUCCESS;
}

treefft_status token_file_read(const char *path, struct problem_list *problems) {
  const size_t initial_count = problems->count;
  TRY(text_file_parse_lines(path, parse_line, problems));
  return problems->count > initial_count ? TREEFFT_SUCCESS : FAIL_ARGUMENT("%s has no tokens", path);
}
