/* Parses the rows of a suite file into problems. */
#include "clients/common/cli/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/flags.h"
#include "clients/common/cli/text_file.h"
#include "clients/common/status.h"
#include "shared/support/keyword.h"

/* The columns from LAYOUT on are optional, and need a header. */
enum { FAMILY, KIND, PRECISION, SHAPE, BATCH, LAYOUT, CALLS, OPTIONS, COLUMNS };

static const char *const columns[] = {"family", "kind",  "precision", "shape", "batch",
                                      "layout", "calls", "options",   nullptr};
enum { PACKED, INTERLEAVED, STRIDED, PADDED };
static const char *const layouts[] = {"packed", "interleaved", "strided", "padded", nullptr};

struct problem_cells format_problem_cells(const treefft_problem *problem) {
  struct problem_cells cells = {.precision = token_precisions[problem->precision]};
  token_format_kind(problem, cells.kind);
  for (int axis = 0; axis < problem->rank; axis++) {
    const size_t length = strlen(cells.shape);
    snprintf(cells.shape + length, SHAPE_BYTES - length, "%s%zu", axis ? "x" : "", problem->shape[axis]);
  }
  return cells;
}

struct suite_reader {
  struct suite *suite;
  struct column_parser parser;
  int cell_indices[COLUMNS]; /* by column; MAX_CELLS if the file lacks it */
  int cell_count;            /* of the header, or of a row in a file without one */
};

static int find_word(const char *const keywords[], const char *word) {
  return find_keyword(keywords, word, strlen(word));
}

static int find_column(const struct cells *header, int column, int first_index) {
  for (int index = first_index; index < header->count; index++)
    if (find_word(columns, header->texts[index]) == column)
      return index;
  return MAX_CELLS;
}

static treefft_status parse_header(const struct cells *header, struct suite_reader *reader) {
  reader->cell_count = header->count;
  for (int column = 0; column < COLUMNS; column++) {
    const int index = reader->cell_indices[column] = find_column(header, column, 0);
    if (index == MAX_CELLS && column < LAYOUT)
      return FAIL_ARGUMENT("the header has no column '%s'", columns[column]);
    if (find_column(header, column, index + 1) != MAX_CELLS)
      return FAIL_ARGUMENT("the header has two columns '%s'", columns[column]);
  }
  return TREEFFT_SUCCESS;
}

static bool parse_sizes(const char *text, const char *separators, size_t *sizes, int *count) {
  struct integer_list list = {0};
  bool valid = integer_list_parse(text, separators, &list);
  for (*count = 0; *count < list.count; ++*count) {
    valid = valid && list.values[*count] > 0;
    sizes[*count] = (size_t)list.values[*count];
  }
  return valid;
}

/* `interleaved` makes the batch the fastest axis, `strided` uses every second element, and `padded` adds two elements
 * to each row. */
static void set_named_layout(treefft_layout *layout, struct strided_array packed, int kind) {
  int64_t stride = kind == INTERLEAVED ? packed.extents[0] : kind == STRIDED ? 2 : 1;
  for (int axis = packed.rank - 1; axis > 0; axis--) {
    layout->strides[axis - 1] = stride;
    stride *= packed.extents[axis] + (kind == PADDED && axis == packed.rank - 1 ? 2 : 0);
  }
  layout->batch_stride = kind == INTERLEAVED ? 1 : stride;
}

