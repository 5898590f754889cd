/* Searches for the redistribution plan that exchanges the fewest bytes, among those in which no device holds more than
 * its share_bytes. It is a shortest-path search over pairs of a decomposition and the axes completed so far.
 *
 * A real forward transform starts with its real axis and an inverse ends with it, so the inverse is searched backwards.
 */
#include "library/distributed/planner/redistribution_plan.h"

#include <math.h>
#include <string.h>

#include "shared/support/integer_math.h"

/* The cheapest path from a decomposition and a set of completed axes to the end. */
struct path_suffix {
  bool is_known;
  int stage_count, next;
  int64_t cost; /* INT64_MAX if there is no path */
};

struct path_search {
  const struct decomposition_list *list;
  int end;
  double max_load;
  /* Indexed by source, target and whether the data is real: the byte count plus one, or zero if not yet computed. */
  int64_t cached_bytes[MAX_DECOMPOSITIONS][MAX_DECOMPOSITIONS][2];
  struct path_suffix best_suffix[MAX_DECOMPOSITIONS][ALL_AXES + 1];
};

static bool is_data_real(const struct field *field, uint32_t completed_axes) {
  return !completed_axes && field->spec.real_axis >= 0;
}

/* Returns the axes that are complete after a stage in this decomposition. */
static uint32_t get_completed_axes(const struct field *field, const struct domain_decomposition *decomposition,
                                   uint32_t completed_axes) {
  const uint32_t available_axes = decomposition->uncut_axes & field->spec.axes;
  if (!completed_axes && field->split_length)
    return available_axes & 1U << 1;
  return is_data_real(field, completed_axes) && !has_axis(available_axes, field->spec.real_axis)
             ? 0
             : completed_axes | available_axes;
}

static int64_t count_moved_bytes(struct path_search *search, int from, int to, bool real) {
  const struct field *const field = search->list->field;
  int64_t *const cached = &search->cached_bytes[from][to][real];
  if (!*cached) {
    int64_t sent_count = 0, received_count = 0; /* these differ only for a folded side */
    for (int p = 0; p < field->partition_count; p++) {
      const struct box before = decomposition_get_box(field, &search->list->decomposition[from], p, real);
      const struct box after = decomposition_get_box(field, &search->list->decomposition[to], p, real);
      const struct box kept = box_intersect(&before, &after);
      sent_count += box_get_volume(&before) - box_get_volume(&kept);
      received_count += box_get_volume(&after) - box_get_volume(&kept);
    }
    *cached = 1 + minimum(sent_count, received_count) * spec_get_element_bytes(&field->spec, real);
  }
  return *cached - 1;
}

/* Counts the properties of an exchange that outweigh a few bytes saved by rounding: a cut of the fastest axis, which
 * shortens every contiguous range, and overlaps that cut several axes, which need an extra copying pass. */
static int count_penalties(const struct field *field, const struct domain_decomposition *from,
                           const struct domain_decomposition *to) {
  return !has_axis(to->uncut_axes, spec_get_fastest_axis(&field->spec)) +
         (__builtin_popcount(from->uncut_axes ^ to->uncut_axes) > 2);
}

static struct path_suffix find_best_suffix(struct path_search *search, int from, uint32_t completed_axes) {
  const struct decomposition_list *const list = search->list;
  struct path_suffix *const best = &search->best_suffix[from][completed_axes];
  if (best->is_known)
    return *best;
  const bool finished = completed_axes == list->field->spec.axes;
  *best = (struct path_suffix){.is_known = true, .next = -1, .cost = finished && from == search->end ? 0 : INT64_MAX};
  for (int to = 0; to < list->count && !(finished && from == search->end); to++) {
    const struct domain_decomposition *const decomposition = &list->decomposition[to];
    const uint32_t next = get_completed_axes(list->field, decomposition, completed_axes);
    if (finished ? to != search->end
                 : next == completed_axes || decomposition->cuts_real_axis || decomposition->load > search->max_load)
      continue;
    const struct path_suffix suffix = find_best_suffix(search, to, next);
    if (suffix.cost == INT64_MAX)
      continue;
    const int64_t bytes = count_moved_bytes(search, from, to, is_data_real(list->field, completed_axes));
    const int64_t cost =
        suffix.cost + bytes + bytes / 32 * count_penalties(list->field, &list->decomposition[from], decomposition);
    if (cost < best->cost || (cost == best->cost && suffix.stage_count + 1 < best->stage_count))
      *best = (struct path_suffix){true, suffix.stage_count + 1, to, cost};
  }
  return *best;
}

/* If the last stage would only unpack, moves an axis to it from a stage that has several, so that the unpacking pass
 * also does useful work. */
static void move_axis_to_last_stage(struct redistribution_plan *plan) {
  struct redistribution_stage *const last = &plan->stage[plan->count - 1];
  for (int a = BOX_AXES - 1; a > 0; a--)
    for (struct redistribution_stage *stage = plan->stage; stage < last && !last->axes; stage++)
      if (has_axis(stage->axes & last->decomposition->uncut_axes, a) && stage->axes != 1U << a &&
          a != plan->field->spec.real_axis) {
        stage->axes &= ~(1U << a);
        last->axes = 1U << a;
      }
}

