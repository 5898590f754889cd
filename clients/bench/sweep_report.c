/* Computes and prints a sweep's metrics. */
#include "clients/bench/sweep_report.h"

#include <math.h>

#include "clients/common/cli/timing_report.h"

double sweep_get_metric(const struct result_row *row, enum implementation implementation, enum metric metric) {
  const double seconds = row->seconds[implementation];
  if (seconds <= 0)
    return NAN;
  const treefft_problem *problem = &row->entry.problem;
  const struct problem_layouts layouts = get_problem_layouts(problem, 0, false);
  const double bytes = (double)(array_get_packed(layouts.input).bytes + array_get_packed(layouts.output).bytes);
  const double values[METRIC_COUNT] = {
      1e6 * seconds, 1e-9 * bytes / seconds,
      implementation == IMPLEMENTATION_COPY ? NAN : 1e-9 * count_operations(problem) / seconds,
      row->round_trip_errors[implementation]};
  return isfinite(values[metric]) ? values[metric] : NAN;
}

static struct number_cell format_metric(const struct result_row *row, enum implementation implementation,
                                        enum metric metric, int decimals) {
  const double value = sweep_get_metric(row, implementation, metric);
  struct number_cell cell = format_number_cell(value, decimals);
  if (metric == METRIC_ROUND_TRIP && !isnan(value))
    snprintf(cell.text, sizeof cell.text, "%.*e", decimals, value);
  return cell;
}

void print_sweep_header(const struct device_results *device, struct column_widths widths) {
  const struct result_table *results = &device->results;
  printf("treefft %s on %s (%s device %d)\n", treefft_version(), results->device, device->backend, device->index);
  print_problem_header(widths);
  for (enum implementation implementation = IMPLEMENTATION_TREEFFT; implementation <= IMPLEMENTATION_BASELINE;
       implementation++)
    printf("%7s_us %7s %7s %10s ",
           implementation == IMPLEMENTATION_BASELINE ? get_baseline_column_name(results) : "treefft", "GB/s", "GFLOP/s",
           "round_trip");
  printf("%6s\n", "ratio");
}

void print_sweep_row(const struct result_row *row, struct column_widths widths) {
  static const int cell_widths[METRIC_COUNT] = {10, 7, 7, 10};
  if (!print_problem_cells(row, widths))
    return;
  for (enum implementation implementation = IMPLEMENTATION_TREEFFT; implementation <= IMPLEMENTATION_BASELINE;
       implementation++)
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
      printf("%*s ", cell_widths[metric], format_metric(row, implementation, metric, 1).text);
  printf("%6s%s%s\n",
         format_number_cell(row_get_time_ratio(row, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT), 2).text,
         *row->note ? "  " : "", row->note);
}

static void write_line(FILE *file, const struct device_results *device, const struct result_row *row,
                       enum implementation implementation) {
  const char *const libraries[IMPLEMENTATION_COUNT] = {"treefft", device->results.baseline, "copy"};
  if (implementation != IMPLEMENTATION_TREEFFT && row->seconds[implementation] <= 0)
    return;
  write_problem_tsv(file, row);
  fputs(libraries[implementation], file);
  for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
    fprintf(file, "\t%s", format_metric(row, implementation, metric, 3).text);
  fprintf(file, "\t%s\t%s\t%d\t%s\n", row_get_status_name(row), device->backend, device->index, device->results.device);
}

void write_sweep_results_tsv(FILE *file, const struct sweep *sweep) {
  fputs(PROBLEM_TSV_HEADER "library\tus\tgb_per_s\tgflop_per_s\tround_trip\tstatus\tbackend\tindex\tdevice\n", file);
  for (const struct device_results *device = sweep->devices; device < sweep->devices + sweep->count; device++)
    for (size_t row = 0; row < device->results.count; row++)
      for (enum implementation implementation = 0; implementation < IMPLEMENTATION_COUNT; implementation++)
        write_line(file, device, &device->results.rows[row], implementation);
}
