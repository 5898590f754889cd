/* For the schemes that split an axis in two (see problem_split_axis()): the factors that are worth trying. */
#pragma once

#include "library/planner/problem/rewrite.h"
#include "library/planner/search/pass_sequence.h"

constexpr int MAX_SPLIT_LENGTHS = 12;

#define FIRST_BIT AXIS_BIT(SPLIT_FIRST)
#define SECOND_BIT AXIS_BIT(SPLIT_SECOND)

/* Writes the lengths that the first axis may have in the split of a one-dimensional transform. Returns their number. */
int split_list_first_lengths(const struct subproblem_search *search, int64_t length, int64_t *first_lengths);
/* The next divisor of an axis after `divisor` that fits one tile with the faster axes, and whose cofactor fits one with
 * the slower axes. Zero if there is none. */
int64_t split_find_next_divisor(const struct subproblem_search *search, int axis, int64_t divisor);

/* As search_try_decomposition(), for one that splits an axis. Splits within it try fewer lengths. */
void split_try_decomposition(struct subproblem_search *search, const struct decomposition *decomposition);
/* Tries the pass sequence for each split of a one-dimensional DFT. The pass `twiddled_pass` applies the twiddles as it
 * stores. */
void split_try_pass_sequence(struct subproblem_search *search, const struct pass_spec *passes, int pass_count,
                             int twiddled_pass);
