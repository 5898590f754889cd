/* A results file is a suite file with additional columns, which this parses. */
#include "clients/bench/results_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/status.h"
#include "shared/support/keyword.h"

/* The first two are numbered as in `enum implementation`. The last two are recognised in a header, but not read. */
enum {
  TREEFFT_TIME = IMPLEMENTATION_TREEFFT,
  BASELINE_TIME = IMPLEMENTATION_BASELINE,
  STATUS,
  DEVICE,
  BASELINE_NAME,
  COPY_TIME,
  LIBRARY,
  COLUMN_COUNT
};

/* The baseline's column is named after its library, so it has no keyword. */
static const char *const column_names[] = {"treefft_us", "",        "status",  "device",
                                           "rival",      "copy_us", "library", nullptr};

struct results_reader {
  struct result_table *results;
  int cell_indices[COLUMN_COUNT]; /* -1 for a column that is absent */
};

static treefft_status parse_header(struct results_reader *reader, const struct cells *header) {
  static const char unit[] = "_us";
  int *cell_indices = reader->cell_indices;
  for (int index = 0; index < header->count; index++) {
    const char *name = header->texts[index];
    const int column = find_keyword(column_names, name, strlen(name));
    const int prefix_length = (int)strlen(name) - (int)strlen(unit);
    if (column == LIBRARY)
      return FAIL_ARGUMENT("these are a sweep's results, which only --sweep --svg draws");
    if (column >= 0) {
      cell_indices[column] = index;
    } else if (prefix_length > 0 && strcasecmp(name + prefix_length, unit) == 0) {
      char *baseline = reader->results->baseline;
      if (*baseline &&
          (strlen(baseline) != (size_t)prefix_length || strncasecmp(baseline, name, (size_t)prefix_length) != 0))
        return FAIL_ARGUMENT("there are times of two baselines, %s_us and %s", baseline, name);
      cell_indices[BASELINE_TIME] = index;
      snprintf(baseline, NAME_BYTES, "%.*s", prefix_length, name);
    }
  }
  return TREEFFT_SUCCESS;
}

static treefft_status parse_time(const char *text, double *seconds) {
  if (strcmp(text, "-") == 0)
    return TREEFFT_SUCCESS;
  char *end = nullptr;
  const double microseconds = strtod(text, &end);
  *seconds = 1e-6 * microseconds;
  const bool in_range = microseconds >= 1e-6 && microseconds <= 1e12;
  return !*end && in_range ? TREEFFT_SUCCESS : FAIL_ARGUMENT("time '%s' is neither microseconds nor a dash", text);
}

static treefft_status parse_row(struct results_reader *reader, const struct cells *cells) {
  const int *cell_indices = reader->cell_indices;
  if (cell_indices[TREEFFT_TIME] < 0 || cell_indices[BASELINE_TIME] < 0)
    return FAIL_ARGUMENT(
        "no header names treefft_us and a baseline's column, such as cufft_us: --plot takes what --tsv wrote");
  const char *texts[COLUMN_COUNT];
  for (int column = 0; column < COLUMN_COUNT; column++)
    texts[column] =
        cell_indices[column] >= 0 && cell_indices[column] < cells->count ? cells->texts[cell_indices[column]] : "";
  struct result_table *results = reader->results;
  if (results->count && strncmp(results->device, texts[DEVICE], NAME_BYTES - 1) != 0)
    return FAIL_ARGUMENT("there are results of two devices, '%s' and '%s'", results->device, texts[DEVICE]);
  snprintf(results->device, NAME_BYTES, "%s", texts[DEVICE]);
  struct result_row *rows = reallocarray(results->rows, results->count + 1, sizeof *rows);
  if (!rows)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for %zu rows", results->count + 1);
  results->rows = rows;
  struct result_row *row = &rows[results->count++];
  *row = (struct result_row){.failed = strcasecmp(texts[STATUS], "failed") == 0,
                             .baseline_is_treefft = strcasecmp(texts[BASELINE_NAME], "treefft") == 0};
  for (int column = TREEFFT_TIME; !row->failed && column <= BASELINE_TIME; column++)
    TRY(parse_time(texts[column], &row->seconds[column]));
  return TREEFFT_SUCCESS;
}

static treefft_status parse_line(void *context, bool is_header, const struct cells *cells) {
  return (is_header ? parse_header : parse_row)(context, cells);
}

treefft_status results_read_tsv(const char *path, struct result_table *results) {
  *results = (struct result_table){0};
  struct results_reader reader = {results, {-1, -1, -1, -1, -1, -1, -1}};
  struct suite suite;
  TRY(suite_read_with_parser(path, &suite, (struct column_parser){parse_line, &reader}));
  for (size_t row = 0; row < results->count; row++)
    results->rows[row].entry = suite.entries[row];
  free(suite.entries);
  return TREEFFT_SUCCESS;
}
