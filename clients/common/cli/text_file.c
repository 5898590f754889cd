/* Reads a whole file as UTF-8, and splits it into lines. */
#include "clients/common/cli/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/common/status.h"

static treefft_status read_stream(const char *path, FILE *file, char **text, size_t *bytes) {
  FILE *const copy = open_memstream(text, bytes);
  if (!copy)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "%s: out of host memory", path);
  int byte = getc(file);
  while (byte != EOF && putc(byte, copy) != EOF)
    byte = getc(file);
  const treefft_status status = ferror(file) ? FAIL_ARGUMENT("%s: %s", path, strerror(errno)) : TREEFFT_SUCCESS;
  return fclose(copy) != 0 || byte != EOF || !*text ? FAIL(TREEFFT_OUT_OF_MEMORY, "%s: out of host memory", path)
                                                    : status;
}

static bool has_prefix(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static treefft_status convert_from_utf16(const char *path, char **text, size_t *bytes) {
  size_t input_bytes = *bytes, output_bytes = 2 * *bytes;
  char *const converted = calloc(output_bytes + 1, 1);
  if (!converted)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "%s: out of host memory", path);
  char *input = *text, *output = converted;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  const bool opened = (intptr_t)converter != -1;
  const bool valid = opened && iconv(converter, &input, &input_bytes, &output, &output_bytes) != (size_t)-1;
  if (opened)
    iconv_close(converter);
  free(*text);
  *text = converted;
  *bytes = (size_t)(output - converted);
  return valid ? TREEFFT_SUCCESS : FAIL_ARGUMENT("%s cannot be converted from UTF-16: save it as UTF-8", path);
}

static treefft_status read_text(const char *path, FILE *file, char **text) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  size_t bytes = 0;
  TRY(read_stream(path, file, text, &bytes));
  if (has_prefix(*text, "\xff\xfe") || has_prefix(*text, "\xfe\xff"))
    TRY(convert_from_utf16(path, text, &bytes));
  if (strlen(*text) != bytes)
    return FAIL_ARGUMENT("%s contains a zero byte, so it is not UTF-8 text: save it with that encoding", path);
  if (has_prefix(*text, byte_order_mark))
    memmove(*text, *text + strlen(byte_order_mark), bytes + 1 - strlen(byte_order_mark));
  return **text ? TREEFFT_SUCCESS : FAIL_ARGUMENT("%s: the file is empty", path);
}

treefft_status text_file_read(const char *path, char **text) {
  *text = nullptr;
  const bool is_stdin = strcmp(path, "-") == 0;
  FILE *const file = is_stdin ? stdin : fopen(path, "r");
  if (!file)
    return FAIL_ARGUMENT("%s: %s", path, strerror(errno));
  const treefft_status status = read_text(path, file, text);
  if (!is_stdin)
    fclose(file);
  if (status) {
    free(*text);
    *text = nullptr;
  }
  return status;
}

treefft_status text_file_parse_lines(const char *path, treefft_status (*parse_line)(void *context, char *line),
                                     void *context) {
  char *text = nullptr;
  TRY(text_file_read(path, &text));
  treefft_status status = TREEFFT_SUCCESS;
  int line_number = 0;
  for (char *next = text; *next && !status; line_number++) {
    char *const line = next;
    char *const end = line + strcspn(line, "\r\n");
    next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    status = parse_line(context, line);
  }
  free(text);
  return status ? FAIL(status, "%s, line %d: %s", path, line_number, error_get_message()) : TREEFFT_SUCCESS;
}
