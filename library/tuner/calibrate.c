/* The parameters of the fit are the logarithms of the weights over their built-in values, so the weights stay positive.
 * A residual is the logarithm of a plan's predicted time over its measured time. */
#include "library/tuner/calibrate.h"

#include <math.h>
#include <stdio.h>

#include "library/planner/problem/request.h"
#include "library/planner/wisdom/serialized_plan.h"
#include "library/runtime/calibration.h"
#include "library/runtime/executable.h"
#include "library/runtime/wisdom_access.h"
#include "library/tuner/least_squares.h"
#include "shared/layout/layout.h"
#include "shared/support/error.h"
#include "shared/support/parallel.h"

constexpr size_t HOLD_OUT_PERIOD = 5;
/* The planner only compares plans for the same problem, so this much of their common error is ignored. */
constexpr double IGNORED_COMMON_ERROR = 0.6;
/* Beyond this, a residual counts linearly and not quadratically. Kernels that spill are such outliers. */
constexpr double ROBUST_SCALE = 0.05;
/* The residual for a weight that is e times its built-in value. It holds those that the timings do not determine. */
constexpr double PRIOR_RESIDUAL = 0.05;

struct sample {
  const struct node *tree; /* null if the plan does not apply to the device */
  double seconds;
};

/* The timings of one problem. */
struct sample_group {
  struct arena arena;
  const struct calibration_job *job;
  size_t first, end;
};

struct calibration_job {
  const struct device *device;
  const treefft_options *options;
  const treefft_timing *timings;
  size_t sample_count, group_count;
  struct sample *samples;
  struct sample_group *groups;
  treefft_calibration *result;
};

static bool is_held_out(size_t group_index) { return group_index % HOLD_OUT_PERIOD == HOLD_OUT_PERIOD - 1; }

static double predict_seconds(const struct profile *profile, const struct node *node) {
  if (node->kernel)
    return kernel_plan_estimate_seconds(node->kernel, profile);
  double seconds = 0;
  for (int c = 0; c < node->child_count; c++)
    seconds += predict_seconds(profile, node->child[c].node);
  return seconds;
}

static void deserialize_plans(struct arena *arena, void *context) {
  const struct sample_group *const group = context;
  const struct calibration_job *const job = group->job;
  treefft_problem request = *job->timings[group->first].problem;
  arena_require(arena, layout_resolve(&request));
  struct problem *const problem = ARENA_NEW(arena, struct problem, 1);
  problem_init_from_request(problem, &request, nullptr, job->options->may_overwrite_input);
  struct planner *const planner = planner_create(arena, &job->device->profile, nullptr);
  for (size_t s = group->first; s < group->end; s++)
    job->samples[s] =
        (struct sample){plan_deserialize(planner, problem, job->timings[s].plan), job->timings[s].seconds};
}

static treefft_status load_group(void *context, int64_t index) {
  struct sample_group *const group = &((struct calibration_job *)context)->groups[index];
  return arena_run(&group->arena, deserialize_plans, group);
}

static struct profile make_profile(const struct calibration_job *job, const double *parameters) {
  struct profile profile = job->device->profile;
  for (int w = 0; w < COST_WEIGHT_COUNT; w++) {
    double *const weight = cost_weights_get(&profile.weights, w);
    if (cost_weight_infos[w].is_fitted && *weight > 0)
      *weight = fmin(fmax(*weight * exp(fmin(parameters[w], 50)), MIN_COST_WEIGHT), MAX_COST_WEIGHT);
  }
  return profile;
}

static void compute_residuals(const void *context, const double *parameters, double *residuals) {
  const struct calibration_job *const job = context;
  const struct profile profile = make_profile(job, parameters);
  for (size_t g = 0; g < job->group_count; g++) {
    const struct sample_group *const group = &job->groups[g];
    double sum = 0, count = 0;
    for (size_t s = group->first; s < group->end; s++) {
      const struct sample *const sample = &job->samples[s];
      const bool is_fitted = sample->tree && !is_held_out(g);
      residuals[s] = is_fitted ? log(predict_seconds(&profile, sample->tree) / sample->seconds) : 0;
      sum += residuals[s];
      count += is_fitted;
    }
    for (size_t s = group->first; s < group->end && count > 0; s++) {
      const double error = job->samples[s].tree ? residuals[s] - IGNORED_COMMON_ERROR * sum / count : 0;
      residuals[s] = error * sqrt(2 / (1 + hypot(1, error / ROBUST_SCALE))); /* the pseudo-Huber loss */
    }
  }
  for (int w = 0; w < COST_WEIGHT_COUNT; w++)
    residuals[job->sample_count + (size_t)w] = PRIOR_RESIDUAL * parameters[w];
}

