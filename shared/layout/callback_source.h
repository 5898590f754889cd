/* Lexical checks and classification of a callback's source or symbol, without a compiler. */
#pragma once

#include "treefft/treefft.h"

/* Refuses a text that is empty or too long, or that could close the function whose body it is. `array_name` is "input"
 * or "output", for the error message. */
treefft_status callback_source_check(const char *text, const char *array_name);
/* Refuses a symbol that is not an identifier, and code that is missing or too long. `prefix` precedes the names of the
 * members in the error message. */
treefft_status linked_callback_check(const treefft_linked_callback *callback, const char *prefix);
/* Whether the text is one expression, as opposed to statements. */
bool callback_source_is_expression(const char *text);
/* Whether the text is an expression that uses `value`, does not use `base`, and has no assignment. The library then
 * does the load or the store itself. */
bool callback_source_maps_value(const char *text);
