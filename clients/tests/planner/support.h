/* Plans a problem, inspects its tree, and checks its results against FFTW. */
#pragma once

#include "clients/tests/assertions.h"
#include "library/backend/device.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define SHAPE(...) .rank = COUNT(((size_t[]){__VA_ARGS__})), .shape = {__VA_ARGS__}
#define R2C .kind = TREEFFT_R2C
#define C2R .kind = TREEFFT_C2R

/* Two AMD architectures, and last the one with clusters. */
enum { PROFILE_COUNT = 3 };
extern const char *const profile_names[PROFILE_COUNT];

/* Patterns are extended regular expressions. */
struct example {
  const char *scheme;
  /* Matches all of the leaves' names in order, each without "CS_KERNEL_" and followed by a space. */
  const char *leaves;
  treefft_problem problem; /* if it is in place, it is tried only so */
  const char *line;        /* null, or matches within a line of the tree */
};

treefft_problem resolve_problem(treefft_problem problem);
/* The result lasts until the next call. */
const char *format_token(const treefft_problem *problem);
/* A problem of any kind that needs most of a workgroup's local memory, with gaps between its elements. */
treefft_problem draw_long_strided_problem(uint64_t seed);

/* In the checked mode. */
treefft_plan *create_plan(const treefft_problem *problem, const char *scheme, const char *profile);
/* A CPU device in the checked mode, whose profile the caller may change. */
struct device copy_checked_device(const char *profile);
treefft_plan *create_plan_on_device(const struct device *device, const treefft_problem *problem, const char *scheme);

bool plan_text_matches(const treefft_plan *plan, const char *pattern);
void assert_plan_text_matches(const treefft_plan *plan, const char *pattern);
void assert_leaves(const treefft_plan *plan, const char *pattern);
/* Runs the plan on buffers that have guard regions. */
void assert_result_correct(const treefft_plan *plan, const treefft_problem *problem);

/* Checks the tree and the results in double precision and in the example's own, in and out of place. */
void assert_example(const struct example *example, const char *profile);
