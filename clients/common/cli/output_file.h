/* The files that the clients write. An existing file is replaced only by a complete new one. */
#pragma once

#include <stdio.h>

#include "treefft/treefft.h"

/* The library updates a database in place, and refuses a file of another type itself. */
enum file_role { FILE_INPUT, FILE_TEXT_OUTPUT, FILE_DATABASE_OUTPUT };

struct file_argument {
  const char *flag; /* null ends a list */
  const char *path; /* null if the flag was not given */
  enum file_role role;
};

/* Changes no file. Fails if a text output is not writable or is an SQLite database, or if an output is the same file as
 * another argument, by any path or link. */
treefft_status check_file_arguments(const struct file_argument *arguments);

typedef void file_writer(FILE *file, const void *context);

/* Does nothing if `path` is null. With `keep_existing`, a regular file that already has contents is left as it is. */
treefft_status write_output_file(const char *path, bool keep_existing, file_writer *writer, const void *context);
/* A file_writer whose context is a string. */
file_writer write_string;
