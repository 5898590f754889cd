/* Tells treefft-run about each plan that a drop-in creates. */
#pragma once

/* Appends the drop-in's name as a line to the file that TREEFFT_PLAN_COUNT_FILE names, if that file exists. */
void plan_count_record(const char *drop_in_name);