static treefft_status parse_entry(const struct cells *cells, const struct suite_reader *reader,
                                  struct suite_entry *entry) {
  const char *row[COLUMNS];
  for (int column = 0; column < COLUMNS; column++) {
    const int index = reader->cell_indices[column];
    row[column] = index < cells->count ? cells->texts[index] : "";
    if (!*row[column] && column < LAYOUT)
      return FAIL_ARGUMENT("the row has no %s (a line that is not a row needs # in front)", columns[column]);
  }
  if (cells->count > reader->cell_count)
    return FAIL_ARGUMENT(
        "the row has %d cells for %d columns, which leaves '%s' over: write a shape as 64x48, and name "
        "further columns in a header",
        cells->count, reader->cell_count, cells->texts[cells->count - 1]);
  const int precision = find_word(token_precisions, row[PRECISION]);
  if (precision < 0)
    return FAIL_ARGUMENT("precision '%s' is not half, bfloat16, single or double", row[PRECISION]);
  *entry = (struct suite_entry){.problem.precision = (treefft_precision)precision};
  if (snprintf(entry->family, FAMILY_BYTES, "%s", row[FAMILY]) >= FAMILY_BYTES)
    return FAIL_ARGUMENT("family '%s' is longer than %d bytes", row[FAMILY], FAMILY_BYTES - 1);
  if (strchr(row[FAMILY], '\t'))
    return FAIL_ARGUMENT("family '%s' has a tab, which would shift the columns of the results", row[FAMILY]);
  if (!parse_sizes(row[SHAPE], "xX", entry->problem.shape, &entry->problem.rank))
    return FAIL_ARGUMENT("shape '%s' is not 1 to %d positive lengths, such as 64x48", row[SHAPE], TREEFFT_MAX_RANK);
  int value_count = 0;
  if (!parse_sizes(row[BATCH], "", &entry->problem.batch, &value_count))
    return FAIL_ARGUMENT("batch '%s' is not a positive number in plain digits", row[BATCH]);
  size_t calls = 0;
  if (*row[CALLS] && !parse_sizes(row[CALLS], "", &calls, &value_count))
    return FAIL_ARGUMENT("calls '%s' is not a positive number in plain digits", row[CALLS]);
  entry->calls = (int64_t)calls;
  TRY(token_set_kind(&entry->problem, row[KIND]));
  TRY(add_error_context("options", token_apply_groups(row[OPTIONS], &entry->problem)));
  if (layout_has_function_callback(&entry->problem))
    return FAIL_ARGUMENT("options '%s': a row can have source callbacks, but no function callbacks", row[OPTIONS]);
  const int layout = *row[LAYOUT] ? find_word(layouts, row[LAYOUT]) : PACKED;
  if (layout < 0)
    return FAIL_ARGUMENT("layout '%s' is not packed, interleaved, strided or padded", row[LAYOUT]);
  treefft_problem resolved = entry->problem;
  TRY(layout_resolve(&resolved));
  for (enum array_role role = ARRAY_INPUT; layout != PACKED && role <= ARRAY_OUTPUT; role++)
    set_named_layout(role == ARRAY_INPUT ? &entry->problem.input : &entry->problem.output,
                     layout_get_array(&resolved, role), layout);
  return TREEFFT_SUCCESS;
}

static treefft_status parse_line(void *context, char *line) {
  struct suite_reader *const reader = context;
  struct suite *const suite = reader->suite;
  struct cells cells;
  TRY(cells_split(line, reader->cell_count, &cells));
  if (!cells.count)
    return TREEFFT_SUCCESS;
  const bool is_header = find_column(&cells, SHAPE, 0) != MAX_CELLS;
  if (reader->parser.parse)
    TRY(reader->parser.parse(reader->parser.context, is_header, &cells));
  if (is_header)
    return parse_header(&cells, reader);
  struct suite_entry *entries = reallocarray(suite->entries, suite->count + 1, sizeof *entries);
  if (!entries)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for %zu rows", suite->count + 1);
  suite->entries = entries;
  return parse_entry(&cells, reader, &entries[suite->count++]);
}

treefft_status suite_read(const char *path, struct suite *suite) {
  return suite_read_with_parser(path, suite, (struct column_parser){0});
}

treefft_status suite_read_with_parser(const char *path, struct suite *suite, struct column_parser parser) {
  *suite = (struct suite){0};
  struct suite_reader reader = {
      suite, parser, {FAMILY, KIND, PRECISION, SHAPE, BATCH, MAX_CELLS, MAX_CELLS, MAX_CELLS}, BATCH + 1};
  const treefft_status status = text_file_parse_lines(path, parse_line, &reader);
  if (status) {
    free(suite->entries);
    *suite = (struct suite){0};
    return status;
  }
  return suite->count ? TREEFFT_SUCCESS : FAIL_ARGUMENT("%s has no rows", path);
}

bool suite_entry_matches(const struct suite_entry *entry, const char *families, const char *filter) {
  const struct problem_cells cells = format_problem_cells(&entry->problem);
  char label[FAMILY_BYTES + TOKEN_KIND_BYTES + SHAPE_BYTES + 32];
  snprintf(label, sizeof label, " %s %s %s %s ", entry->family, cells.kind, cells.precision, cells.shape);
  return (!families || find_in_delimited_list(entry->family, families, ',') >= 0) && (!filter || strstr(label, filter));
}
