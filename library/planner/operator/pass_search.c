/* A shortest path through the states of a chain, whose edges are passes. The best path so far bounds the search for
 * each pass's tree. */
#include "library/planner/operator/pass_search.h"

#include <math.h>

#include "library/planner/operator/frame_pairs.h"

struct path_search {
  struct planner *planner;
  struct chain *chain;
  bool fuses_stages;
  const struct operator_pass *best_to[MAX_LINKS + 1]; /* by state: the last pass of the best path to it */
  const struct operator_pass *best;                   /* of a whole path, through any chain */
};

static double get_cost_bound(const struct operator_pass *best) { return best ? best->seconds : INFINITY; }

static void offer_pass(struct path_search *search, const struct operator_pass *pass, int end) {
  if (pass && end == search->chain->link_count && pass->intermediate)
    pass = append_output_passes(search->planner, search->chain->model, pass);
  const struct operator_pass **const best = end == search->chain->end ? &search->best : &search->best_to[end];
  if (pass && pass->seconds < get_cost_bound(*best))
    *best = pass;
}

/* Reduced outputs need an intermediate or a pass that accumulates. Others need an intermediate only in place. */
static bool allows_ending(const struct path_search *search, const struct pass_span *span) {
  const struct operator_model *const model = search->chain->model;
  if (span->end < search->chain->link_count)
    return span->ending == ENDING_INTERMEDIATE;
  bool is_reduced = false;
  for (const struct grid_array *array = model->array; array < model->array + model->array_count; array++)
    is_reduced |= array->role == TREEFFT_OUTPUT && array_is_reduced(array);
  if (span->ending >= ENDING_SUMMED)
    return is_reduced && span->has_tile_stage && !span->has_second_transform;
  return span->ending == ENDING_OUTPUTS ? !is_reduced : is_reduced || search->chain->link_count == 1;
}

static void try_span(struct path_search *search, struct pass_span span) {
  const struct operator_pass *const previous = search->best_to[span.begin];
  if (span.begin != search->chain->begin && !previous)
    return;
  for (span.ending = ENDING_INTERMEDIATE; span.ending <= ENDING_OVERLAP_ADD; span.ending++) {
    const double cost_bound = fmin(get_cost_bound(search->best), get_cost_bound(search->best_to[span.end]));
    if (allows_ending(search, &span) && pass_get_seconds(previous) < cost_bound)
      offer_pass(search,
                 span.transform_count
                     ? append_transform_pass(search->planner, search->chain, previous, &span, cost_bound)
                     : append_pointwise_pass(search->planner, search->chain, previous, span.begin, span.ending),
                 span.end);
  }
}

/* The axes of `count` links, or zero unless they are all cosine axes or all other axes of one transform. */
static uint32_t get_group_axes(const struct chain *chain, int first, int count) {
  uint32_t axes = 0;
  for (int l = first; l < first + count; l++) {
    if (l < 0 || link_is_pointwise(&chain->link[l]) ||
        model_is_r2r_axis(chain->model, chain->link[l].axis) !=
            model_is_r2r_axis(chain->model, chain->link[first].axis))
      return 0;
    axes |= 1U << chain->link[l].axis;
  }
  return axes;
}

/* Tries a span as it is, and with the pointwise link before it as its load stage. */
static void try_load_stages(struct path_search *search, struct pass_span span) {
  span.begin = span.first_transform;
  try_span(search, span);
  span.begin--;
  if (search->fuses_stages && link_is_pointwise(&search->chain->link[span.begin]))
    try_span(search, span);
}

/* Tries the spans whose last transforms are the `count` links before `transform_end`. */
static void try_spans(struct path_search *search, int transform_end, int count, int end) {
  const struct chain *const chain = search->chain;
  const int first = transform_end - count;
  const uint32_t axes = get_group_axes(chain, first, count);
  const struct pass_span span = {.end = end, .first_transform = first, .transform_count = count};
  if (!axes)
    return;
  try_load_stages(search, span);
  if (!search->fuses_stages)
    return;
  struct pass_span staged = span;
  staged.has_tile_stage = true;
  if (transform_end < end)
    try_load_stages(search, staged);
  staged.first_transform = first - 1 - count;
  staged.has_second_transform = true;
  const struct chain_link *const link = &chain->link[first];
  if (link_is_pointwise(link - 1) && get_group_axes(chain, staged.first_transform, count) == axes &&
      (!model_is_r2r_axis(chain->model, link->axis) || link->segment->is_inverse != link->segment[-1].is_inverse))
    try_load_stages(search, staged);
}

/* The short passes come first, so that their costs bound the longer searches. */
static void search_chain(struct path_search *search) {
  const struct chain *const chain = search->chain;
  for (int end = chain->begin + 1; end <= chain->end; end++) {
    const bool ends_pointwise = link_is_pointwise(&chain->link[end - 1]);
    if (ends_pointwise)
      try_span(search, (struct pass_span){.begin = end - 1, .end = end});
    for (int count = 1; count <= TREEFFT_MAX_RANK && (search->fuses_stages || !ends_pointwise); count++)
      try_spans(search, end - ends_pointwise, count, end);
  }
}

const struct operator_pass *search_operator_passes(struct planner *planner, const struct operator_model *model,
                                                   bool fuses_stages) {
  const struct operator_pass *best = nullptr;
  const struct operator_model *const paired = fuses_stages ? model_pair_frames(model) : nullptr;
  for (int variant = 0; variant < 4; variant++) {
    struct path_search search = {
        planner, chain_create(paired ? paired : model, (struct chain_options){variant & 1, variant & 2}), fuses_stages,
        .best = best};
    planner->effort = 0;
    if (search.chain)
      search_chain(&search);
    best = search.best;
  }
  if (!best)
    arena_fail(planner->arena, TREEFFT_UNSUPPORTED,
               "no scheme applies to the operator on %s: the prime factors above 2^17 of a length must multiply to at "
               "most 2^27",
               planner->profile->name);
  best = overlay_spectrum_on_output(planner, best);
  return !model->slice || model->slice->writes_sums ? append_sum_passes(planner, model, best) : best;
}
