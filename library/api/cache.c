/* The entry points of the kernel cache and of precompilation. */
#include "library/store/cache.h"
#include "library/api/check.h"
#include "library/api/float_environment.h"
#include "library/runtime/compile/precompile.h"
#include "library/runtime/executable.h"
#include "library/runtime/resources/recent.h"
#include "shared/layout/layout.h"

treefft_status treefft_cache_configure(const treefft_cache_settings *settings) {
  static const treefft_cache_settings defaults;
  if (!settings)
    settings = &defaults;
  TRY(CHECK_RESERVED(settings, "settings"));
  TRY(store_configure(settings));
  executable_invalidate_all(); /* The new path may have different wisdom. */
  return TREEFFT_SUCCESS;
}

treefft_status treefft_cache_serialize(void **buffer, size_t *bytes) {
  TRY(CHECK_NOT_NULL(buffer));
  TRY(CHECK_NOT_NULL(bytes));
  *buffer = nullptr;
  *bytes = 0;
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return cache_export(buffer, bytes);
}

treefft_status treefft_cache_deserialize(const void *buffer, size_t bytes) {
  TRY(CHECK_NOT_NULL(buffer));
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  return cache_import(buffer, bytes);
}

void treefft_trim(void) { recent_release_all(); }

treefft_status treefft_precompile(const treefft_problem *problem, const treefft_options *options,
                                  const treefft_target *target) {
  static const treefft_options defaults;
  TRY(CHECK_NOT_NULL(problem));
  TRY(CHECK_NOT_NULL(target));
  TRY(CHECK_NOT_NULL(target->name));
  if (!options)
    options = &defaults;
  USE_DEFAULT_FLOAT_ENVIRONMENT();
  TRY(check_options(options));
  TRY(CHECK_RESERVED(target, "target"));
  if (options->profile || options->checked || options->effort)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "options.%s is set, but does not apply to treefft_precompile",
                options->profile   ? "profile"
                : options->checked ? "checked"
                                   : "effort");
  treefft_problem resolved = *problem;
  TRY(check_problem(&resolved));
  return layout_is_empty(&resolved) ? TREEFFT_SUCCESS : precompile_problem(&resolved, options, target);
}
