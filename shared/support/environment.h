/* Typed access to environment variables. */
#pragma once

#include "treefft/treefft.h"

/* Reads 1, true, yes or on, and 0, false, no or off, ignoring case. An unset or empty variable leaves *value unchanged.
 * Any other text is TREEFFT_INVALID_ARGUMENT. */
[[nodiscard]] treefft_status environment_get_boolean(const char *name, bool *value);
