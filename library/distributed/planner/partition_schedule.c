/* Builds one partition's passes. A stage's transform reads directly from the receive buffer and writes directly to the
 * send buffer. A copying pass is added only for PACKING_COPY, and in a stage that has no axis to transform. */
#include "library/distributed/planner/rank_schedule.h"

/* The layout of a box in a memory block: strided, or as a sequence of packed overlaps. */
struct block_view {
  int block;
  struct brick brick; /* its offset counts from the start of the block */
  bool real, planar;
  enum packing_method packing;
  const struct overlap_list *overlaps;
  int leading_axis;
};

struct pass_builder {
  struct arena *arena;
  const struct redistribution_plan *plan;
  const struct brick *bricks; /* the partition's, indexed by enum array_role */
  struct partition_schedule *partition_schedule;
  struct local_pass **list_tail;
  int stage;
  enum stage_phase phase;
  int work_block;
};

static int get_tick(const struct pass_builder *builder, enum stage_phase phase) {
  return builder->stage * PHASE_COUNT + (int)phase;
}

static bool is_conjugate(const struct block_view *view) { return view->brick.view == VIEW_CONJUGATE; }

static int add_block(struct partition_schedule *partition_schedule, int64_t bytes, int first_tick) {
  partition_schedule->block[partition_schedule->block_count] =
      (struct memory_block){.bytes = bytes, .first_tick = first_tick, .last_tick = first_tick};
  return partition_schedule->block_count++;
}

static struct block_view get_brick_view(const struct pass_builder *builder, enum array_role role) {
  const struct field *const field = builder->plan->field;
  const struct brick *const brick = &builder->bricks[role];
  const bool real_part = brick->view == VIEW_REAL_PART, planar = field->spec.planar[role];
  struct block_view view = {.block = (int)role,
                            .brick = {.box = brick->box, .view = brick->view},
                            .real = real_part || bricks_are_real(field, role),
                            .planar = planar && !real_part};
  for (int a = 0; a < BOX_AXES; a++)
    view.brick.strides[a] = brick->strides[a] * (real_part && !planar ? 2 : 1);
  return view;
}

static struct block_view add_packed_block(const struct pass_builder *builder, enum array_role role, int leading_axis,
                                          int first_tick) {
  const struct redistribution_plan *const plan = builder->plan;
  struct block_view view = {
      .brick.box = redistribution_get_box(plan, builder->stage, builder->partition_schedule->partition, role),
      .real = plan->stage[builder->stage].real[role],
      .leading_axis = leading_axis};
  view.block = add_block(builder->partition_schedule, spec_count_bytes(&plan->field->spec, &view.brick.box, view.real),
                         first_tick);
  box_get_packed_strides(&view.brick.box, leading_axis, view.brick.strides);
  return view;
}

/* Whether the overlaps can be sent from the caller's brick, or received into it, with no pass. */
static bool can_exchange_directly(const struct pass_builder *builder, const struct block_view *view,
                                  const struct overlap_list *overlaps, int leading_axis) {
  const struct redistribution_stage *const stage = &builder->plan->stage[builder->stage];
  const bool same_values = !view->planar && !is_conjugate(view) && view->real == stage->real[ARRAY_INPUT];
  /* In place, the first exchange may still be reading this memory. */
  bool direct = !stage->axes && same_values && !(builder->plan->field->spec.in_place && builder->stage == 1);
  for (int i = 0; i < overlaps->count; i++)
    direct = direct && box_is_packed(&overlaps->overlap[i].box, leading_axis, view->brick.strides);
  return direct;
}

/* Finds the overlaps that the stage receives (ARRAY_INPUT) or sends (ARRAY_OUTPUT), and gives them a block. */
static struct block_view add_exchange_block(const struct pass_builder *builder, enum array_role role) {
  const struct redistribution_plan *const plan = builder->plan;
  struct partition_schedule *const partition_schedule = builder->partition_schedule;
  const struct redistribution_stage *const stage = &plan->stage[builder->stage];
  const int leading_axis = role == ARRAY_INPUT ? stage[-1].leading_axis : stage->leading_axis;
  struct overlap_list *const overlaps = &partition_schedule->overlaps[builder->stage][role];
  *overlaps = redistribution_find_overlaps(builder->arena, plan, builder->stage, partition_schedule->partition, role);

