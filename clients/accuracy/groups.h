/* The groups of test cases that treefft-test can run. A case depends only on the seed and its index. */
#pragma once

#include "clients/accuracy/random_layout.h"
#include "clients/accuracy/test_case.h"
#include "clients/common/cli/client_arguments.h"

/* The command-line arguments that select test cases. */
struct case_selection {
  const struct client_arguments *arguments;
  int64_t min_elements, max_elements; /* the minimum is zero if none was given */
  double probability;                 /* of testing each combination or length */
  int64_t first_length, last_length;
  int64_t random_count;
  bool has_callbacks; /* whether the back end can call host functions */
  bool has_sources;   /* whether it can compile source callbacks */
};

struct test_group {
  const char *name;
  int64_t count;
  /* Returns false if the case at this index is invalid or not selected. */
  bool (*make)(const struct case_selection *selection, int64_t index, struct test_case *test);
  int64_t cases_per_task; /* consecutive cases that share a reference plan, and so run on one thread */
  bool exclusive;         /* no other thread may use the device during a case */
};

/* The problem on the command line. */
struct test_group get_given_group(void);
/* Every legal combination of kind, precision, placement, array types and layout: once, or for each of ranks 1 to 3. */
struct test_group get_combination_group(bool every_rank);
struct test_group get_length_group(const struct case_selection *selection);
struct test_group get_random_group(const struct case_selection *selection);
/* Larger problems, on two streams or from a graph. */
struct test_group get_stream_group(void);
struct test_group get_graph_group(void);

/* Generators that the groups share. */

/* Each group has an independent stream of random numbers. */
enum rng_stream {
  STREAM_COMBINATIONS,
  STREAM_LENGTHS,
  STREAM_RANDOM,
  STREAM_LARGER,
  STREAM_STEPS,
  STREAM_MIXED,
  STREAM_OPERATORS
};

struct rng make_case_rng(const struct case_selection *selection, enum rng_stream stream, int64_t index);
/* Removes and returns the lowest digit of a mixed-radix number. */
int take_digit(int64_t *number, int radix);
int64_t draw_elements(struct rng *rng, const struct case_selection *selection);
treefft_precision draw_precision(const struct case_selection *selection, struct rng *rng);
/* Adds callbacks of the form that the back end supports. Bit 0 of `sides` is the input, and bit 1 the output. */
void draw_callbacks(const struct case_selection *selection, int64_t sides, treefft_problem *problem);
/* Sets the precision, axes, shape, scale and placement, which do not depend on the kind. */
void draw_geometry(const struct case_selection *selection, struct rng *rng, int64_t elements, struct test_case *test);
/* Sets the array types, callbacks and layouts, and resolves the case. */
bool draw_storage(const struct case_selection *selection, struct rng *rng, struct test_case *test);
/* A length sweep enumerates pairs of length and precision. The second function returns whether one is selected. */
int64_t get_length_sweep_count(const struct case_selection *selection);
bool get_length_sweep_case(const struct case_selection *selection, int64_t index, struct rng *rng,
                           treefft_problem *problem);
