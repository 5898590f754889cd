/* Keyword lookup. Case is folded here because strncasecmp() depends on the locale. */
#include "shared/support/keyword.h"

static int fold_case(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

static bool is_keyword(const char *keyword, const char *text, size_t length) {
  size_t index = 0;
  while (index < length && keyword[index] && fold_case(keyword[index]) == fold_case(text[index]))
    index++;
  return index == length && !keyword[index];
}

int find_keyword(const char *const keywords[], const char *text, size_t length) {
  for (int index = 0; length && keywords[index]; index++)
    if (is_keyword(keywords[index], text, length))
      return index;
  return -1;
}