  struct block_view view = get_brick_view(builder, role == ARRAY_INPUT ? ARRAY_OUTPUT : ARRAY_INPUT);
  if (!can_exchange_directly(builder, &view, overlaps, leading_axis)) {
    view = add_packed_block(builder, role, leading_axis, INT32_MAX);
    view.packing = overlaps_choose_packing(&plan->field->spec, overlaps, stage, role, leading_axis);
    view.overlaps = overlaps;
  }
  int64_t next = 0;
  for (struct box_overlap *overlap = overlaps->overlap; overlap < overlaps->overlap + overlaps->count; overlap++) {
    overlap->start =
        view.packing == PACKING_STRIDED ? box_get_offset(&overlap->box, &view.brick.box, view.brick.strides) : next;
    next += box_get_volume(&overlap->box);
  }
  overlaps->block = view.block;
  if (role == ARRAY_INPUT)
    partition_schedule->block[view.block].first_tick = get_tick(builder, PHASE_EXCHANGE) - PHASE_COUNT;
  else
    partition_schedule->block[view.block].last_tick = get_tick(builder, PHASE_EXCHANGE);
  return view;
}

static struct block_view get_overlap_view(const struct block_view *view, const struct box_overlap *overlap) {
  struct block_view overlap_view = {
      .block = view->block, .brick = {.box = overlap->box, .offset = overlap->start}, .real = view->real};
  box_get_packed_strides(&overlap_view.brick.box, view->leading_axis, overlap_view.brick.strides);
  return overlap_view;
}

static void set_pass_operand(const struct pass_builder *builder, struct local_pass *pass, enum array_role role,
                             const struct block_view *view, const struct box *loop_box) {
  const struct transform_spec *const spec = &builder->plan->field->spec;
  struct pass_operand *const operand = &pass->side[role];
  treefft_layout *const layout = role == ARRAY_INPUT ? &pass->problem.input : &pass->problem.output;
  *operand = (struct pass_operand){.address.block = view->block, .box = *loop_box};
  for (int a = 0; a < BOX_AXES; a++) {
    if (has_axis(pass->problem.axes, a))
      operand->box.upper[a] = view->brick.box.upper[a];
    if (view->real || !pass->problem.shape[a])
      pass->problem.shape[a] = (size_t)box_get_extent(&operand->box, a);
    layout->strides[a] = view->brick.strides[a];
  }
  layout->strides[BOX_AXES] = 1;
  if (builder->phase == PHASE_TRANSFORM && builder->plan->stage[builder->stage].has_problem_values[role])
    layout->expression = builder->plan->field->expression[role];
  layout->planar = pass->copies_reals || view->planar;
  /* An in-place plan has one pointer for both sides, so their offsets go into its layouts. */
  layout->offset = pass->problem.in_place ? builder->bricks[role].offset : 0;
  int64_t offset =
      view->brick.offset + box_get_offset(&operand->box, &view->brick.box, view->brick.strides) - layout->offset;
  if (view->packing == PACKING_TABLE) {
    operand->overlaps = view->overlaps;
    /* The table adds the offsets of the slower axes. */
    offset %= view->brick.strides[overlaps_get_cut_axis(view->overlaps)];
  }
  operand->address.offset = offset * spec_get_element_bytes(spec, view->real || layout->planar);
}

static void make_pass_r2r(struct local_pass *pass, const struct transform_spec *spec, uint32_t axes) {
  pass->copies_reals = !axes;
  if (!axes)
    return;
  pass->problem.kind = TREEFFT_R2R;
  pass->problem.norm = spec->is_orthogonal ? TREEFFT_NORM_ORTHO : TREEFFT_NORM_NONE;
  for (int a = 0; a < BOX_AXES; a++)
    pass->problem.types[a] = has_axis(axes, a) ? (treefft_r2r_type)spec->types[a] : 0;
}

/* Adds a pass that covers `loop_box` along the untransformed axes. */
static void add_pass(struct pass_builder *builder, const struct block_view sides[2], const struct box *loop_box,
                     int chunk) {
  const struct field *const field = builder->plan->field;
  const struct redistribution_stage *const stage = &builder->plan->stage[builder->stage];
  const uint32_t axes = builder->phase == PHASE_TRANSFORM ? stage->axes : 0;
  struct local_pass *const pass = ARENA_NEW(builder->arena, struct local_pass, 1);
  const treefft_kind real_kind = sides[ARRAY_INPUT].real ? TREEFFT_R2C : TREEFFT_C2R;
  const treefft_kind complex_kind = !axes || spec_is_forward(&field->spec) ? TREEFFT_C2C_FORWARD : TREEFFT_C2C_INVERSE;
  *pass = (struct local_pass){.stage = builder->stage,
                              .chunk = chunk,
                              .phase = builder->phase,
                              .problem = {.kind = sides[0].real != sides[1].real ? real_kind : complex_kind,
                                          .precision = field->spec.precision,
                                          .rank = BOX_AXES + 1,
                                          .axes = axes ? axes : 1U << BOX_AXES,
                                          .shape = {[BOX_AXES] = 1},
                                          .in_place = field->spec.in_place && builder->plan->count == 1,
                                          .scale = axes ? stage->scale : 1},
                              .copies_reals = sides[0].real && sides[1].real,
                              .conjugate = is_conjugate(&sides[0]) != is_conjugate(&sides[1]),
                              .applies_twiddles =
                                  field->split_length && has_axis(axes, field->spec.kind == TREEFFT_C2R ? 2 : 1),
                              .work_block = builder->work_block};
  if (spec_is_r2r(&field->spec))
    make_pass_r2r(pass, &field->spec, axes);
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    set_pass_operand(builder, pass, role, &sides[role], loop_box);
  *builder->list_tail = pass;
  builder->list_tail = &pass->next;
}

