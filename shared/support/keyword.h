/* Keyword lookup for tokens, flags, suite files and environment variables. */
#pragma once

#include <stddef.h>

/* Returns the index of the keyword that equals the first `length` characters of `text`, ignoring ASCII case, or -1.
 * The list ends with a null pointer. An empty text matches nothing. */
int find_keyword(const char *const keywords[], const char *text, size_t length);
