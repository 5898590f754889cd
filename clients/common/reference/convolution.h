/* The reference's two convolution methods. A filter's looped axis of extent 1 is broadcast over all items. */
#pragma once

#include "clients/common/host_array.h"

/* Whether convolution_sum() has few enough terms to be fast. */
bool convolution_is_short(const struct array_layout *data, const struct array_layout *filter);
/* Adds data[j] filter[m] to element j + m of the complex result, or data[j] conj(filter[m]) to element j - m. Indices
 * wrap round at the result's extents. */
void convolution_sum(const struct host_array *result, const struct host_array *data, const struct host_array *filter,
                     bool correlate);
/* Multiplies element by element. `product` may alias `data`. */
void convolution_multiply(const struct host_array *product, const struct host_array *data,
                          const struct host_array *filter, bool correlate, int threads);
