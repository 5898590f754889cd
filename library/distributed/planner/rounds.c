/* Divides a redistribution plan into rounds, for when two whole intermediates and the local plans' work buffers would
 * exceed the bound on work memory.
 *
 * Stages that all leave some axis untransformed can process every r-th index of that axis at a time, in 1/r of the
 * memory. Such a slice divides any decomposition evenly, and the slice of a box is a box. If the plan has no such axis,
 * one stage is divided so that the plan becomes two sweeps that each have one, and only the array between the sweeps is
 * stored whole. Rounds do not change the number of bytes exchanged. */
#include "library/distributed/planner/rank_schedule.h"

#include <math.h>

#include "shared/support/integer_math.h"

/* A range of stages that runs in rounds. The first or the last stage may transform only some of its axes. */
struct stage_sweep {
  int first, last;
  uint32_t completed_axes, axes; /* transformed before this sweep, and in it */
  int axis;                      /* that the rounds divide */
  bool is_intermediate[2];       /* as in struct round_slice */
  double cost;
};

struct sweep_planner {
  struct arena *arena;
  const struct redistribution_plan *plan;
  int round_count;
  double load[MAX_STAGES][BOX_AXES]; /* of each stage, in its largest round along each axis */
  int64_t max_extent[BOX_AXES];      /* over all boxes; it limits the useful number of rounds */
};

static void compute_round_loads(struct sweep_planner *planner) {
  const struct field *const field = planner->plan->field;
  struct box *const slices = ARENA_NEW(planner->arena, struct box, (size_t)field->partition_count);
  for (int stage_index = 0; stage_index < planner->plan->count; stage_index++)
    for (int a = 0; a < BOX_AXES; a++) {
      const struct domain_decomposition *const decomposition = planner->plan->stage[stage_index].decomposition;
      for (int p = 0; p < field->partition_count; p++) {
        planner->max_extent[a] = maximum(planner->max_extent[a], box_get_extent(&decomposition->box[p], a));
        slices[p] = box_get_part(&decomposition->box[p], a, 0, planner->round_count);
      }
      planner->load[stage_index][a] = compute_max_load(field, slices, decomposition->cuts_real_axis);
    }
}

/* Chooses the axis whose rounds use the smallest fraction of `memory_shares`, the available memory in units of
 * share_bytes. Even rounds in one share cost 1. The fastest axis has a penalty, because its rounds use only a part of
 * each cache line. */
static void choose_axis(const struct sweep_planner *planner, struct stage_sweep *sweep, double memory_shares) {
  const struct field *const field = planner->plan->field;
  sweep->cost = INFINITY;
  for (int a = 0; a < BOX_AXES; a++) {
    double load = 0;
    for (int stage_index = sweep->first; stage_index <= sweep->last; stage_index++)
      load = fmax(load, planner->load[stage_index][a]);
    const double cost =
        load * planner->round_count / memory_shares + (a == spec_get_fastest_axis(&field->spec) ? 0.5 : 0);
    if (!has_axis(sweep->axes, a) && cost < sweep->cost) {
      sweep->axis = a;
      sweep->cost = cost;
    }
  }
}

/* Whether the data is complex once the stage has transformed `axes`. */
static bool is_complex_after(const struct redistribution_plan *plan, const struct redistribution_stage *stage,
                             uint32_t axes) {
  const int real_axis = plan->field->spec.real_axis;
  return real_axis < 0 || !stage->real[has_axis(axes, real_axis) ? ARRAY_OUTPUT : ARRAY_INPUT];
}

/* Returns the number of sweeps: 1, 2, or 0 if the plan cannot run in rounds. */
static int choose_sweeps(const struct sweep_planner *planner, struct stage_sweep best[2]) {
  const struct redistribution_plan *const plan = planner->plan;
  const struct transform_spec *const spec = &plan->field->spec;
  best[0] = (struct stage_sweep){.last = plan->count - 1, .axes = spec->axes};
  choose_axis(planner, best, 2);
  /* In place, a single sweep could overwrite a later round's input. */
  int count = !spec->in_place;
  double best_cost = count ? 2 * best->cost : INFINITY;
  uint32_t completed_axes = 0;
  for (int stage_index = 0; stage_index < plan->count; completed_axes |= plan->stage[stage_index++].axes)
    for (uint32_t axes = 0; axes <= ALL_AXES; axes++) {
      const struct redistribution_stage *const stage = &plan->stage[stage_index];
      if (axes & ~stage->axes || stage->decomposition->load >= 2 || !is_complex_after(plan, stage, axes))
        continue;
      struct stage_sweep pair[2] = {{0, stage_index, 0, completed_axes | axes, .is_intermediate[ARRAY_OUTPUT] = true},
                                    {stage_index, plan->count - 1, completed_axes | axes,
                                     spec->axes & ~(completed_axes | axes), .is_intermediate[ARRAY_INPUT] = true}};
      for (int i = 0; i < 2; i++)
        choose_axis(planner, &pair[i], 2 - stage->decomposition->load);
      /* Dividing a stage before or after all of its axes adds a copying pass. */
      const double cost = pair[0].cost + pair[1].cost + (!axes || axes == stage->axes ? 0.25 : 0);
      if (cost < best_cost) {
        best_cost = cost;
        count = 2;
        best[0] = pair[0];
        best[1] = pair[1];
      }
    }
  return count;
}

