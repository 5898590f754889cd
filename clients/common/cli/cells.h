/* The cells of one line of a delimited text file, quoted as in RFC 4180. */
#pragma once

#include <stdio.h>

#include "treefft/treefft.h"

enum { MAX_CELLS = 64 };

struct cells {
  const char *texts[MAX_CELLS]; /* without quotes or surrounding blanks */
  int count;                    /* up to the last cell that is not empty; zero for a blank line or a comment */
};

/* Splits the line in place. Cells from index `column_count` on may begin a trailing comment with '#'. */
treefft_status cells_split(char *line, int column_count, struct cells *cells);
/* Writes the text, with quotes if cells_split() would otherwise change it. */
void cell_write(FILE *file, const char *text);
