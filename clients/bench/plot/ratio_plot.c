/* Plots the baseline's time divided by treefft's, with a band for each family and a dot for each problem. The scale is
 * logarithmic, so a slowdown and a speedup by the same factor are equally far from 1. */
#include "clients/bench/plot/ratio_plot.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "clients/bench/plot/svg.h"
#include "clients/bench/report.h"

/* In pixels. */
enum {
  TOP = 88,
  BAND_HEIGHT = 40,
  TOTAL_BAND_HEIGHT = 28,
  FOOTER_HEIGHT = 34,
  INSET = 7,
  CHARACTER_WIDTH = 8,
  COLUMN_WIDTH = 54,
  TICK_SPACE = 44
};
enum { RIGHT = SVG_WIDTH - SVG_MARGIN };

static struct ratio_summary summarise_ratios(const struct result_table *results, const char *family) {
  return results_summarise(results, family, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT);
}

/* Counts the rows with a ratio whose baseline is treefft's own plan without callbacks. */
static int count_callback_rows(const struct result_table *results, const char *family) {
  int count = 0;
  /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a table with rows has a non-null `rows`. */
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++)
    count += row->baseline_is_treefft && row_is_in_family(row, family) &&
             row_get_time_ratio(row, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT) > 0;
  return count;
}

/* Whether the family has rows to which the title does not apply. */
static bool needs_footnote(const struct result_table *results, const char *family) {
  return count_callback_rows(results, family) &&
         count_callback_rows(results, nullptr) < summarise_ratios(results, nullptr).count;
}

static void draw_dots(FILE *file, const struct result_table *results, const char *family,
                      const struct plot_scale *scale, double top) {
  /* Dots descend in the suite's order, so equal ratios do not hide each other. */
  const struct plot_scale vertical_scale = {-0.5, summarise_ratios(results, family).count - 0.5, top + INSET - 2,
                                            top + BAND_HEIGHT - INSET + 2, false};
  int drawn = 0;
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++) {
    const double ratio = row_get_time_ratio(row, IMPLEMENTATION_BASELINE, IMPLEMENTATION_TREEFFT);
    if (ratio <= 0 || !row_is_in_family(row, family))
      continue;
    const struct problem_cells cells = format_problem_cells(&row->entry.problem);
    svg_draw_dot(file, scale_get_position(scale, ratio), scale_get_position(&vertical_scale, drawn++), 3.5,
                 ratio < 1 ? "orange" : "blue", "%s %s %s, batch %zu: %.2f", cells.kind, cells.precision, cells.shape,
                 row->entry.problem.batch, ratio);
  }
}

/* A null family draws the summary of all rows, without dots. */
static void draw_family(FILE *file, const struct result_table *results, const char *family,
                        const struct plot_scale *scale, double top) {
  const struct ratio_summary summary = summarise_ratios(results, family);
  const double height = family ? BAND_HEIGHT : TOTAL_BAND_HEIGHT;
  const double text_y = top + height / 2 + 4.5;
  svg_draw_text(file, SVG_MARGIN + INSET, text_y, family ? "ink" : "ink bold", "%s%s", family ? family : "all",
                needs_footnote(results, family) ? "*" : "");
  if (family)
    draw_dots(file, results, family, scale, top);
  if (summary.count) {
    const double x = scale_get_position(scale, summary.mean);
    svg_draw_line(file, x, top + 4, x, top + height - 4, "ink thick");
  }
  svg_draw_text(file, RIGHT - INSET - COLUMN_WIDTH, text_y,
                summary.count && summary.mean < 1 ? "orange bold end" : "ink bold end", "%s",
                format_number_cell(summary.mean, 2).text);
  svg_draw_text(file, RIGHT - INSET, text_y, summary.count && summary.minimum < 1 ? "orange end" : "ink end", "%s",
                format_number_cell(summary.minimum, 2).text);
}

static void draw_tick(FILE *file, const struct plot_scale *scale, double ratio, double bottom) {
  if (ratio < scale->low || ratio > scale->high)
    return;
  const double x = scale_get_position(scale, ratio);
  svg_draw_line(file, x, TOP, x, bottom + 4, ratio == 1 ? "ink" : "faint");
  svg_draw_text(file, x, bottom + 18, ratio == 1 ? "ink bold middle" : "muted middle", "%.3g", ratio);
}

/* Ticks are at powers of two. Some are omitted where they would overlap, and midpoints are added where there is space.
 */
