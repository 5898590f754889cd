/* Reads files of problem tokens. */
#pragma once

#include "treefft/treefft.h"

struct problem_list {
  treefft_problem *problem; /* resolved; the caller frees them, also after a failure */
  size_t count;
};

treefft_status problem_list_append(struct problem_list *problems, const treefft_problem *problem);
/* Appends the file's problems. The path "-" is standard input. */
treefft_status token_file_read(const char *path, struct problem_list *problems);
