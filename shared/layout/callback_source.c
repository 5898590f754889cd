/* Scans a callback's source. A body stays inside its function if its braces balance, and it is enough to count them
 * once everything that could hide or produce a brace is refused: directives, literals, line splices and digraphs. */
#include "shared/layout/callback_source.h"

#include <ctype.h>
#include <string.h>

#include "shared/support/error.h"

/* Returns the first position at or after `cursor` that is outside comments, or null for an unterminated comment. */
static const char *skip_comments(const char *cursor) {
  while (cursor && cursor[0] == '/' && (cursor[1] == '/' || cursor[1] == '*')) {
    if (cursor[1] == '/') {
      cursor += strcspn(cursor, "\r\n");
    } else {
      cursor = strstr(cursor + 2, "*/");
      cursor = cursor ? cursor + 2 : nullptr;
    }
  }
  return cursor;
}

static int get_line_number(const char *text, const char *cursor) {
  int line = 1;
  for (; text < cursor; text++)
    line += *text == '\n';
  return line;
}

static const char *match_forbidden_token(const char *cursor) {
  static const char *const forbidden[] = {"#", "\"", "'", "<%", "%>", "%:"};
  for (size_t index = 0; index < sizeof forbidden / sizeof *forbidden; index++)
    if (strncmp(cursor, forbidden[index], strlen(forbidden[index])) == 0)
      return forbidden[index];
  return nullptr;
}

treefft_status callback_source_check(const char *text, const char *array_name) {
  if (strnlen(text, TREEFFT_MAX_SOURCE_BYTES) == TREEFFT_MAX_SOURCE_BYTES)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.source is too long; the limit is %d bytes", array_name,
                TREEFFT_MAX_SOURCE_BYTES - 1);
  if (strchr(text, '\\') || strstr(text, "?\?/"))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.source has a backslash", array_name);
  int depth = 0;
  bool is_blank = true;
  const char *cursor = skip_comments(text);
  for (; cursor && *cursor; cursor = skip_comments(cursor + 1)) {
    if (match_forbidden_token(cursor))
      return FAIL(TREEFFT_INVALID_ARGUMENT,
                  "%s.source has `%s` on line %d: directives, quotes and digraphs are not allowed", array_name,
                  match_forbidden_token(cursor), get_line_number(text, cursor));
    depth += (*cursor == '{') - (*cursor == '}');
    if (depth < 0)
      return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.source has an unmatched closing brace on line %d", array_name,
                  get_line_number(text, cursor));
    is_blank = is_blank && strchr(" \t\r\n", *cursor);
  }
  if (!cursor || depth)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.source has an unclosed %s", array_name, cursor ? "brace" : "comment");
  return is_blank ? FAIL(TREEFFT_INVALID_ARGUMENT, "%s.source is empty", array_name) : TREEFFT_SUCCESS;
}

bool callback_source_is_expression(const char *text) {
  for (const char *cursor = skip_comments(text); cursor && *cursor; cursor = skip_comments(cursor + 1))
    if (*cursor == ';')
      return false;
  return true;
}

static bool is_identifier_character(char character) { return isalnum((unsigned char)character) || character == '_'; }

treefft_status linked_callback_check(const treefft_linked_callback *callback, const char *prefix) {
  static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  const char *const symbol = callback->symbol;
  if (!symbol || !callback->code)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s%s is NULL", prefix, symbol ? "code" : "symbol");
  const size_t length = strnlen(symbol, TREEFFT_MAX_SYMBOL_BYTES);
  if (!length || length == TREEFFT_MAX_SYMBOL_BYTES || strspn(symbol, characters) != length ||
      isdigit((unsigned char)*symbol))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%ssymbol is \"%.64s\"; it must be an identifier of at most %d characters",
                prefix, symbol, TREEFFT_MAX_SYMBOL_BYTES - 1);
  if (!callback->code_bytes || callback->code_bytes > TREEFFT_MAX_CODE_BYTES)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%scode_bytes is %zu; it must be 1 to %d", prefix, callback->code_bytes,
                TREEFFT_MAX_CODE_BYTES);
  return TREEFFT_SUCCESS;
}

static bool has_identifier(const char *text, const char *identifier) {
  const size_t length = strlen(identifier);
  for (const char *cursor = skip_comments(text); cursor && *cursor; cursor = skip_comments(cursor + 1))
    if (strncmp(cursor, identifier, length) == 0 && !is_identifier_character(cursor[length]) &&
        (cursor == text || !is_identifier_character(cursor[-1])))
      return true;
  return false;
}

static bool has_assignment(const char *text) {
  char previous = ' ';
  for (const char *cursor = skip_comments(text); cursor && *cursor;
       previous = *cursor, cursor = skip_comments(cursor + 1)) {
    const bool is_shift = (previous == '<' || previous == '>') && cursor - text > 1 && cursor[-2] == previous;
    if (*cursor == '=' && cursor[1] != '=' && (is_shift || !strchr("=!<>", previous)))
      return true;
  }
  return false;
}

bool callback_source_maps_value(const char *text) {
  return callback_source_is_expression(text) && has_identifier(text, "value") && !has_identifier(text, "base") &&
         !has_assignment(text);
}