static void draw_axis(FILE *file, const struct plot_scale *scale, double bottom) {
  const double octave = scale_get_position(scale, 2) - scale_get_position(scale, 1);
  const int step = (int)ceil(TICK_SPACE / octave);
  for (int power = (int)floor(log2(scale->low) / step) * step; ldexp(1, power) <= scale->high; power += step) {
    draw_tick(file, scale, ldexp(1, power), bottom);
    if (octave > 2.5 * TICK_SPACE)
      draw_tick(file, scale, ldexp(1.5, power), bottom);
  }
}

static void draw_heading(FILE *file, const struct result_table *results, const struct plot_scale *scale) {
  const char *baseline = results_get_display_name(results, IMPLEMENTATION_BASELINE);
  const struct ratio_summary all = summarise_ratios(results, nullptr);
  const size_t untimed = results->count - (size_t)all.count - (size_t)all.failed;
  char missing[96] = "";
  if (all.failed || untimed)
    snprintf(missing, sizeof missing, " Not shown: %d failed, %zu without a ratio.", all.failed, untimed);
  const char *device_prefix = *results->device ? " on " : "";
  const bool only_callbacks = all.count && count_callback_rows(results, nullptr) == all.count;
  if (only_callbacks)
    svg_draw_text(file, SVG_MARGIN, 30, "ink title", "treefft's time without callbacks over its time with them%s%s",
                  device_prefix, results->device);
  else
    svg_draw_text(file, SVG_MARGIN, 30, "ink title", "%s's time over treefft's%s%s", baseline, device_prefix,
                  results->device);
  if (needs_footnote(results, nullptr))
    svg_draw_text(file, SVG_MARGIN, 65, "muted", "* With callbacks, the baseline is treefft without them, not %s.",
                  baseline);
  svg_draw_text(file, SVG_MARGIN, 50, "muted", "A dot for each problem (%d), and a bar at each geometric mean.%s",
                all.count, missing);
  const double parity_x = scale_get_position(scale, 1);
  svg_draw_text(file, parity_x - INSET, TOP - 9, "orange bold end", "← %s is faster",
                only_callbacks ? "without" : baseline);
  svg_draw_text(file, parity_x + INSET, TOP - 9, "blue bold", "%s is faster →", only_callbacks ? "with" : "treefft");
  svg_draw_text(file, RIGHT - INSET - COLUMN_WIDTH, TOP - 9, "muted end", "mean");
  svg_draw_text(file, RIGHT - INSET, TOP - 9, "muted end", "worst");
}

void write_ratio_plot(FILE *file, const struct result_table *results) {
  const struct result_row *end = results->rows + results->count;
  int family_count = 0;
  size_t label_length = strlen("all");
  for (const struct result_row *row = results->rows; row < end; row++) {
    family_count += row_is_first_of_family(results, row);
    label_length = MAX(label_length, strlen(row->entry.family) + row->baseline_is_treefft);
  }
  /* Each side of 1 spans at least a factor of two, and at least a quarter of the other side's width. */
  const struct ratio_summary all = summarise_ratios(results, nullptr);
  const double max_slowdown = fmax(all.count ? 1 / all.minimum : 1, 2), max_speedup = fmax(all.maximum, 2);
  const struct plot_scale scale = {
      1 / (1.06 * fmax(max_slowdown, pow(max_speedup, 0.25))), 1.06 * fmax(max_speedup, pow(max_slowdown, 0.25)),
      (double)(SVG_MARGIN + 3 * INSET + CHARACTER_WIDTH * label_length), RIGHT - INSET - 2 * COLUMN_WIDTH, true};
  const double total_top = TOP + family_count * BAND_HEIGHT;
  svg_begin(file, total_top + TOTAL_BAND_HEIGHT + FOOTER_HEIGHT);
  draw_heading(file, results, &scale);
  for (int band = 0; band < family_count; band += 2)
    svg_draw_rectangle(file, SVG_MARGIN, TOP + band * BAND_HEIGHT, RIGHT - SVG_MARGIN, BAND_HEIGHT, "band");
  svg_draw_line(file, SVG_MARGIN, total_top, RIGHT, total_top, "muted");
  draw_axis(file, &scale, total_top + TOTAL_BAND_HEIGHT);
  int band = 0;
  for (const struct result_row *row = results->rows; row < end; row++)
    if (row_is_first_of_family(results, row))
      draw_family(file, results, row->entry.family, &scale, TOP + BAND_HEIGHT * band++);
  draw_family(file, results, nullptr, &scale, total_top);
  svg_end(file);
}
