/* The tuner's candidates, and how they are built, verified and timed. These functions run under arena_run(). */
#pragma once

#include "library/runtime/assemble.h"
#include "library/tuner/mutations.h"
#include "library/tuner/tuning_buffers.h"

struct tuning_candidate {
  struct tuning_candidate *next; /* among all of a session's */
  const struct node *tree;
  const struct plan_mutation *mutation; /* that made it from the best tree of its round, or null */
  struct schedule schedule;
  struct executable *executable; /* in the arena */
  bool is_valid;                 /* it has been built, and has not given a wrong result */
  double seconds;                /* its latest median time */
};

struct tuning_session {
  /* The caller sets these, and zeroes the rest. */
  struct planner *planner;
  const struct epoch *epoch;
  const treefft_options *options;

  treefft_problem request;
  struct tuning_buffers buffers;
  int warmup, iterations, dispatches;
  double deadline;
  struct tuning_candidate *candidates;
  struct tuning_candidate *baseline; /* the cost model's tree */
};

/* `request` is resolved. */
void session_begin(struct tuning_session *session, const treefft_problem *request, const struct node *baseline_tree);
/* It must be called even after a failure, outside arena_run(). */
void session_end(struct tuning_session *session);
bool session_is_past_deadline(const struct tuning_session *session);

/* Null if the session already has an equal tree. */
struct tuning_candidate *session_add_candidate(struct tuning_session *session, const struct node *tree);
/* Builds the candidates on all cores, and verifies samples of their output. It fails if the baseline cannot be built.
 */
void session_build(struct tuning_session *session, struct tuning_candidate **candidates, int count);
/* Times the valid candidates, and returns the fastest. The first must be valid. */
struct tuning_candidate *session_find_fastest(struct tuning_session *session, struct tuning_candidate **candidates,
                                              int count);
/* Whether the candidate is faster than the baseline by more than noise, and all of its output is right. */
bool session_confirm(struct tuning_session *session, struct tuning_candidate *candidate);
