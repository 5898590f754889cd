/* Chooses the radices of a DFT, for threads that each hold up to `max_radix` elements. */
#pragma once

#include <stdint.h>

constexpr int MAX_PASSES = 8;

struct radices {
  int count;
  int radix[MAX_PASSES]; /* in descending order */
  int64_t length;        /* their product */
};

/* A direct-mapped cache of results, since a search repeats the same few queries. A zeroed cache is empty. */
struct radix_cache {
  struct radix_cache_entry {
    int64_t query;
    struct radices radices;
  } entry[1021];
};

/* The cheapest radices whose product is the length or, with `may_pad`, at least the length. False if there are none. */
bool choose_radices(struct radix_cache *cache, struct radices *radices, int64_t length, int max_radix, bool may_pad);
/* The radices of two joined passes along two axes, with `max_radix` as their product. False if no pair saves work. */
bool choose_joined_radices(struct radix_cache *cache, int joined[2], const int64_t lengths[2], int max_radix);
