/* Moves wisdom between JSON files and the library's store. */
#pragma once

#include "treefft/treefft.h"

/* Reads a file and validates it without changing the store. This resets the cache settings to their defaults. The
 * caller frees `json`, also after a failure. */
treefft_status wisdom_file_read(const char *path, char **json);
treefft_status wisdom_import_json(const char *json);
/* `keep_existing` is that of write_output_file(). */
treefft_status wisdom_file_export(const char *path, bool keep_existing);

/* Fails if the wisdom database cannot be written. */
treefft_status wisdom_check_writable(void);
/* Writes wisdom that the library has kept in memory to the database, and fails if it would not outlive the process. */
treefft_status wisdom_flush(void);
