/* Prints benchmark results. `copies` is a time divided by the plain copy's, and `ratio` is the baseline's time divided
 * by treefft's. */
#include "clients/bench/report.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* A value that derives from a missing time is zero, infinite or NaN. */
struct number_cell format_number_cell(double value, int decimals) {
  struct number_cell cell = {"-"};
  if (value > 0 && isfinite(value))
    snprintf(cell.text, sizeof cell.text, "%.*f", decimals, value);
  return cell;
}

static struct number_cell format_microseconds(const struct result_row *row, enum implementation implementation,
                                              int decimals) {
  return format_number_cell(1e6 * row->seconds[implementation], decimals);
}

struct column_widths get_column_widths(const struct result_row *rows, size_t count) {
  struct column_widths widths = {8, 4, 12};
  for (const struct result_row *row = rows; row < rows + count; row++) {
    const struct problem_cells cells = format_problem_cells(&row->entry.problem);
    widths.family = MAX(widths.family, (int)strlen(row->entry.family));
    widths.kind = MAX(widths.kind, (int)strlen(cells.kind));
    widths.shape = MAX(widths.shape, (int)strlen(cells.shape));
  }
  return widths;
}

void print_problem_header(struct column_widths widths) {
  printf("%-*s %-*s %-9s %-*s %8s ", widths.family, "family", widths.kind, "kind", "precision", widths.shape, "shape",
         "batch");
}

bool print_problem_cells(const struct result_row *row, struct column_widths widths) {
  const struct problem_cells cells = format_problem_cells(&row->entry.problem);
  printf("%-*s %-*s %-9s %-*s %8zu ", widths.family, row->entry.family, widths.kind, cells.kind, cells.precision,
         widths.shape, cells.shape, row->entry.problem.batch);
  if (row->failed || row->skipped)
    printf("%s: %s\n", row->failed ? "FAILED" : "SKIPPED", row->note);
  return !row->failed && !row->skipped;
}

void write_problem_tsv(FILE *file, const struct result_row *row) {
  const struct problem_cells cells = format_problem_cells(&row->entry.problem);
  cell_write(file, row->entry.family);
  fprintf(file, "\t%s\t%s\t%s\t%zu\t", cells.kind, cells.precision, cells.shape, row->entry.problem.batch);
}

const char *get_baseline_column_name(const struct result_table *results) {
  return *results->baseline ? results->baseline : "peer";
}

void print_table_header(const struct result_table *results, struct column_widths widths) {
  print_problem_header(widths);
  printf("%9s %6s_us %10s %7s %6s %8s %8s\n", "copy_us", get_baseline_column_name(results), "treefft_us", "copies",
         "ratio", "error", "plan_ms");
}

void print_table_row(const struct result_row *row, struct column_widths widths) {
  if (print_problem_cells(row, widths))
    printf("%9s %9s %10s %7s %6s %8.1e %8.1f%s%s\n", format_microseconds(row, IMPLEMENTATION_COPY, 1).text,
           format_microseconds(row, IMPLEMENTATION_BASELINE, 1).text,
           format_microseconds(row, IMPLEMENTATION_TREEFFT, 1).text,
           format_number_cell(row_get_time_ratio(row, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_COPY), 2).text,
           format_number_cell(row_get_time_ratio(row, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT), 2).text,
           row->error, 1e3 * row->plan_seconds, *row->note ? "  " : "", row->note);
}

static void print_family_means(const struct result_table *results, const char *family) {
  const struct ratio_summary timed = results_summarise(results, family, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_TREEFFT);
  const struct ratio_summary baseline =
      results_summarise(results, family, IMPLEMENTATION_BASELINE, IMPLEMENTATION_COPY);
  const struct ratio_summary treefft = results_summarise(results, family, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_COPY);
  const struct ratio_summary ratio =
      results_summarise(results, family, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT);
  printf("%-11s %6d %6d %13s %14s %6s %6s\n", family ? family : "all", timed.count, timed.failed,
         format_number_cell(baseline.mean, 2).text, format_number_cell(treefft.mean, 2).text,
         format_number_cell(ratio.mean, 2).text, format_number_cell(ratio.minimum, 2).text);
}

void print_geometric_means(const struct result_table *results) {
  printf("\nGeometric means\n%-11s %6s %6s %6s_copies %14s %6s %6s\n", "family", "timed", "failed",
         get_baseline_column_name(results), "treefft_copies", "ratio", "worst");
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++)
    if (row_is_first_of_family(results, row))
      print_family_means(results, row->entry.family);
  print_family_means(results, nullptr);
}

static const char *get_baseline_name(const struct result_table *results, const struct result_row *row) {
  if (row->seconds[IMPLEMENTATION_BASELINE] <= 0)
    return "-";
  return row->baseline_is_treefft ? "treefft" : results->baseline;
}

void write_results_tsv(FILE *file, const struct result_table *results) {
  fprintf(file, PROBLEM_TSV_HEADER "copy_us\t%s_us\ttreefft_us\tcopies\tratio\terror\tplan_ms\tstatus\tdevice\trival\n",
          get_baseline_column_name(results));
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++) {
    write_problem_tsv(file, row);
    fprintf(file, "%s\t%s\t%s\t%s\t%s\t%.2e\t%.2f\t%s\t%s\t%s\n", format_microseconds(row, IMPLEMENTATION_COPY, 2).text,
            format_microseconds(row, IMPLEMENTATION_BASELINE, 2).text,
            format_microseconds(row, IMPLEMENTATION_TREEFFT, 2).text,
            format_number_cell(row_get_time_ratio(row, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_COPY), 3).text,
            format_number_cell(row_get_time_ratio(row, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT), 3).text,
            row->error, 1e3 * row->plan_seconds, row_get_status_name(row), results->device,
            get_baseline_name(results, row));
  }
}
