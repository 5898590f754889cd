/* The paths of the store's files. They hold executable code, so a default path must not be writable by other users.
 * Each function that returns bool returns false if there is no usable path. */
#pragma once

#include <limits.h>

/* The file in a cache directory. The name includes the format version, so that versions can share a directory. */
#define LOCATION_FILE "cache-1.db"

/* Turns the path of a kernel cache into that of its wisdom file. */
bool location_append_wisdom_suffix(char path[PATH_MAX]);

/* Finds the default file for kernels or for wisdom, and creates its directory if `may_create` is set. */
typedef bool location_finder(bool is_wisdom, bool may_create, char path[PATH_MAX]);
/* The user's file is in the XDG cache directory or a temporary one. The system's is next to the library. */
location_finder location_find_user, location_find_system;
/* Finds the file in the directory `name` under `parent`, if that is private and on a local file system. */
bool location_find_private(const char *parent, const char *name, bool is_wisdom, bool may_create, char path[PATH_MAX]);
/* Resolves the user's path to a file or a directory. The result is absolute, as SQLite reads some relative paths as
 * URIs. */
bool location_resolve_user_path(const char *user_path, char path[PATH_MAX]);
/* Creates the missing directories of an absolute file path. A failure shows when the file is opened. */
void location_create_parents(char path[PATH_MAX]);
