/* Validates and copies JIT callbacks. */
#include "library/compat/linked_callback.h"

#include <stdlib.h>
#include <string.h>

#include "shared/layout/callback_source.h"
#include "shared/support/error.h"

treefft_status linked_callback_replace(treefft_linked_callback **copy, const treefft_linked_callback *callback) {
  treefft_linked_callback *created = nullptr;
  if (callback) {
    TRY(linked_callback_check(callback, "the callback's "));
    const size_t symbol_bytes = strlen(callback->symbol) + 1;
    created = malloc(sizeof *created + callback->code_bytes + symbol_bytes);
    if (!created)
      return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a callback of %zu bytes", callback->code_bytes);
    char *const code = memcpy(created + 1, callback->code, callback->code_bytes);
    *created = (treefft_linked_callback){memcpy(code + callback->code_bytes, callback->symbol, symbol_bytes), code,
                                         callback->code_bytes};
  }
  free(*copy);
  *copy = created;
  return TREEFFT_SUCCESS;
}
