/* Collects, reads and writes timings. */
#include "clients/calibrate/timings.h"

#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/cells.h"
#include "clients/common/cli/text_file.h"
#include "clients/common/status.h"
#include "shared/token/token.h"

static bool problems_are_equal(const treefft_problem *a, const treefft_problem *b) {
  char tokens[2][TOKEN_BYTES];
  token_format(a, tokens[0]);
  token_format(b, tokens[1]);
  return strcmp(tokens[0], tokens[1]) == 0;
}

treefft_status timing_list_append(struct timing_list *list, const treefft_timing *timing) {
  treefft_timing *const timings = reallocarray(list->timings, list->count + 1, sizeof *timings);
  list->timings = timings ? timings : list->timings;
  /* One allocation holds the plan and then, whether it is used or not, the problem. */
  const size_t plan_bytes = (strlen(timing->plan) / alignof(treefft_problem) + 1) * alignof(treefft_problem);
  char *const plan = timings ? malloc(plan_bytes + sizeof(treefft_problem)) : nullptr;
  if (!plan)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu timings)", list->count + 1);
  memcpy(plan, timing->plan, strlen(timing->plan) + 1);
  const treefft_problem *problem = memcpy(plan + plan_bytes, timing->problem, sizeof *problem);
  if (list->count && problems_are_equal(timings[list->count - 1].problem, problem))
    problem = timings[list->count - 1].problem;
  timings[list->count++] = (treefft_timing){problem, plan, timing->seconds};
  return TREEFFT_SUCCESS;
}

void timing_list_free(struct timing_list *list) {
  for (size_t i = 0; i < list->count; i++)
    free((void *)list->timings[i].plan);
  free(list->timings);
}

static treefft_status parse_timing(void *list, char *line) {
  struct cells cells;
  TRY(cells_split(line, 3, &cells));
  if (!cells.count)
    return TREEFFT_SUCCESS;
  if (cells.count != 3)
    return FAIL_ARGUMENT("the row has %d cells; it needs a token, a plan and seconds", cells.count);
  char *end = nullptr;
  const double seconds = strtod(cells.texts[2], &end);
  if (*end || !(seconds > 0))
    return FAIL_ARGUMENT("the seconds are \"%.40s\", which is not a positive number", cells.texts[2]);
  treefft_problem problem;
  TRY(token_parse(cells.texts[0], &problem));
  return timing_list_append(list, &(treefft_timing){&problem, cells.texts[1], seconds});
}

treefft_status timing_list_read(struct timing_list *list, const char *path) {
  return text_file_parse_lines(path, parse_timing, list);
}

void timing_list_write(FILE *file, const void *context) {
  const struct timing_list *const list = context;
  for (const treefft_timing *timing = list->timings; timing < list->timings + list->count; timing++) {
    char token[TOKEN_BYTES];
    token_format(timing->problem, token);
    fprintf(file, "%s\t", token);
    cell_write(file, timing->plan);
    fprintf(file, "\t%.5g\n", timing->seconds);
  }
}
