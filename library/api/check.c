/* Argument checks that the planning entry points share. */
#include "library/api/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/gpu/compiler/compiler.h"
#include "library/store/store.h"
#include "shared/layout/callback_source.h"
#include "shared/layout/layout.h"
#include "shared/support/keyword.h"

static treefft_status check_layout(const treefft_problem *problem, enum array_role role) {
  const treefft_layout *const layout = layout_get(problem, role);
  const char *const name = layout_get_role_name(role);
  if (layout->planar && layout_is_real(problem->kind, role))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.planar is set, but the %s of kind %d is real", name, name,
                (int)problem->kind);
  if (layout->planar && problem->in_place && problem->input.planar != problem->output.planar)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "only %s.planar is set; in place, both arrays must be planar, or neither",
                name);
  if (layout->planar && has_callback(problem))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s.planar is set, but a problem with a callback cannot be planar", name);
  if (layout->linked)
    return linked_callback_check(layout->linked, role == ARRAY_INPUT ? "input.linked->" : "output.linked->");
  return layout->source ? callback_source_check(layout->source, name) : TREEFFT_SUCCESS;
}

static treefft_status check_output_overlap(const treefft_problem *problem) {
  const struct strided_array output = layout_get_array(problem, ARRAY_OUTPUT);
  const enum overlap overlap = array_find_self_overlap(&output);
  if (overlap == OVERLAP_FOUND)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "the output overlaps itself: output.strides and output.batch_stride give two elements one address");
  if (overlap == OVERLAP_UNDECIDED)
    return FAIL(TREEFFT_UNSUPPORTED, "output.strides interleave too irregularly to rule out an overlap");
  return TREEFFT_SUCCESS;
}

treefft_status check_problem(treefft_problem *problem) {
  TRY(CHECK_RESERVED(problem, "problem"));
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_FILTER; role++)
    TRY(CHECK_RESERVED(layout_get(problem, role), layout_get_role_name(role)));
  if (!isfinite(problem->scale))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "scale is %s; it must be finite", isnan(problem->scale) ? "NaN" : "infinite");
  TRY(layout_resolve(problem));
  TRY(check_layout(problem, ARRAY_INPUT));
  TRY(check_layout(problem, ARRAY_OUTPUT));
  return layout_is_empty(problem) ? TREEFFT_SUCCESS : check_output_overlap(problem);
}

treefft_status check_options(const treefft_options *options) {
  constexpr int MAX_REPETITIONS = 1000000;
  TRY(CHECK_RESERVED(options, "options"));
  TRY(check_member_range("options.effort", (int)options->effort, TREEFFT_EXHAUSTIVE));
  TRY(check_member_range("options.compilation", (int)options->compilation, TREEFFT_COMPILE_NEVER));
  TRY(check_member_range("options.warmup", options->warmup, MAX_REPETITIONS));
  TRY(check_member_range("options.iterations", options->iterations, MAX_REPETITIONS));
  TRY(check_member_range("options.dispatches", options->dispatches, MAX_REPETITIONS));
  if (options->effort && options->no_wisdom)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "options.effort is %d; it must be 0 if options.no_wisdom is set",
                (int)options->effort);
  if (!(options->time_limit >= 0))
    return FAIL(TREEFFT_INVALID_ARGUMENT, "options.time_limit is %s; a time limit must be 0 or more seconds",
                isnan(options->time_limit) ? "NaN" : "negative");
  return store_initialize();
}

treefft_status apply_compilation_variable(treefft_compilation *compilation) {
  static const char *const keywords[] = {[TREEFFT_COMPILE_EAGER] = "eager",
                                         [TREEFFT_COMPILE_ADAPTIVE] = "adaptive",
                                         [TREEFFT_COMPILE_DEFERRED] = "deferred",
                                         [TREEFFT_COMPILE_NEVER] = "never",
                                         nullptr};
  const char *const text = getenv("TREEFFT_COMPILATION");
  if (!text || !*text)
    return TREEFFT_SUCCESS;
  const int index = find_keyword(keywords, text, strlen(text));
  if (index < 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT,
                "TREEFFT_COMPILATION is \"%.64s\"; it must be eager, adaptive, deferred or never", text);
  *compilation = (treefft_compilation)index;
  return TREEFFT_SUCCESS;
}

treefft_status check_device(const treefft_problem *problem, const treefft_options *options,
                            const struct device **device) {
  const struct device *current = nullptr;
  TRY(device_get_current(&current));
  *device = current;
  const bool is_cpu = strcmp(current->backend->name, "cpu") == 0;
  if (options->profile || options->checked) {
    if (!is_cpu)
      return FAIL(TREEFFT_UNSUPPORTED, "options.%s needs the cpu back end, not %s: set TREEFFT_BACKEND=cpu",
                  options->profile ? "profile" : "checked", current->backend->name);
    TRY(cpu_device(options->profile ? options->profile : current->profile.name, options->checked || current->checked,
                   device));
  }
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT && is_cpu; role++)
    if (layout_has_compiled_callback(layout_get(problem, role)))
      return FAIL(TREEFFT_UNSUPPORTED,
                  "%s.%s is set, but the cpu back end has no compiler: give the callback as a function pointer",
                  layout_get_role_name(role), layout_get(problem, role)->source ? "source" : "linked");
  TRY(target_check_linked_callbacks(&current->profile, problem));
  if (layout_has_function_callback(problem) && !(*device)->supports_function_pointers)
    return FAIL(TREEFFT_UNSUPPORTED,
                "the %s back end cannot call a callback through a function pointer on %s: give it as source",
                current->backend->name, current->profile.name);
  return TREEFFT_SUCCESS;
}
