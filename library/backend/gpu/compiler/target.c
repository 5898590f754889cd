/* The profile and the capabilities of a GPU target, from its name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"
#include "shared/support/integer_math.h"

static long get_number(const char *target) { return strtol(target + strcspn(target, "0123456789"), nullptr, 16); }

/* The last digit of a target's number distinguishes the chips of one generation. */
static long get_distance(const char *a, const char *b) {
  return 16 * labs(get_number(a) / 16 - get_number(b) / 16) + labs(get_number(a) % 16 - get_number(b) % 16);
}

/* Only the built-in targets are known to launch larger clusters than the portable ones, or to have the larger register
 * file of RDNA 3. */
void target_get_nearest_profile(enum vendor vendor, const char *target, struct profile *profile) {
  long min_distance = -1;
  for (size_t i = 0; profile_get_builtin(i); i++) {
    const long distance = get_distance(profile_get_builtin(i)->name, target);
    if (profile_get_builtin(i)->vendor == vendor && (min_distance < 0 || distance < min_distance)) {
      min_distance = distance;
      *profile = *profile_get_builtin(i);
    }
  }
  snprintf(profile->name, sizeof profile->name, "%s", target);
  if (profile_find(target))
    return;
  const struct profile *const rdna2 = profile_find("gfx1030");
  profile->cluster_workgroups = (int32_t)minimum(profile->cluster_workgroups, PORTABLE_CLUSTER_SIZE);
  if (profile->unit_registers > rdna2->unit_registers) {
    profile->unit_registers = rdna2->unit_registers;
    profile->allocation = rdna2->allocation;
  }
}

/* On NVIDIA such a call needs relocatable code, and faults if the function needs more registers than the kernel has
 * reserved. On gfx1250 it fails in rocFFT too. */
bool target_supports_function_pointers(const struct profile *profile) {
  return profile->vendor == VENDOR_AMD && strncmp(profile->name, "gfx125", strlen("gfx125")) != 0;
}

/* As in the hip back end, features such as ":sramecc+:xnack-" are dropped: the code runs with any setting of them. */
treefft_status target_get_profile(const char *target, struct profile *profile) {
  const bool is_amd = strncmp(target, "gfx", 3) == 0;
  const char *const number = is_amd || strncmp(target, "sm_", 3) == 0 ? target + 3 : "";
  const size_t digit_count = strspn(number, is_amd ? "0123456789abcdef" : "0123456789");
  if (digit_count < 2 || digit_count > 4 || (number[digit_count] && !(is_amd && number[digit_count] == ':')))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "\"%.64s\" is not a target such as gfx90a or sm_90", target);
  char name[sizeof profile->name];
  snprintf(name, sizeof name, "%.*s", (int)(3 + digit_count), target);
  target_get_nearest_profile(is_amd ? VENDOR_AMD : VENDOR_NVIDIA, name, profile);
  return TREEFFT_SUCCESS;
}

treefft_status target_check_linked_callbacks(const struct profile *profile, const treefft_problem *problem) {
  const bool has_half = profile->vendor == VENDOR_AMD;
  if (layout_has_linked_callback(problem) &&
      (problem->precision == TREEFFT_BFLOAT16 || (problem->precision == TREEFFT_HALF && !has_half)))
    return FAIL(TREEFFT_UNSUPPORTED, "precision is %d; on %s a linked callback needs %ssingle or double precision",
                (int)problem->precision, profile->name, has_half ? "half, " : "");
  return TREEFFT_SUCCESS;
}
