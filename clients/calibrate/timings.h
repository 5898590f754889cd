/* A growing list of timings, and its file: a line for each, with the problem's token, the plan and the seconds. */
#pragma once

#include "clients/common/cli/output_file.h"
#include "treefft/calibration.h"

/* Starts zeroed. It owns copies of the problems and the plans. */
struct timing_list {
  treefft_timing *timings;
  size_t count;
};

/* It shares the previous timing's problem if that is equal. */
treefft_status timing_list_append(struct timing_list *list, const treefft_timing *timing);
void timing_list_free(struct timing_list *list);

/* Appends a file's timings. */
treefft_status timing_list_read(struct timing_list *list, const char *path);
/* Its context is a list. */
file_writer timing_list_write;