/* Adds the passes of one phase. At most one of `from` and `to` needs a launch for each overlap. */
static void add_phase(struct pass_builder *builder, enum stage_phase phase, const struct block_view *from,
                      const struct block_view *to) {
  struct partition_schedule *const partition_schedule = builder->partition_schedule;
  const struct redistribution_stage *const stage = &builder->plan->stage[builder->stage];
  const int tick = get_tick(builder, phase);
  builder->phase = phase;
  builder->work_block = add_block(partition_schedule, 0, tick);
  partition_schedule->block[builder->work_block].is_local_work = true;
  partition_schedule->block[from->block].last_tick = tick;
  partition_schedule->block[to->block].first_tick = partition_schedule->last_pass_tick[builder->stage] = tick;

  struct block_view sides[2] = {*from, *to};
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    const struct block_view full_view = sides[role];
    if (full_view.packing < PACKING_SEPARATE_LAUNCHES)
      continue;
    for (int i = 0; i < full_view.overlaps->count; i++) {
      sides[role] = get_overlap_view(&full_view, &full_view.overlaps->overlap[i]);
      add_pass(builder, sides, &sides[role].brick.box, 0);
    }
    return;
  }
  const int chunk_count = to->overlaps ? stage->chunk_count : 1;
  for (int chunk = 0; chunk < chunk_count; chunk++) {
    const struct box loop_box = box_get_part(&to->brick.box, stage->leading_axis, chunk, chunk_count);
    if (!box_is_empty(&loop_box))
      add_pass(builder, sides, &loop_box, chunk);
  }
}

static void add_stage_passes(struct pass_builder *builder) {
  const struct redistribution_plan *const plan = builder->plan;
  builder->partition_schedule->last_pass_tick[builder->stage] = get_tick(builder, PHASE_EXCHANGE);
  if (box_is_empty(&plan->stage[builder->stage].decomposition->box[builder->partition_schedule->partition]))
    return;
  struct block_view from =
      builder->stage ? add_exchange_block(builder, ARRAY_INPUT) : get_brick_view(builder, ARRAY_INPUT);
  const struct block_view to = builder->stage + 1 < plan->count ? add_exchange_block(builder, ARRAY_OUTPUT)
                                                                : get_brick_view(builder, ARRAY_OUTPUT);
  if (!plan->stage[builder->stage].axes) {
    if (from.block != to.block)
      add_phase(builder, builder->stage ? PHASE_UNPACK : PHASE_PACK, &from, &to);
    return;
  }
  if (from.packing == PACKING_COPY ||
      (from.packing == PACKING_SEPARATE_LAUNCHES && to.packing == PACKING_SEPARATE_LAUNCHES)) {
    const struct block_view unpacked = add_packed_block(builder, ARRAY_INPUT, 0, 0);
    add_phase(builder, PHASE_UNPACK, &from, &unpacked);
    from = unpacked;
  }
  if (to.packing != PACKING_COPY) {
    add_phase(builder, PHASE_TRANSFORM, &from, &to);
    return;
  }
  const struct block_view result = add_packed_block(builder, ARRAY_OUTPUT, 0, 0);
  add_phase(builder, PHASE_TRANSFORM, &from, &result);
  add_phase(builder, PHASE_PACK, &result, &to);
}

void partition_schedule_build(struct arena *arena, const struct redistribution_plan *plan, int partition,
                              struct partition_schedule *partition_schedule) {
  const struct brick *const bricks = plan->field->partition[partition].brick;
  struct pass_builder builder = {arena, plan, bricks, partition_schedule, .list_tail = &partition_schedule->passes};
  partition_schedule->partition = partition;
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++)
    partition_schedule->block[role].offset = bricks[role].offset * field_get_stride_bytes(plan->field, role);
  partition_schedule->block_count = FIRST_SCRATCH;
  for (; builder.stage < plan->count; builder.stage++)
    add_stage_passes(&builder);
}
