/* Prints benchmark results as a table on standard output, and as tab-separated values. */
#pragma once

#include <stdio.h>

#include "clients/bench/results.h"

/* The widths of the text columns. */
struct column_widths {
  int family, kind, shape;
};

typedef void row_printer(const struct result_row *row, struct column_widths widths);

/* A formatted number, or a dash if it is missing. */
struct number_cell {
  char text[32];
};

struct number_cell format_number_cell(double value, int decimals);
/* Returns the prefix of the baseline's column names. */
const char *get_baseline_column_name(const struct result_table *results);
struct column_widths get_column_widths(const struct result_row *rows, size_t count);
/* Prints the problem's cells. If the row has no times, ends the line with the reason and returns false. */
bool print_problem_cells(const struct result_row *row, struct column_widths widths);
void print_problem_header(struct column_widths widths);
/* The same cells and their names for a TSV file, each followed by a tab. */
#define PROBLEM_TSV_HEADER "family\tkind\tprecision\tshape\tbatch\t"
void write_problem_tsv(FILE *file, const struct result_row *row);

void print_table_header(const struct result_table *results, struct column_widths widths);
row_printer print_table_row;
/* Prints the geometric means and the failure counts of each family and of all rows. */
void print_geometric_means(const struct result_table *results);
void write_results_tsv(FILE *file, const struct result_table *results);
