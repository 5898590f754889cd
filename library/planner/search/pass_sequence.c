/* Builds the children of a pass sequence. What a child may overwrite is part of its problem, so only legal trees are
 * ever costed. */
#include "library/planner/search/pass_sequence.h"

#include "library/planner/problem/rewrite.h"
#include "library/planner/search/intermediate_layout.h"
#include "shared/support/integer_math.h"

struct axis pass_get_axis(const struct pass_spec *pass, const struct axis *axis) {
  struct axis result = *axis;
  if (pass->phase == PHASE_FIRST_TRANSFORM) {
    result.second_kind = AXIS_LOOP;
    result.stored_extent[STORE] = result.output_start = result.range[STORE] = 0;
  } else if (pass->phase == PHASE_SECOND_TRANSFORM) {
    result.kind = axis->second_kind;
    result.second_kind = AXIS_LOOP;
    result.stored_extent[LOAD] = result.range[LOAD] = 0;
  }
  return result;
}

static struct operand make_intermediate_operand(const struct problem *parent, enum io_side side,
                                                const struct intermediate_layout *layout) {
  struct operand operand = {.role = parent->operand[side].role,
                            .slot = problem_is_fused(parent) ? SLOT_INTERMEDIATE : parent->operand[side].slot,
                            .storage = parent->intermediate_storage,
                            .format = layout->is_real ? FORMAT_REAL : FORMAT_COMPLEX,
                            .space = fusion_get_traits(parent->fusion)->intermediate_space};
  if (operand.space == SPACE_CLUSTER && operand.storage == IR_STORAGE_F16)
    operand.storage = IR_STORAGE_F32;
  if (layout->buffer < BUFFER_TEMPORARY) {
    const struct operand *const host = &parent->operand[layout->buffer == BUFFER_INPUT ? LOAD : STORE];
    operand.format = host->format;
    operand.is_scalar_aligned = host->is_scalar_aligned;
  }
  return operand;
}

/* Makes one side of a child an intermediate. */
static void connect_intermediate(struct problem *child, enum io_side side, const struct problem *parent,
                                 const struct intermediate_layout *layout) {
  child->operand[side] = make_intermediate_operand(parent, side, layout);
  for (int a = 0; a < child->rank; a++)
    child->axis[a].map[side] = (struct axis_strides){.stride = layout->stride[a]};
  if (child->operand[side].space == SPACE_CLUSTER) {
    const struct io_op scatter = {
        .kind = IO_CLUSTER_SCATTER, .length = layout->cluster_extent, .stride = layout->stride[layout->cluster_axis]};
    problem_add_axis_op(child, side, scatter, layout->cluster_axis);
  }
  problem_add_op_if(child, STORE, IO_SCALE, side == STORE && child->operand[side].storage == IR_STORAGE_F16);
}

/* Writes the child that reads `source` and writes the layout after it. It still has the parent's operands. */
static void init_child(struct problem *child, const struct problem *parent, const struct pass_spec *pass,
                       const struct intermediate_layout *source) {
  const struct intermediate_layout *const target = source + 1;
  problem_assign(child, parent);
  for (int a = 0; a < child->rank; a++) {
    struct axis *const axis = &child->axis[a];
    if (pass->axis_mask & AXIS_BIT(a))
      *axis = pass_get_axis(pass, axis);
    else if (axis_is_transformed(axis))
      axis_make_loop(axis, source->extent[a]);
  }
  if (pass->phase != PHASE_POINTWISE)
    child->pointwise = (struct pointwise_stage){};
  if (source->buffer != BUFFER_INPUT)
    child->may_overwrite_input = true;
  if (source->buffer != BUFFER_INPUT || target->buffer != BUFFER_OUTPUT)
    child->aliasing = source->buffer == target->buffer ? ALIASING_SAME_ORIGIN : ALIASING_NONE;
}

/* The passes of a fused kernel all transform. Those of a pipeline share one intermediate. In a cluster, each writes a
 * packed one of its own. */
static bool can_fuse_pass(const struct problem *problem, const struct pass_spec *pass, bool is_inner) {
  if (fusion_uses_cluster(problem->fusion))
    return pass->axis_mask && pass->target == TARGET_PACKED && !pass->pads_rows;
  return pass->axis_mask && (!is_inner || pass->target == TARGET_UNCHANGED);
}

static bool is_legal(const struct problem *problem, const struct pass_spec *passes, int pass_count) {
  bool has_pointwise_pass = false;
  if (problem_is_fused(problem) && pass_count > MAX_FUSED_PASSES)
    return false;
  for (int p = 0; p < pass_count; p++) {
    has_pointwise_pass = has_pointwise_pass || passes[p].phase == PHASE_POINTWISE;
    if (problem_is_fused(problem) && !can_fuse_pass(problem, &passes[p], p > 0 && p < pass_count - 1))
      return false;
  }
  /* A DFT from reals comes first, and a DFT from a Hermitian input comes last. */
  for (int a = 0; a < problem->rank; a++)
    if ((axis_is_real(&problem->axis[a], LOAD) && !(passes[0].axis_mask & AXIS_BIT(a))) ||
        (axis_get_traits(&problem->axis[a])->is_hermitian[LOAD] && !(passes[pass_count - 1].axis_mask & AXIS_BIT(a))))
      return false;
  return has_pointwise_pass == problem_has_pointwise_stage(problem) && !problem->exceeds_limits &&
         problem_find_untransformed_operand(problem) < 0;
}

bool pass_sequence_build(const struct subproblem_search *search, struct decomposition *decomposition,
                         const struct problem *problem, const struct pass_spec *passes, int pass_count) {
  struct intermediate_layout layouts[MAX_CHILDREN + 1];
  if (!is_legal(problem, passes, pass_count) || !lay_out_intermediates(layouts, problem, passes, pass_count))
    return false;
  *decomposition = search_begin_decomposition(search, pass_count);
  for (int p = 0; p < pass_count; p++) {
    struct problem *const child = decomposition->problem[p];
    const struct intermediate_layout *const source = &layouts[p], *const target = source + 1;
    init_child(child, problem, &passes[p], source);
    if (p > 0)
      connect_intermediate(child, LOAD, problem, source);
    if (p < pass_count - 1)
      connect_intermediate(child, STORE, problem, target);
    decomposition->child[p] =
        (struct child){.buffer = {source->buffer, target->buffer}, .leaf_name = passes[p].leaf_name};
    if (target->buffer >= BUFFER_TEMPORARY) {
      int64_t *const bytes = &decomposition->buffer_bytes[target->buffer];
      *bytes = maximum(*bytes, round_up(target->element_count * operand_get_element_bytes(&child->operand[STORE]),
                                        BUFFER_ALIGNMENT));
    }
  }
  return true;
}

void pass_sequence_try(struct subproblem_search *search, const struct pass_spec *passes, int pass_count) {
  struct decomposition decomposition;
  if (search_can_beat_cost_bound(search, pass_count) &&
      pass_sequence_build(search, &decomposition, search->problem, passes, pass_count))
    search_try_decomposition(search, &decomposition);
}