static void reverse_stages(struct redistribution_plan *plan) {
  const struct redistribution_plan forward = *plan;
  for (int stage_index = 0; stage_index < plan->count; stage_index++) {
    const struct redistribution_stage *const stage = &forward.stage[plan->count - 1 - stage_index];
    plan->stage[stage_index] =
        (struct redistribution_stage){.decomposition = stage->decomposition,
                                      .axes = stage->axes,
                                      .real = {stage->real[ARRAY_OUTPUT], stage->real[ARRAY_INPUT]},
                                      .bytes = stage > forward.stage ? stage[-1].bytes : 0};
  }
}

/* Returns the factor that has been applied once `completed_axes` are transformed. Half precision applies a proportional
 * power of two at each stage, which keeps the intermediates in range. */
static double get_partial_scale(const struct transform_spec *spec, uint32_t completed_axes) {
  double total_bits = 0, completed_bits = 0;
  for (int a = 0; a < BOX_AXES; a++) {
    const double bits = has_axis(spec->axes, a) ? log2((double)spec->shape[a]) : 0;
    total_bits += bits;
    completed_bits += has_axis(completed_axes, a) ? bits : 0;
  }
  const bool scales_early = spec->precision == TREEFFT_HALF && completed_bits > 0 && fabs(spec->scale) < 1;
  return completed_axes == spec->axes ? spec->scale
         : scales_early               ? ldexp(1, (int)(completed_bits / total_bits * ilogb(spec->scale)))
                                      : 1;
}

void redistribution_finalize(struct arena *arena, struct redistribution_plan *plan, uint32_t completed_axes) {
  const struct transform_spec *const spec = &plan->field->spec;
  for (struct redistribution_stage *stage = plan->stage; stage < plan->stage + plan->count;
       completed_axes |= stage++->axes) {
    stage->has_problem_values[ARRAY_INPUT] = !completed_axes;
    stage->has_problem_values[ARRAY_OUTPUT] = (completed_axes | stage->axes) == spec->axes;
    stage->scale = stage->axes
                       ? get_partial_scale(spec, completed_axes | stage->axes) / get_partial_scale(spec, completed_axes)
                       : 1;
  }
  redistribution_choose_message_layouts(arena, plan);
}

/* The result has no stages if every plan exceeds `max_load`. */
static struct redistribution_plan search_within_load(struct path_search *search, double max_load) {
  const struct decomposition_list *const list = search->list;
  const struct field *const field = list->field;
  const bool backwards = field->spec.kind == TREEFFT_C2R;
  const int start = list->caller_index[backwards];
  search->end = list->caller_index[!backwards];
  search->max_load = max_load;
  memset(search->best_suffix, 0, sizeof search->best_suffix);

  struct redistribution_plan plan = {.field = field};
  if (find_best_suffix(search, start, get_completed_axes(field, &list->decomposition[start], 0)).cost == INT64_MAX)
    return plan;
  uint32_t completed_axes = 0;
  for (int current = start; current >= 0;) {
    const uint32_t next = get_completed_axes(field, &list->decomposition[current], completed_axes);
    const int to = find_best_suffix(search, current, next).next;
    plan.stage[plan.count++] = (struct redistribution_stage){
        .decomposition = &list->decomposition[current],
        .axes = next & ~completed_axes,
        .real = {is_data_real(field, completed_axes), is_data_real(field, next)},
        .bytes = to < 0 ? 0 : count_moved_bytes(search, current, to, is_data_real(field, next))};
    plan.bytes += plan.stage[plan.count - 1].bytes;
    completed_axes = next;
    current = to;
  }
  move_axis_to_last_stage(&plan);
  if (backwards)
    reverse_stages(&plan);
  return plan;
}

struct redistribution_plan redistribution_search(struct arena *arena, const struct field *field) {
  const int device_count = field_count_devices(field);
  const struct field *const fields[2] = {field, device_count > 1 ? field_split(arena, field, device_count) : nullptr};
  const int count = fields[1] ? 2 : 1;
  struct path_search *const searches = ARENA_NEW(arena, struct path_search, (size_t)count);
  for (int f = 0; f < count; f++)
    searches[f].list = list_decompositions(arena, fields[f]);
  struct redistribution_plan best = {.bytes = INT64_MAX};
  /* If the lengths do not divide evenly, some device must exceed its share, so the limit rises until a plan exists. */
  for (int eighths = 8; !best.count; eighths += eighths / 8)
    for (int f = 0; f < count; f++) {
      const struct redistribution_plan plan = search_within_load(&searches[f], eighths / 8.0);
      best = plan.count && plan.bytes < best.bytes ? plan : best;
    }
  redistribution_finalize(arena, &best, 0);
  return best;
}
