/* Moves wisdom between JSON files and the library's store, through the public interface. */
#include "clients/common/cli/wisdom_file.h"

#include <stdlib.h>
#include <string.h>

#include "clients/common/cli/output_file.h"
#include "clients/common/cli/text_file.h"
#include "clients/common/status.h"

treefft_status wisdom_import_json(const char *json) {
  return wrap_library_error(treefft_wisdom_import(json, strlen(json)));
}

treefft_status wisdom_file_read(const char *path, char **json) {
  TRY(text_file_read(path, json));
  TRY(wrap_library_error(treefft_cache_configure(&(treefft_cache_settings){.path = ":memory:"})));
  TRY(add_error_context(path, wisdom_import_json(*json)));
  return wrap_library_error(treefft_cache_configure(nullptr));
}

treefft_status wisdom_file_export(const char *path, bool keep_existing) {
  char *json = nullptr;
  TRY(wrap_library_error(treefft_wisdom_export(&json)));
  const treefft_status status = write_output_file(path, keep_existing, write_string, json);
  free(json);
  return status;
}

/* Unlike the tuner, an import does not fall back to memory when the database cannot be written. */
treefft_status wisdom_check_writable(void) {
  return wisdom_import_json("{\"format\": \"treefft wisdom\", \"version\": 1, \"entries\": []}");
}

static bool has_entries(const char *json) { return strstr(json, "\"choice\""); }

static treefft_status store_and_reload(char **current, char **reloaded) {
  TRY(wrap_library_error(treefft_wisdom_export(current)));
  TRY(wisdom_import_json(*current));
  /* Configuring the cache discards whatever is not in a file. */
  TRY(wrap_library_error(treefft_cache_configure(nullptr)));
  TRY(wrap_library_error(treefft_wisdom_export(reloaded)));
  if (has_entries(*current) && !has_entries(*reloaded))
    return FAIL(
        TREEFFT_STORAGE_ERROR,
        "no wisdom was stored, as the cache is in memory: set TREEFFT_CACHE_PATH to a directory, or give --export");
  return TREEFFT_SUCCESS;
}

treefft_status wisdom_flush(void) {
  char *current = nullptr, *reloaded = nullptr;
  const treefft_status status = store_and_reload(&current, &reloaded);
  free(current);
  free(reloaded);
  return status;
}
