/* Candidates are timed in interleaved rounds, so that a drifting clock favours none, and medians discard outliers. */
#include "library/tuner/tuning_session.h"

#include <math.h>

#include "library/runtime/resources/timing_lock.h"
#include "shared/support/median.h"
#include "shared/support/parallel.h"

constexpr int DEFAULT_ITERATIONS = 5;
constexpr int CONFIRMATION_FACTOR = 3; /* the final comparison has this many times as many iterations */
constexpr double DEFAULT_TIMING_SECONDS = 300e-6;
constexpr int MAX_DEFAULT_DISPATCHES = 50;
/* A candidate is confirmed if it takes at most this fraction of the baseline's time, and is faster in at least this
 * fraction of the rounds. */
constexpr double MAX_CONFIRMED_RATIO = 0.99;
constexpr double MIN_FASTER_FRACTION = 0.75;

void session_begin(struct tuning_session *session, const treefft_problem *request, const struct node *baseline_tree) {
  const treefft_options *const options = session->options;
  const int default_dispatches =
      (int)fmin(ceil(DEFAULT_TIMING_SECONDS / baseline_tree->seconds), MAX_DEFAULT_DISPATCHES);
  session->deadline = options->time_limit > 0 ? get_wall_seconds() + options->time_limit : INFINITY;
  session->warmup = options->warmup ? options->warmup : 1;
  session->iterations = options->iterations ? options->iterations : DEFAULT_ITERATIONS;
  session->dispatches = options->dispatches ? options->dispatches : default_dispatches;
  session->request = *request;
  session->request.scale = 1; /* it is only an argument, and the caller's could make every result zero or infinite */
  arena_require(session->planner->arena,
                tuning_buffers_create(&session->buffers, session->epoch->device, &session->request));
  session->baseline = session_add_candidate(session, baseline_tree);
}

void session_end(struct tuning_session *session) {
  tuning_buffers_destroy(&session->buffers);
  for (struct tuning_candidate *candidate = session->candidates; candidate; candidate = candidate->next)
    executable_clear(candidate->executable);
}

bool session_is_past_deadline(const struct tuning_session *session) { return get_wall_seconds() >= session->deadline; }

struct tuning_candidate *session_add_candidate(struct tuning_session *session, const struct node *tree) {
  struct arena *const arena = session->planner->arena;
  for (const struct tuning_candidate *other = session->candidates; other; other = other->next)
    if (trees_are_equal(other->tree, tree))
      return nullptr;
  struct tuning_candidate *const candidate = ARENA_NEW(arena, struct tuning_candidate, 1);
  *candidate = (struct tuning_candidate){.next = session->candidates,
                                         .tree = tree,
                                         .schedule = schedule_create(session->planner, tree, &session->request)};
  candidate->executable = arena_allocate(arena, 1, executable_get_bytes(&candidate->schedule));
  session->candidates = candidate;
  return candidate;
}

struct build_batch {
  const struct tuning_session *session;
  struct tuning_candidate **candidates;
};

/* Only the baseline's failure is an error. Any other candidate is just left out. */
static treefft_status build_candidate(void *context, int64_t index) {
  const struct build_batch *const batch = context;
  const struct tuning_session *const session = batch->session;
  struct tuning_candidate *const candidate = batch->candidates[index];
  const bool is_baseline = candidate == session->baseline;
  treefft_status status = TREEFFT_SUCCESS;
  compile_slot_acquire();
  if (is_baseline || !session_is_past_deadline(session)) {
    status = executable_assemble(candidate->executable, session->epoch, &candidate->schedule, &session->request,
                                 &(struct compile_request){session->options, .is_candidate = true});
    candidate->is_valid = status == TREEFFT_SUCCESS;
  }
  compile_slot_release();
  return is_baseline ? status : TREEFFT_SUCCESS;
}

static treefft_status run_candidate(struct tuning_session *session, const struct tuning_candidate *candidate,
                                    int output_index) {
  const treefft_status status = tuning_buffers_reserve_work(&session->buffers, candidate->executable);
  return status ? status : tuning_buffers_run(&session->buffers, candidate->executable, output_index);
}

static bool verify_candidate(struct tuning_session *session, const struct tuning_candidate *candidate,
                             bool is_exhaustive) {
  bool is_correct = false;
  if (run_candidate(session, candidate, TUNING_OUTPUT) == TREEFFT_SUCCESS)
    arena_require(session->planner->arena, tuning_buffers_verify(&session->buffers, is_exhaustive, &is_correct));
  return is_correct;
}

/* The baseline is first in the first batch, and its output is what the others are compared with. */
void session_build(struct tuning_session *session, struct tuning_candidate **candidates, int count) {
  struct arena *const arena = session->planner->arena;
  arena_require(arena, parallel_try(count, count, build_candidate, &(struct build_batch){session, candidates}));
  for (int i = 0; i < count; i++)
    if (candidates[i] == session->baseline)
      arena_require(arena, run_candidate(session, candidates[i], TUNING_EXPECTED));
    else if (candidates[i]->is_valid)
      candidates[i]->is_valid = verify_candidate(session, candidates[i], false);
}

/* Returns `round_count` times for each candidate. Every second round runs in reverse order, so that no candidate always
 * follows the same one. */
static double *time_interleaved(struct tuning_session *session, struct tuning_candidate **candidates, int count,
                                int round_count) {
  double *const seconds = arena_allocate(session->planner->arena, (size_t)count * (size_t)round_count, sizeof *seconds);
  treefft_status status = TREEFFT_SUCCESS;
  timing_lock_acquire_exclusive();
  for (int round = 0; round < round_count; round++)
    for (int position = 0; position < count && status == TREEFFT_SUCCESS; position++) {
      const int i = round % 2 ? count - 1 - position : position;
      if (candidates[i]->is_valid)
        status = tuning_buffers_time(&session->buffers, candidates[i]->executable, session->warmup, session->dispatches,
                                     &seconds[i * round_count + round]);
    }
  timing_lock_release();
  arena_require(session->planner->arena, status);
  return seconds;
}

struct tuning_candidate *session_find_fastest(struct tuning_session *session, struct tuning_candidate **candidates,
                                              int count) {
  const int round_count = session->iterations;
  double *const seconds = time_interleaved(session, candidates, count, round_count);
  struct tuning_candidate *fastest = candidates[0];
  for (int i = 0; i < count; i++) {
    candidates[i]->seconds =
        candidates[i]->is_valid ? compute_median(&seconds[i * round_count], (size_t)round_count) : INFINITY;
    fastest = candidates[i]->seconds < fastest->seconds ? candidates[i] : fastest;
  }
  return fastest;
}

bool session_confirm(struct tuning_session *session, struct tuning_candidate *candidate) {
  const int round_count = CONFIRMATION_FACTOR * session->iterations;
  double *const ratios =
      time_interleaved(session, (struct tuning_candidate *[]){candidate, session->baseline}, 2, round_count);
  int faster_count = 0;
  for (int round = 0; round < round_count; round++) {
    ratios[round] /= ratios[round_count + round];
    faster_count += ratios[round] < 1;
  }
  if (faster_count < MIN_FASTER_FRACTION * round_count ||
      !(compute_median(ratios, (size_t)round_count) <= MAX_CONFIRMED_RATIO))
    return false;
  candidate->is_valid = verify_candidate(session, candidate, true);
  return candidate->is_valid;
}
