/* Draws a grid of panels for each device: a column for each rank, a row for each metric, and a curve for each
 * implementation. */
#include "clients/bench/plot/sweep_plot.h"

#include <math.h>
#include <sys/param.h>

#include "clients/bench/plot/svg.h"

/* In pixels. */
enum {
  HEADER_HEIGHT = 62,
  PANEL_HEIGHT = 120,
  CAPTION_HEIGHT = 32,
  FOOTER_HEIGHT = 44,
  LEFT = 72,
  GAP = 18,
  TICK_SPACE = 30,
  LEGEND_ITEM_WIDTH = 112
};
enum {
  RIGHT = SVG_WIDTH - SVG_MARGIN,
  PANEL_ROWS = 3,
  DEVICE_HEIGHT = HEADER_HEIGHT + PANEL_ROWS * (CAPTION_HEIGHT + PANEL_HEIGHT) + FOOTER_HEIGHT,
  MAX_TICKS = 5
};

static const char *const captions[METRIC_COUNT] = {"Time, µs", "GB/s", "GFLOP/s", "Round-trip error"};
static const char *const colours[IMPLEMENTATION_COUNT] = {"blue", "orange", "muted"};
static const char *const strokes[IMPLEMENTATION_COUNT] = {"blue thick", "orange thick", "muted dashed"};

/* The vertical axis that a row of panels shares. Ticks are `step` apart, in decades if the scale is logarithmic. */
struct y_axis {
  enum metric metric;
  struct plot_scale scale;
  double step;
};

static struct y_axis make_y_axis(const struct result_table *results, enum metric metric, double top) {
  double minimum = INFINITY, maximum = 0;
  for (size_t row = 0; row < results->count; row++)
    for (enum implementation implementation = 0; implementation < IMPLEMENTATION_COUNT; implementation++) {
      const double value = sweep_get_metric(&results->rows[row], implementation, metric);
      minimum = value > 0 ? fmin(minimum, value) : minimum;
      maximum = fmax(maximum, value);
    }
  if (maximum == 0)
    minimum = maximum = 1;
  /* A linear axis from zero shows differences at their true size, but a wide range needs a logarithmic one. */
  if (maximum > 30 * minimum) {
    const double low = floor(log10(minimum)), decades = ceil(log10(maximum)) - low, step = ceil(decades / MAX_TICKS);
    return (struct y_axis){
        metric, {pow(10, low), pow(10, low + ceil(decades / step) * step), top + PANEL_HEIGHT, top, true}, step};
  }
  const double unit = pow(10, floor(log10(maximum / MAX_TICKS)));
  const double units = maximum / MAX_TICKS / unit;
  const double step = unit * (units <= 2 ? 2 : units <= 5 ? 5 : 10);
  return (struct y_axis){metric, {0, ceil(maximum / step) * step, top + PANEL_HEIGHT, top, false}, step};
}

static void draw_grid_lines(FILE *file, const struct y_axis *axis, const struct plot_scale *x_scale, bool labelled) {
  const struct plot_scale *scale = &axis->scale;
  const long ticks = lround((scale->logarithmic ? log10(scale->high / scale->low) : scale->high) / axis->step);
  for (long tick = 0; tick <= ticks; tick++) {
    const double distance = (double)tick * axis->step;
    const double value = scale->logarithmic ? scale->low * pow(10, distance) : distance;
    const double y = scale_get_position(scale, value);
    svg_draw_line(file, x_scale->from, y, x_scale->to, y, tick ? "faint" : "muted");
    if (labelled)
      svg_draw_text(file, x_scale->from - 6, y + 4, "muted small end", "%g", value);
  }
}

/* The results of one rank, in ascending order of length. */
struct panel_column {
  const struct result_row *first, *end;
  struct plot_scale scale; /* of lengths */
};

static double get_length(const struct result_row *row) { return (double)row->entry.problem.shape[0]; }

static void draw_x_axis(FILE *file, const struct panel_column *column, double bottom) {
  static const char *const names[SWEEP_RANKS] = {"1D: N", "2D: N × N", "3D: N × N × N"};
  static const char *const prefixes[] = {"", "K", "M", "G", "T"};
  const struct plot_scale *scale = &column->scale;
  const int step = (int)ceil(TICK_SPACE / (scale_get_position(scale, 2) - scale_get_position(scale, 1)));
  for (ptrdiff_t index = 0; index < column->end - column->first; index += step) {
    const double length = get_length(column->first + index), x = scale_get_position(scale, length);
    const int power = ilogb(length);
    svg_draw_line(file, x, bottom, x, bottom + 4, "muted");
    svg_draw_text(file, x, bottom + 17, "muted small middle", "%d%s", 1 << power % 10, prefixes[power / 10]);
  }
  svg_draw_text(file, (scale->from + scale->to) / 2, bottom + 35, "ink middle", "%s",
                names[column->first->entry.problem.rank - 1]);
}

