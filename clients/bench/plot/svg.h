/* SVG drawing primitives. A plot has its own background, which follows the viewer's light or dark colour scheme. */
#pragma once

#include <stdio.h>

enum { SVG_WIDTH = 840, SVG_MARGIN = 20 };

/* A `style` is any of these words, between spaces:
 *   colours: ink, muted, faint, band, blue, orange
 *   of text: title, bold, small, middle, end (the last two say where x is)
 *   of lines: thick, dashed */

void svg_begin(FILE *file, double height);
void svg_end(FILE *file);

/* The text may be any bytes: markup is escaped, and characters that XML forbids become U+FFFD. */
[[gnu::format(printf, 5, 6)]] void svg_draw_text(FILE *file, double x, double y, const char *style, const char *format,
                                                 ...);
/* The text is the dot's tooltip. */
[[gnu::format(printf, 6, 7)]] void svg_draw_dot(FILE *file, double x, double y, double radius, const char *style,
                                                const char *format, ...);
void svg_draw_line(FILE *file, double x1, double y1, double x2, double y2, const char *style);
void svg_draw_rectangle(FILE *file, double x, double y, double width, double height, const char *style);

/* Maps the values from `low` to `high` onto the positions from `from` to `to`. */
struct plot_scale {
  double low, high, from, to;
  bool logarithmic;
};

double scale_get_position(const struct plot_scale *scale, double value);
