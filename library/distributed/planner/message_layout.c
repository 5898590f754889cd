/* Chooses the layout of an exchange's messages. A message is one overlap, packed with a leading axis that both ends
 * share, so that it is contiguous at both. That axis is chosen so that the adjacent transforms need no separate pass to
 * pack or unpack. */
#include "library/distributed/planner/redistribution_plan.h"

#include "shared/support/integer_math.h"

static int collect_overlaps(const struct redistribution_plan *plan, int stage, enum array_role role,
                            struct overlap_list *overlaps) {
  const int other_stage = role == ARRAY_INPUT ? stage - 1 : stage + 1;
  int count = 0;
  for (int p = 0; p < plan->field->partition_count; p++) {
    const struct box other_box =
        redistribution_get_box(plan, other_stage, p, role == ARRAY_INPUT ? ARRAY_OUTPUT : ARRAY_INPUT);
    const struct box intersection = box_intersect(&overlaps->box, &other_box);
    if (box_is_empty(&intersection))
      continue;
    overlaps->cut_axes |= box_get_cut_axes(&intersection, &overlaps->box);
    if (overlaps->overlap)
      overlaps->overlap[count] = (struct box_overlap){.box = intersection, .partition = p};
    count++;
  }
  return count;
}

struct overlap_list redistribution_find_overlaps(struct arena *arena, const struct redistribution_plan *plan, int stage,
                                                 int partition, enum array_role role) {
  struct overlap_list overlaps = {.box = redistribution_get_box(plan, stage, partition, role)};
  overlaps.count = collect_overlaps(plan, stage, role, &overlaps);
  overlaps.overlap = ARENA_NEW(arena, struct box_overlap, (size_t)overlaps.count + 1);
  collect_overlaps(plan, stage, role, &overlaps);
  return overlaps;
}

enum packing_method overlaps_choose_packing(const struct transform_spec *spec, const struct overlap_list *overlaps,
                                            const struct redistribution_stage *stage, enum array_role role,
                                            int leading_axis) {
  int64_t strides[BOX_AXES];
  box_get_packed_strides(&overlaps->box, leading_axis, strides);
  bool strided = true;
  int64_t unsent_count = box_get_volume(&overlaps->box); /* a folded side omits some elements */
  for (int i = 0; i < overlaps->count; i++) {
    strided = strided && box_is_packed(&overlaps->overlap[i].box, leading_axis, strides);
    unsent_count -= box_get_volume(&overlaps->overlap[i].box);
  }
  if (strided)
    return PACKING_STRIDED;
  if (!(overlaps->cut_axes & stage->axes))
    return PACKING_SEPARATE_LAUNCHES;
  if (overlaps->cut_axes & (overlaps->cut_axes - 1) || stage->real[role] || spec_is_r2r(spec) || unsent_count)
    return PACKING_COPY;
  /* The table's entries are 32-bit multiples of the cut axis's stride. */
  return box_get_volume(&overlaps->box) / strides[overlaps_get_cut_axis(overlaps)] <= INT32_MAX ? PACKING_TABLE
                                                                                                : PACKING_COPY;
}

/* The partition with the largest box represents all partitions, so that every rank makes the same choice. */
static struct overlap_list find_largest_partition_overlaps(struct arena *arena, const struct redistribution_plan *plan,
                                                           int stage, enum array_role role, int *partition) {
  const struct box *const boxes = plan->stage[stage].decomposition->box;
  *partition = 0;
  for (int p = 1; p < plan->field->partition_count; p++)
    *partition = box_get_volume(&boxes[p]) > box_get_volume(&boxes[*partition]) ? p : *partition;
  return redistribution_find_overlaps(arena, plan, stage, *partition, role);
}

/* The unit is about a tenth of a pass over the data. */
static int estimate_packing_cost(const struct redistribution_plan *plan, int stage, int partition, enum array_role role,
                                 const struct overlap_list *overlaps, int leading_axis) {
  static const int costs[] = {
      [PACKING_STRIDED] = 0, [PACKING_TABLE] = 1, [PACKING_SEPARATE_LAUNCHES] = 4, [PACKING_COPY] = 10};
  const int cost =
      costs[overlaps_choose_packing(&plan->field->spec, overlaps, &plan->stage[stage], role, leading_axis)];
  if (plan->stage[stage].axes)
    return cost;
  const struct brick *const brick =
      &plan->field->partition[partition].brick[role == ARRAY_INPUT ? ARRAY_OUTPUT : ARRAY_INPUT];
  for (int i = 0; i < overlaps->count; i++)
    if (!box_is_packed(&overlaps->overlap[i].box, leading_axis, brick->strides))
      return cost + costs[PACKING_COPY];
  return 0;
}

void redistribution_choose_message_layouts(struct arena *arena, struct redistribution_plan *plan) {
  const struct transform_spec *const spec = &plan->field->spec;
  plan->stage[plan->count - 1].chunk_count = 1;
  for (int stage_index = 0; stage_index + 1 < plan->count; stage_index++) {
    struct redistribution_stage *const stage = &plan->stage[stage_index];
    int sender = 0, receiver = 0, best_cost = INT32_MAX;
    const struct overlap_list sent = find_largest_partition_overlaps(arena, plan, stage_index, ARRAY_OUTPUT, &sender);
    const struct overlap_list received =
        find_largest_partition_overlaps(arena, plan, stage_index + 1, ARRAY_INPUT, &receiver);
    for (int a = 0; a < BOX_AXES; a++) {
      /* The sender can work in chunks only along an axis that it does not transform. If the fastest axis leads, both
       * adjacent transforms must transpose. */
      const int64_t max_chunks =
          stage->axes && !has_axis(stage->axes, a) ? minimum(box_get_extent(&sent.box, a), MAX_CHUNKS) : 1;
      const int cost = estimate_packing_cost(plan, stage_index, sender, ARRAY_OUTPUT, &sent, a) +
                       estimate_packing_cost(plan, stage_index + 1, receiver, ARRAY_INPUT, &received, a) +
                       (max_chunks == 1) + (a == spec_get_fastest_axis(spec) ? 2 : 0);
      if (cost >= best_cost)
        continue;
      const int64_t bytes = spec_count_bytes(spec, &sent.box, stage->real[ARRAY_OUTPUT]);
      best_cost = cost;
      stage->leading_axis = a;
      stage->chunk_count = (int)maximum(minimum(bytes / spec->chunk_bytes, max_chunks), 1);
    }
  }
}
