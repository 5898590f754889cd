/* The drop-ins' copies of JIT callbacks. The vendors let a caller free the symbol and the code before planning. */
#pragma once

#include "treefft/treefft.h"

/* Frees *copy, and replaces it with a copy of `callback`, which may be null. The copy is one allocation, for free(). A
 * failure changes nothing, and leaves its cause in error_get_message(). */
treefft_status linked_callback_replace(treefft_linked_callback **copy, const treefft_linked_callback *callback);
