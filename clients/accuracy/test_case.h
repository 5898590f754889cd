/* One problem to test, and the optional checks to run on it. */
#pragma once

#include "shared/layout/layout.h"

struct test_case {
  treefft_problem stated;  /* what the library and the reference receive */
  treefft_problem problem; /* the same, resolved */
  bool may_overwrite_input;
  bool streams; /* also run on two streams at once */
  bool graph;   /* also run from a captured graph */
};

/* Sets `problem` from `stated`. Returns false if the problem is invalid. */
static inline bool test_case_resolve(struct test_case *test) {
  test->problem = test->stated;
  return layout_resolve(&test->problem) == TREEFFT_SUCCESS;
}
