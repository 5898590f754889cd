/* Splits lines at tabs, semicolons, commas or spaces, as editors and spreadsheets write them. */
#include "clients/common/cli/cells.h"

#include <string.h>

#include "clients/common/status.h"

/* Returns the highest-priority separator outside quotes. A line has only one separator, so that the batch "1,024"
 * between tabs is refused rather than read as 1. */
static char find_separator(const char *line) {
  static const char separators[] = "\t;, ";
  const char *best = strchr(separators, ' ');
  bool quoted = false;
  for (const char *next = line; *next; next++) {
    if (*next == '"' && (quoted || next == line || strchr("\t;, \"", next[-1])))
      quoted = !quoted;
    const char *const separator = quoted ? nullptr : strchr(separators, *next);
    best = separator && separator < best ? separator : best;
  }
  return *best;
}

/* Unquotes the cell at *next in place, and advances *next past its separator, or to null after the last cell. */
static treefft_status take_cell(char **next, char separator, const char **text) {
  char *const start = *next;
  char *source = start, *end = start;
  if (*source == '"') {
    for (source++; source[0] != '"' || source[1] == '"'; source++) {
      source += *source == '"';
      if (!*source)
        return FAIL_ARGUMENT("the quoted cell '%.*s' has no closing quote", (int)(end - start), start);
      *end++ = *source;
    }
    source++;
  }
  while (*source && *source != separator)
    *end++ = *source++;
  *next = *source ? source + 1 : nullptr;
  while (end > start && strchr(" \t", end[-1]))
    end--;
  *end = '\0';
  *text = start + strspn(start, " \t");
  return TREEFFT_SUCCESS;
}

treefft_status cells_split(char *line, int column_count, struct cells *cells) {
  cells->count = 0;
  if (line[strspn(line, " \t")] == '#')
    return TREEFFT_SUCCESS;
  const char separator = find_separator(line);
  for (int index = 0; line; index++) {
    line += strspn(line, " ");
    if (*line == '#' && index >= column_count)
      break;
    const char *text = nullptr;
    TRY(take_cell(&line, separator, &text));
    if (index < MAX_CELLS)
      cells->texts[index] = text;
    else if (*text)
      return FAIL_ARGUMENT("the line has more than %d cells", MAX_CELLS);
    cells->count = *text ? index + 1 : cells->count;
  }
  /* A spreadsheet quotes a comment that contains a comma. With further cells, the line is a row. */
  if (cells->count == 1 && *cells->texts[0] == '#')
    cells->count = 0;
  return TREEFFT_SUCCESS;
}

void cell_write(FILE *file, const char *text) {
  const char *const quote = *text == '#' || strchr(text, '"') ? "\"" : "";
  fputs(quote, file);
  for (; *text; text++)
    fprintf(file, *text == '"' ? "%c\"" : "%c", *text);
  fputs(quote, file);
}