/* A missing measurement leaves a gap in the curve. */
static void draw_curve(FILE *file, const struct result_table *results, const struct y_axis *axis,
                       const struct panel_column *column, enum implementation implementation) {
  double last_x = NAN, last_y = NAN;
  for (const struct result_row *row = column->first; row < column->end; row++) {
    const double value = sweep_get_metric(row, implementation, axis->metric);
    const double x = scale_get_position(&column->scale, get_length(row)), y = scale_get_position(&axis->scale, value);
    if (isfinite(y) && isfinite(last_y))
      svg_draw_line(file, last_x, last_y, x, y, strokes[implementation]);
    if (isfinite(y))
      svg_draw_dot(file, x, y, implementation == IMPLEMENTATION_COPY ? 1 : 2.5, colours[implementation],
                   "%s, %s, batch %zu: %.4g", results_get_display_name(results, implementation),
                   format_problem_cells(&row->entry.problem).shape, row->entry.problem.batch, value);
    last_x = x;
    last_y = y;
  }
}

static int find_columns(const struct result_table *results, struct panel_column columns[SWEEP_RANKS]) {
  int count = 0;
  for (const struct result_row *row = results->rows; row < results->rows + results->count; row++) {
    if (row_is_first_of_family(results, row))
      columns[count++].first = row;
    columns[MAX(count - 1, 0)].end = row + 1;
  }
  for (int i = 0; i < count; i++) {
    const double pitch = (double)(RIGHT - LEFT + GAP) / count;
    columns[i].scale =
        (struct plot_scale){get_length(columns[i].first) / M_SQRT2, get_length(columns[i].end - 1) * M_SQRT2,
                            LEFT + i * pitch, LEFT + (i + 1) * pitch - GAP, true};
  }
  return count;
}

static void draw_heading(FILE *file, const struct device_results *device, double top) {
  const struct result_table *results = &device->results;
  const treefft_problem *problem = &results->rows->entry.problem;
  const struct problem_cells cells = format_problem_cells(problem);
  const int failed = results_summarise(results, nullptr, IMPLEMENTATION_TREEFFT, IMPLEMENTATION_COPY).failed;
  const bool fixed_batch = results->count > 1 && problem->batch == results->rows[1].entry.problem.batch;
  char failures[32] = "";
  if (failed)
    snprintf(failures, sizeof failures, "; %d failed", failed);
  svg_draw_text(file, SVG_MARGIN, top + 30, "ink title", "%s (%s device %d)", results->device, device->backend,
                device->index);
  svg_draw_text(file, SVG_MARGIN, top + 50, "muted", "%s, %s, %s place, batches of %zu %s%s", cells.kind,
                cells.precision, problem->in_place ? "in" : "out of",
                fixed_batch ? problem->batch : (size_t)get_element_count(problem),
                !fixed_batch         ? "elements"
                : problem->batch > 1 ? "transforms"
                                     : "transform",
                failures);
  double x = RIGHT - IMPLEMENTATION_COUNT * LEGEND_ITEM_WIDTH;
  for (enum implementation implementation = 0; implementation < IMPLEMENTATION_COUNT; implementation++) {
    if (implementation == IMPLEMENTATION_BASELINE && !*results->baseline)
      continue;
    svg_draw_line(file, x, top + 46, x + 24, top + 46, strokes[implementation]);
    svg_draw_text(file, x + 30, top + 50, "ink", "%s", results_get_display_name(results, implementation));
    x += LEGEND_ITEM_WIDTH;
  }
}

static void draw_device(FILE *file, const struct device_results *device, enum metric rate, double top) {
  const enum metric metrics[PANEL_ROWS] = {METRIC_MICROSECONDS, rate, METRIC_ROUND_TRIP};
  const struct result_table *results = &device->results;
  struct panel_column columns[SWEEP_RANKS];
  const int count = find_columns(results, columns);
  draw_heading(file, device, top);
  for (int panel_row = 0; panel_row < PANEL_ROWS; panel_row++) {
    const struct y_axis axis =
        make_y_axis(results, metrics[panel_row],
                    top + HEADER_HEIGHT + CAPTION_HEIGHT + panel_row * (CAPTION_HEIGHT + PANEL_HEIGHT));
    svg_draw_text(file, LEFT, axis.scale.to - 8, "ink bold", "%s", captions[axis.metric]);
    for (const struct panel_column *column = columns; column < columns + count; column++) {
      draw_grid_lines(file, &axis, &column->scale, column == columns);
      for (int implementation = IMPLEMENTATION_COUNT - 1; implementation >= 0; implementation--)
        draw_curve(file, results, &axis, column, (enum implementation)implementation);
      if (panel_row == PANEL_ROWS - 1)
        draw_x_axis(file, column, axis.scale.from);
    }
  }
}

void write_sweep_plot(FILE *file, const struct sweep *sweep, enum metric rate) {
  svg_begin(file, (double)(sweep->count * DEVICE_HEIGHT + SVG_MARGIN));
  for (size_t device = 0; device < sweep->count; device++)
    if (sweep->devices[device].results.count)
      draw_device(file, &sweep->devices[device], rate, (double)(device * DEVICE_HEIGHT));
  svg_end(file);
}
