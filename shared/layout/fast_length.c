/* A fast length is a power of two times a small odd part. Such a part fits into one or two
 * radices, so the length takes about as many passes as a power of two; lengths with many odd factors take more, and
 * leave registers idle. From 32 up, each of these lengths is at most an eighth longer than the one before. */
#include "shared/layout/layout.h"

uint64_t find_fast_length(uint64_t min_length) {
  static const uint64_t odd_parts[] = {1, 3, 5, 7, 9, 15, 21, 25, 27, 45};
  if (min_length <= 1)
    return 1;
  uint64_t best = LAYOUT_LIMIT;
  for (size_t index = 0; index < sizeof odd_parts / sizeof *odd_parts; index++) {
    uint64_t length = 2 * odd_parts[index];
    while (length < min_length && length < LAYOUT_LIMIT)
      length *= 2;
    best = length < best ? length : best;
  }
  return best < LAYOUT_LIMIT ? best : 0;
}
