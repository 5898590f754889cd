/* Reads the text files that users give the clients. */
#pragma once

#include "treefft/treefft.h"

/* Reads a file in UTF-8, or in UTF-16 with a byte-order mark, into a UTF-8 string without the mark. The path "-" is
 * standard input. The caller frees the string if this succeeds. */
treefft_status text_file_read(const char *path, char **text);

/* Passes each line of such a file, without its LF, CRLF or CR, to `parse_line`. An error names the path and the line.
 */
treefft_status text_file_parse_lines(const char *path, treefft_status (*parse_line)(void *context, char *line),
                                     void *context);
