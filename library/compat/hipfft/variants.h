/* The treefft plans behind one handle. There are up to four, as placement and direction are known only at execution. */
#pragma once

#include "treefft/treefft.h"

/* A variant is a set of these bits. Real transforms have no VARIANT_INVERSE. */
enum { VARIANT_IN_PLACE = 1, VARIANT_INVERSE = 2, VARIANT_COUNT = 4 };

struct plan_variants {
  treefft_plan *plans[VARIANT_COUNT];
  size_t work_bytes; /* the maximum over the plans */
};

extern const treefft_options variant_options;

/* These take the forward, out-of-place problem, and leave the cause of a failure in error_get_message(). */

treefft_problem variant_get_problem(const treefft_problem *problem, int variant);
/* Creates every variant that the vendors allow. `device` is the current device. On failure nothing needs destroying. */
treefft_status variants_create(struct plan_variants *variants, const treefft_problem *problem, int device);
/* The work_bytes that variants_create() would set, without compiling. */
treefft_status variants_get_work_bytes(const treefft_problem *problem, size_t *bytes);
void variants_destroy(const struct plan_variants *variants);