/* Replaces one side's bricks by packed bricks of `decomposition`, stored consecutively in each device's work memory. */
static void set_intermediate_bricks(struct field *field, enum array_role role,
                                    const struct domain_decomposition *decomposition) {
  field->spec.planar[role] = false;
  for (int first = 0, end = 0; first < field->partition_count; first = end) {
    int64_t elements = 0;
    end = field_find_device_end(field, first);
    for (int p = first; p < end; p++) {
      struct brick *const brick = &field->partition[p].brick[role];
      *brick = (struct brick){.box = decomposition->box[p], .offset = elements};
      box_get_packed_strides(&brick->box, 0, brick->strides);
      elements += box_get_volume(&brick->box);
    }
    for (int p = first; p < end; p++)
      field->partition[p].intermediate_bytes = elements * spec_get_element_bytes(&field->spec, false);
  }
}

static void subsample_brick(struct brick *brick, const struct round_slice *round) {
  const struct box sample = box_subsample(&brick->box, round->axis, round->first, round->step);
  const int64_t skipped = round->first + round->step * sample.lower[round->axis] - brick->box.lower[round->axis];
  int64_t *const stride = &brick->strides[round->axis];
  brick->offset += !box_is_empty(&sample) ? skipped * *stride : 0;
  *stride *= box_get_extent(&sample, round->axis) > 1 ? round->step : 1;
  brick->box = sample;
}

static const struct field *create_round_field(const struct sweep_planner *planner, const struct stage_sweep *sweep,
                                              int first, int step) {
  const struct redistribution_plan *const plan = planner->plan;
  struct field *const field = ARENA_NEW(planner->arena, struct field, 1);
  *field = *plan->field;
  field->round = (struct round_slice){
      sweep->axis, first, step, {sweep->is_intermediate[ARRAY_INPUT], sweep->is_intermediate[ARRAY_OUTPUT]}};
  field->spec.in_place = false;
  field->partition = ARENA_NEW(planner->arena, struct partition, (size_t)field->partition_count);
  for (int p = 0; p < field->partition_count; p++)
    field->partition[p] = plan->field->partition[p];
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    if (sweep->is_intermediate[role])
      set_intermediate_bricks(field, role, plan->stage[role == ARRAY_INPUT ? sweep->first : sweep->last].decomposition);
    for (int p = 0; p < field->partition_count; p++)
      subsample_brick(&field->partition[p].brick[role], &field->round);
  }
  return field;
}

static struct redistribution_plan create_round_plan(const struct sweep_planner *planner,
                                                    const struct stage_sweep *sweep, int first, int step) {
  struct redistribution_plan plan = {.field = create_round_field(planner, sweep, first, step)};
  for (int stage_index = sweep->first; stage_index <= sweep->last; stage_index++) {
    struct redistribution_stage *const stage = &plan.stage[plan.count++];
    struct domain_decomposition *const decomposition = ARENA_NEW(planner->arena, struct domain_decomposition, 1);
    *stage = planner->plan->stage[stage_index];
    *decomposition = *stage->decomposition;
    decomposition->box = ARENA_NEW(planner->arena, struct box, (size_t)plan.field->partition_count);
    for (int p = 0; p < plan.field->partition_count; p++)
      decomposition->box[p] = box_subsample(&stage->decomposition->box[p], sweep->axis, first, step);
    stage->decomposition = decomposition;
    stage->axes &= sweep->axes;
    for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
      stage->real[role] = stage->real[role] && has_axis(sweep->axes, plan.field->spec.real_axis);
  }
  redistribution_finalize(planner->arena, &plan, sweep->completed_axes);
  return plan;
}

struct schedule_list schedule_list_build(struct arena *arena, const struct redistribution_plan *plan, int rank,
                                         int round_count) {
  struct schedule_list schedules = {.plan = *plan,
                                    .schedule = ARENA_NEW(arena, struct rank_schedule, 2 * (size_t)round_count)};
  if (round_count == 1) {
    schedules.schedule[schedules.count++] = rank_schedule_build(arena, plan, rank);
    return schedules;
  }
  struct sweep_planner planner = {.arena = arena, .plan = plan, .round_count = round_count};
  struct stage_sweep sweeps[2];
  compute_round_loads(&planner);
  const int count = choose_sweeps(&planner, sweeps);
  for (const struct stage_sweep *sweep = sweeps; sweep < sweeps + count; sweep++)
    for (int first = 0, step = (int)minimum(round_count, planner.max_extent[sweep->axis]); first < step; first++) {
      const struct redistribution_plan round_plan = create_round_plan(&planner, sweep, first, step);
      schedules.schedule[schedules.count++] = rank_schedule_build(arena, &round_plan, rank);
    }
  return schedules;
}
