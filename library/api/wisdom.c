/* The entry points that export, import and delete wisdom. */
#include "library/store/wisdom.h"
#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/runtime/executable.h"
#include "shared/support/error.h"

treefft_status treefft_wisdom_export(char **json) {
  TRY(CHECK_NOT_NULL(json));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return wisdom_export(json);
}

treefft_status treefft_wisdom_import(const char *json, size_t bytes) {
  TRY(CHECK_NOT_NULL(json));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(wisdom_import(json, bytes));
  executable_invalidate_all();
  return TREEFFT_SUCCESS;
}

treefft_status treefft_wisdom_forget(void) {
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(wisdom_forget());
  executable_invalidate_all();
  return TREEFFT_SUCCESS;
}
