/* Suite files: a row for each problem, with its family, kind, precision, shape and batch. */
#pragma once

#include "clients/common/cli/cells.h"
#include "shared/token/token.h"

enum { FAMILY_BYTES = 32, SHAPE_BYTES = 192 };

struct suite_entry {
  char family[FAMILY_BYTES];
  treefft_problem problem; /* out of place, and not resolved */
  int64_t calls;           /* executions in one timing; zero if the row does not specify it */
};

struct suite {
  struct suite_entry *entries; /* the caller frees them */
  size_t count;
};

treefft_status suite_read(const char *path, struct suite *suite);

/* Receives each header and row before the suite reader parses it, in order to parse additional columns. */
struct column_parser {
  treefft_status (*parse)(void *context, bool is_header, const struct cells *cells);
  void *context;
};

treefft_status suite_read_with_parser(const char *path, struct suite *suite, struct column_parser parser);

/* A problem's cells in a suite file. */
struct problem_cells {
  char kind[TOKEN_KIND_BYTES];
  const char *precision;
  char shape[SHAPE_BYTES];
};

struct problem_cells format_problem_cells(const treefft_problem *problem);
/* Whether the entry's family is in the comma-separated `families`, and " family kind precision shape " contains
 * `filter`. A null argument matches every entry. */
bool suite_entry_matches(const struct suite_entry *entry, const char *families, const char *filter);
