/* A branch-and-bound search for radices that give few passes, cheap butterflies and few idle registers. */
#include "library/planner/tiling/radices.h"

#include <math.h>

#include "generator/codelets/butterfly.h"
#include "library/planner/cost/radix_cost.h"
#include "shared/support/integer_math.h"

struct radix_search {
  int64_t target;
  bool may_pad;
  int radix_count, radix[MAX_RADIX];       /* the usable ones, in descending order */
  double cost[MAX_RADIX], bits[MAX_RADIX]; /* `bits` is the binary logarithm */
  double min_cost_per_bit[MAX_RADIX];      /* of the radices from this index on */
  struct radices current, best;
  double best_cost;
};

/* Extends the current list with radices from index `first` on. `cost` is that of the list, for each element, and
 * `missing_bits` is at most the binary logarithm of the factor that it lacks. */
static void extend_radices(struct radix_search *search, int first, double cost, double missing_bits) {
  struct radices *const current = &search->current;
  const double length = (double)maximum(current->length, search->target);
  if (current->length >= search->target) {
    if (!search->best.length || cost * length < search->best_cost) {
      search->best = *current;
      search->best_cost = cost * length;
    }
    return;
  }
  const int64_t product = current->length;
  for (int i = first; i < search->radix_count && current->count < MAX_PASSES; i++) {
    const double next_bits = missing_bits - search->bits[i];
    const double lower_bound = cost + search->cost[i] + (next_bits > 0 ? next_bits * search->min_cost_per_bit[i] : 0);
    if ((search->best.length && lower_bound * length >= search->best_cost) ||
        (!search->may_pad && search->target % (product * search->radix[i])))
      continue;
    current->radix[current->count++] = search->radix[i];
    current->length = product * search->radix[i];
    extend_radices(search, i, cost + search->cost[i], next_bits);
    current->count--;
    current->length = product;
  }
}

static struct radices search_radices(int64_t length, int max_radix, bool may_pad) {
  struct radix_search search = {.target = length, .may_pad = may_pad, .current = {.length = 1}};
  for (int radix = max_radix; radix > 1; radix--) {
    if (may_pad ? remove_small_factors(radix, 7) > 1 : length % radix != 0)
      continue;
    /* An idle register counts half as much as a used one. */
    const int used_elements = max_radix - max_radix % radix;
    search.radix[search.radix_count] = radix;
    search.bits[search.radix_count] = log2(radix);
    search.cost[search.radix_count++] = radix_get_pass_cost(radix) * (max_radix + used_elements) / (2 * used_elements);
  }
  double min_cost_per_bit = INFINITY;
  for (int i = search.radix_count - 1; i >= 0; i--)
    search.min_cost_per_bit[i] = min_cost_per_bit = fmin(min_cost_per_bit, search.cost[i] / search.bits[i]);
  constexpr double ROUNDING_MARGIN = 1e-6;
  extend_radices(&search, 0, 0, log2((double)length) - ROUNDING_MARGIN);
  return search.best;
}

bool choose_radices(struct radix_cache *cache, struct radices *radices, int64_t length, int max_radix, bool may_pad) {
  const int64_t query = (length * (MAX_RADIX + 1) + max_radix) * 2 + may_pad;
  struct radix_cache_entry *const entry = &cache->entry[(size_t)query % (sizeof cache->entry / sizeof *entry)];
  if (entry->query != query)
    *entry = (struct radix_cache_entry){query, search_radices(length, max_radix, may_pad)};
  *radices = entry->radices;
  return radices->length > 0;
}

/* For each element; infinite if the length has no radices. */
static double get_dft_cost(struct radix_cache *cache, int64_t length, int max_radix) {
  struct radices radices;
  double cost = choose_radices(cache, &radices, length, max_radix, false) ? 0 : INFINITY;
  for (int i = 0; i < radices.count; i++)
    cost += radix_get_pass_cost(radices.radix[i]);
  return cost;
}

/* Joining saves one exchange. It has to gain at least half of that. */
bool choose_joined_radices(struct radix_cache *cache, int joined[2], const int64_t lengths[2], int max_radix) {
  const double exchange_cost = radix_get_pass_cost(1);
  double min_cost =
      get_dft_cost(cache, lengths[0], max_radix) + get_dft_cost(cache, lengths[1], max_radix) - exchange_cost / 2;
  bool is_found = false;
  for (int a = 2; 2 * a <= max_radix; a++) {
    const int b = max_radix / a;
    if (a * b != max_radix || lengths[0] % a || lengths[1] % b)
      continue;
    const double cost = get_dft_cost(cache, lengths[0] / a, max_radix) +
                        get_dft_cost(cache, lengths[1] / b, max_radix) + radix_get_pass_cost(a) +
                        radix_get_pass_cost(b) - exchange_cost;
    if (cost < min_cost) {
      min_cost = cost;
      joined[0] = a;
      joined[1] = b;
      is_found = true;
    }
  }
  return is_found;
}
