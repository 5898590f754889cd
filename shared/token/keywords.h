/* The keywords that the token parser and formatter share. Each list is indexed by value, and ends with null. */
#pragma once

#include "shared/token/token.h"

extern const char *const token_domains[], *const token_actions[], *const token_placements[], *const token_types[];
extern const char *const token_r2r_types[], *const token_norms[], *const token_samples[], *const token_filter_forms[];
extern const char *const token_input_ranges[], *const token_output_ranges[];

/* The indices of a kind's two keywords in token_domains and token_actions. */
struct token_kind_keywords {
  int domain, action;
};
extern const struct token_kind_keywords token_kind_keywords[TREEFFT_CONVOLVE_REAL + 1];

/* A keyword that sets the bool at `offset` in treefft_problem. The list ends with a null keyword. */
struct token_flag {
  const char *keyword;
  size_t offset;
};
extern const struct token_flag token_flags[];

enum token_type token_get_type(const treefft_problem *problem, enum array_role role, bool planar);
/* `count` is 1, which applies one type to all transformed axes, or the number of transformed axes. */
treefft_status token_set_r2r_types(treefft_problem *problem, const int64_t *types, int count);
