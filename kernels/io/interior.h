/* Interior tiles: those whose elements are all in bounds. Their loads need fewer predicates, and so fewer registers. */
#pragma once

#include "kernels/io/accessor.h"

/* Returns a uniform predicate, and writes the accessor that is equivalent where it holds. Returns none if that accessor
 * would save too few comparisons to be worth a branch. */
ir_value accessor_find_interior(const struct accessor *accessor, struct accessor *interior);