static treefft_model_error measure_error(const struct calibration_job *job, const struct profile *profile) {
  double squared_sum = 0, loss_sum = 0, group_count = 0;
  for (size_t g = HOLD_OUT_PERIOD - 1; g < job->group_count; g += HOLD_OUT_PERIOD) {
    double min_predicted = INFINITY, chosen_seconds = 0, min_seconds = INFINITY;
    for (size_t s = job->groups[g].first; s < job->groups[g].end; s++) {
      const struct sample *const sample = &job->samples[s];
      if (!sample->tree)
        continue;
      const double predicted = predict_seconds(profile, sample->tree);
      squared_sum += pow(log(predicted / sample->seconds), 2);
      chosen_seconds = predicted < min_predicted ? sample->seconds : chosen_seconds;
      min_predicted = fmin(min_predicted, predicted);
      min_seconds = fmin(min_seconds, sample->seconds);
    }
    loss_sum += chosen_seconds > 0 ? log(chosen_seconds / min_seconds) : 0;
    group_count += chosen_seconds > 0;
  }
  return (treefft_model_error){sqrt(squared_sum / (double)job->result->held_out_count), expm1(loss_sum / group_count)};
}

static void load_samples(struct arena *arena, struct calibration_job *job) {
  job->samples = ARENA_NEW(arena, struct sample, job->sample_count);
  job->groups = ARENA_NEW(arena, struct sample_group, job->sample_count);
  for (size_t s = 0; s < job->sample_count; s++) {
    if (s == 0 || job->timings[s].problem != job->timings[s - 1].problem)
      job->groups[job->group_count++] = (struct sample_group){.job = job, .first = s};
    job->groups[job->group_count - 1].end = s + 1;
  }
  arena_require(arena, parallel_try((int64_t)job->group_count, get_core_count(), load_group, job));
  for (size_t g = 0; g < job->group_count; g++)
    for (size_t s = job->groups[g].first; s < job->groups[g].end; s++)
      *(is_held_out(g) ? &job->result->held_out_count : &job->result->fitted_count) += job->samples[s].tree != nullptr;
  if (!job->result->fitted_count || !job->result->held_out_count)
    arena_fail(arena, TREEFFT_INVALID_ARGUMENT,
               "the timings are of %zu problems, and %zu of their plans apply to this device; a calibration needs "
               "plans of at least %zu problems",
               job->group_count, job->result->fitted_count + job->result->held_out_count, HOLD_OUT_PERIOD);
}

static void fit_and_store(struct arena *arena, void *context) {
  struct calibration_job *const job = context;
  treefft_calibration *const result = job->result;
  load_samples(arena, job);
  double parameters[COST_WEIGHT_COUNT] = {};
  least_squares_minimize(
      arena,
      &(struct least_squares_problem){COST_WEIGHT_COUNT, job->sample_count + COST_WEIGHT_COUNT, compute_residuals, job},
      parameters);
  const struct profile fitted = make_profile(job, parameters);
  result->builtin = measure_error(job, &job->device->profile);
  result->fitted = measure_error(job, &fitted);
  snprintf(result->weights, sizeof result->weights, "%s", calibration_format(arena, fitted.weights));
  if (result->fitted.time_error >= result->builtin.time_error)
    return;
  calibration_store(arena, wisdom_format_device(arena, job->device), result->weights);
  executable_invalidate_all();
  result->is_stored = true;
}

treefft_status calibrate_device(const struct device *device, const treefft_timing *timings, size_t count,
                                const treefft_options *options, treefft_calibration *calibration) {
  struct calibration_job job = {device, options, timings, .sample_count = count, .result = calibration};
  struct arena arena = {};
  const treefft_status status = arena_run(&arena, fit_and_store, &job);
  for (size_t g = 0; g < job.group_count; g++)
    arena_free(&job.groups[g].arena);
  arena_free(&arena);
  return status;
}
