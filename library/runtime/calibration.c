/* The text of a calibration is a list of "name=value". A name that this version lacks is ignored, and a weight that the
 * text lacks keeps its built-in value. */
#include "library/runtime/calibration.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library/runtime/wisdom_access.h"
#include "library/store/wisdom.h"

#define CALIBRATION_KEY "cost weights"

/* glibc returns a static object for the C locale, so this cannot fail and needs no freelocale(). */
static locale_t get_c_locale(void) { return newlocale(LC_ALL_MASK, "C", nullptr); }

static bool parse_weights(const char *text, struct cost_weights *weights) {
  for (char *end = nullptr; *text; text = end + (*end == ' ')) {
    const size_t name_length = strcspn(text, "=");
    const double value = text[name_length] ? strtod_l(text + name_length + 1, &end, get_c_locale()) : 0;
    if (!(value >= MIN_COST_WEIGHT && value <= MAX_COST_WEIGHT))
      return false;
    for (int w = 0; w < COST_WEIGHT_COUNT; w++)
      if (strncmp(cost_weight_infos[w].name, text, name_length) == 0 && !cost_weight_infos[w].name[name_length])
        *cost_weights_get(weights, w) = value;
  }
  return true;
}

const struct profile *calibration_apply(struct arena *arena, const struct profile *profile, const char *device_name,
                                        const treefft_options *options) {
  if (options->no_wisdom)
    return profile;
  const struct wisdom_lookup lookup = wisdom_make_lookup(device_name);
  const char *const text = lookup.find(arena, lookup.context, (const char *[2]){CALIBRATION_KEY});
  if (!text)
    return profile;
  struct profile *const calibrated = ARENA_NEW(arena, struct profile, 1);
  *calibrated = *profile;
  return parse_weights(text, &calibrated->weights) ? calibrated : profile;
}

const char *calibration_format(struct arena *arena, struct cost_weights weights) {
  struct text text = {.arena = arena};
  for (int w = 0; w < COST_WEIGHT_COUNT; w++) {
    char number[32];
    const locale_t previous_locale = uselocale(get_c_locale());
    snprintf(number, sizeof number, "%.4g", *cost_weights_get(&weights, w));
    uselocale(previous_locale);
    if (*cost_weights_get(&weights, w) > 0)
      text_append(&text, "%s%s=%s", text.length ? " " : "", cost_weight_infos[w].name, number);
  }
  return text.data;
}

void calibration_store(struct arena *arena, const char *device_name, const char *text) {
  arena_require(arena, wisdom_add(&(struct wisdom_entry){device_name, CALIBRATION_KEY, text, TREEFFT_EXHAUSTIVE}, 1));
}
