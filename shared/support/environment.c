/* Typed access to environment variables. */
#include "shared/support/environment.h"

#include <stdlib.h>
#include <string.h>

#include "shared/support/error.h"
#include "shared/support/keyword.h"

treefft_status environment_get_boolean(const char *name, bool *value) {
  static const char *const keywords[] = {"0", "1", "false", "true", "no", "yes", "off", "on", nullptr};
  const char *const text = getenv(name);
  if (!text || !*text)
    return TREEFFT_SUCCESS;
  const int index = find_keyword(keywords, text, strlen(text));
  if (index < 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s is \"%.64s\"; it must be 1, true, yes, on, 0, false, no or off", name,
                text);
  *value = index % 2 == 1;
  return TREEFFT_SUCCESS;
}
