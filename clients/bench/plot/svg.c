/* Writes SVG. All text passes through write_escaped(). */
#include "clients/bench/plot/svg.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>

enum { TEXT_BYTES = 1024 };

/* Blue and orange are distinguishable with the common kinds of colour blindness. */
static const char styles[] =
    "text{font:13px Helvetica,Arial,sans-serif}text,circle,rect{fill:currentColor}line{stroke:currentColor}\n"
    "circle{fill-opacity:.85}.title{font-size:17px}.title,.bold{font-weight:bold}.small{font-size:12px}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}.thick{stroke-width:2}.dashed{stroke-dasharray:3 3}\n"
    ".paper{color:#fff}.band{color:#f3f5f7}.faint{color:#d8dde2}.muted{color:#59636e}.ink{color:#1f2328}\n"
    ".blue{color:#1668c7}.orange{color:#cf5500}\n"
    "@media (prefers-color-scheme:dark){\n"
    ".paper{color:#0d1117}.band{color:#171d26}.faint{color:#313842}.muted{color:#9ba4ae}.ink{color:#e8edf2}\n"
    ".blue{color:#5aa9ff}.orange{color:#ff9a45}}\n";

void svg_begin(FILE *file, double height) {
  fprintf(file, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" viewBox=\"0 0 %d %.0f\">\n",
          SVG_WIDTH, height, SVG_WIDTH, height);
  fprintf(file, "<style>\n%s</style>\n", styles);
  svg_draw_rectangle(file, 0, 0, SVG_WIDTH, height, "paper");
}

void svg_end(FILE *file) { fputs("</svg>\n", file); }

/* Returns the length of the UTF-8 character that starts the text, or zero if it is malformed or XML forbids it. */
static int get_character_bytes(const unsigned char *text) {
  static const uint32_t min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
  if (*text < 0x80)
    return *text >= ' ';
  if (*text < 0xc0 || *text >= 0xf8)
    return 0;
  const int bytes = 2 + (*text >= 0xe0) + (*text >= 0xf0);
  uint32_t code_point = *text & 0x7fU >> bytes;
  for (int i = 1; i < bytes; i++) {
    if (text[i] >> 6 != 2)
      return 0;
    code_point = code_point << 6 | (text[i] & 0x3fU);
  }
  const bool excluded = (code_point >= 0xd800 && code_point < 0xe000) || code_point == 0xfffe || code_point == 0xffff ||
                        code_point > 0x10ffff;
  return code_point < min_code_points[bytes] || excluded ? 0 : bytes;
}

[[gnu::format(printf, 2, 0)]] static void write_escaped(FILE *file, const char *format, va_list arguments) {
  char text[TEXT_BYTES];
  vsnprintf(text, sizeof text, format, arguments);
  for (const char *next = text; *next;) {
    const int bytes = get_character_bytes((const unsigned char *)next);
    const char *entity = !bytes         ? "&#xfffd;"
                         : *next == '&' ? "&amp;"
                         : *next == '<' ? "&lt;"
                         : *next == '>' ? "&gt;"
                                        : nullptr;
    if (entity)
      fputs(entity, file);
    else
      fwrite(next, 1, (size_t)bytes, file);
    next += entity ? 1 : bytes;
  }
}

void svg_draw_text(FILE *file, double x, double y, const char *style, const char *format, ...) {
  fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">", x, y, style);
  va_list arguments;
  va_start(arguments, format);
  write_escaped(file, format, arguments);
  va_end(arguments);
  fputs("</text>\n", file);
}

void svg_draw_dot(FILE *file, double x, double y, double radius, const char *style, const char *format, ...) {
  fprintf(file, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\" class=\"%s\"><title>", x, y, radius, style);
  va_list arguments;
  va_start(arguments, format);
  write_escaped(file, format, arguments);
  va_end(arguments);
  fputs("</title></circle>\n", file);
}

void svg_draw_line(FILE *file, double x1, double y1, double x2, double y2, const char *style) {
  fprintf(file, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" class=\"%s\"/>\n", x1, y1, x2, y2, style);
}

void svg_draw_rectangle(FILE *file, double x, double y, double width, double height, const char *style) {
  fprintf(file, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" class=\"%s\"/>\n", x, y, width, height,
          style);
}

double scale_get_position(const struct plot_scale *scale, double value) {
  const double fraction = scale->logarithmic ? log(value / scale->low) / log(scale->high / scale->low)
                                             : (value - scale->low) / (scale->high - scale->low);
  return scale->from + fraction * (scale->to - scale->from);
}
