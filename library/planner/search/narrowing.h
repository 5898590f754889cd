/* A problem whose data can be moved in the time of a launch would need thousands of executions to repay a full search.
 * Its data is in the cache, so the cost of a pass depends on its transforms far more than on its layout. The search of
 * such a problem is narrowed:
 *
 * - The cost of a subproblem is predicted from similar ones, which differ only in layouts and I/O operations.
 * - A step list is tried only with the run length and the thread count of the best tiling so far, if those fit.
 * - A convolution, whose length is usually a padded one with many divisors, tries fewer splits.
 * - In one dimension, cluster sizes are tried in descending order only until one gives no better tree.
 * - The factors of a split are not split again, unless nothing else applies. */
#pragma once

#include "library/planner/search/planner.h"

/* A subproblem is assumed to cost at least this fraction of a similar one. */
constexpr double MIN_SIMILAR_SECONDS_RATIO = 0.98;
/* The same for the cycles of a cluster's pass, which include no launch and so differ more. */
constexpr double MIN_SIMILAR_CYCLES_RATIO = 0.9;

bool narrowing_applies(const struct profile *profile, const struct problem *problem);

/* The least cost that has been recorded for a similar problem. It is zero if there is none, or if the search is not
 * narrowed. */
double narrowing_get_similar_cost(const struct planner *planner, const struct problem *problem);
/* `cost` may be a lower bound. It is in seconds, or in cycles for a pass of a cluster. */
void narrowing_record_cost(struct planner *planner, const struct problem *problem, double cost);
