/* OVERLAP_SAVE: a convolution with a short filter that does not wrap round, as circular convolutions of overlapping
 * blocks. The results at a block's ends are spoilt by its own wrap, so only `hop` of them are kept, and the blocks are
 * that far apart. */
#include "library/planner/problem/rewrite.h"
#include "library/planner/schemes/schemes.h"
#include "library/planner/tiling/tile_setup.h"

/* A block's results start at a multiple of this many elements, or of a sixteenth of a short block. */
constexpr int64_t MAX_GRANULE = 32;

/* Returns the factor by which the axis's transforms have become shorter, or 1 if the axis is not suitable. */
static double divide_axis(struct problem *problem, int index, int filter, int64_t block_length) {
  struct axis *const axis = &problem->axis[index];
  const int64_t length = axis->length, reach = axis->stored_extent[filter] - 1;
  const int64_t input_count = axis_get_extent(axis, LOAD), output_count = axis_get_extent(axis, STORE);
  /* Result p needs the inputs from p - behind to p + ahead. */
  const int64_t ahead = operand_find_op(&problem->operand[filter], IO_CONJUGATE) ? reach : 0, behind = reach - ahead;
  const int64_t start = axis->output_start - (axis->output_start + output_count + ahead > length ? length : 0);
  const int64_t granule = minimum(MAX_GRANULE, block_length / 16), lead = round_up(behind, granule);
  const int64_t hop = (block_length - lead - ahead) / granule * granule;
  if (reach < 0 || 2 * hop < block_length || 2 * block_length > length || start - behind < input_count - length ||
      start + output_count + ahead > length || axis->range[LOAD] || axis->range[STORE] || problem->rank == MAX_AXES)
    return 1;

  axis->length = block_length;
  axis->stored_extent[LOAD] = axis->stored_extent[STORE] = axis->output_start = 0;
  problem_add_moving_op(problem, LOAD,
                        (struct io_op){.kind = IO_BOUND, .length = input_count, .bound_origin = lead - start}, index);
  problem_add_moving_op(problem, STORE, (struct io_op){.kind = IO_BOUND, .length = output_count, .bound_origin = lead},
                        index);
  struct axis *const blocks = &problem->axis[problem->rank++];
  *blocks = (struct axis){.length = divide_up(output_count, hop), .map = {axis->map[LOAD], axis->map[STORE]}};
  for (int side = LOAD; side <= STORE; side++)
    axis_strides_scale(&blocks->map[side], hop);
  problem_add_axis_op(problem, STORE, (struct io_op){.kind = IO_BOUND, .length = hop, .bound_origin = lead}, index);
  return (double)length / (double)block_length;
}

/* The filter is real, so two real blocks along axis 0 can be the parts of one complex block, which needs no real split
 * and no merge. They become two components, which a tile program joins. False if the problem has no such blocks. */
static bool pair_blocks(struct problem *problem, int block_axis) {
  if (!axis_is_real(problem->axis, LOAD) || problem->rank == block_axis || problem->rank == MAX_AXES)
    return false;
  struct axis *const blocks = &problem->axis[block_axis], *const parts = &problem->axis[problem->rank++];
  *parts = *blocks;
  parts->kind = AXIS_COMPONENT;
  parts->length = 2;
  blocks->length = divide_up(blocks->length, 2);
  for (int side = LOAD; side <= STORE; side++)
    axis_strides_scale(&blocks->map[side], 2);
  problem->axis[0].kind = problem->axis[0].second_kind = AXIS_DFT;
  return true;
}

static void try_block_length(struct subproblem_search *search, int filter, int64_t block_length, bool pairs_blocks) {
  struct decomposition decomposition = search_begin_decomposition(search, 1);
  struct problem *const problem = decomposition.problem[0];
  *problem = *search->problem;
  double scale = 1, tile_size = 1;
  for (int a = 0; a < problem_count_dimensions(search->problem); a++) {
    scale *= divide_axis(problem, a, filter, block_length);
    if (a == 0 && pairs_blocks && !pair_blocks(problem, search->problem->rank))
      return;
    tile_size *= (double)axis_get_complex_length(&problem->axis[a]);
  }
  if (scale == 1 || problem->exceeds_limits || tile_size > (double)get_tile_capacity(search->planner->profile, problem))
    return;
  problem->may_overwrite_input = false;
  problem->aliasing = problem->aliasing == ALIASING_NONE ? ALIASING_NONE : ALIASING_ANY;
  decomposition.child[0] = (struct child){.buffer = {BUFFER_INPUT, BUFFER_OUTPUT}, .extra_scale = scale};
  search_try_decomposition(search, &decomposition);
}

/* A load callback must see each element once. The scale makes up for the normalisation by the whole length. */
void propose_overlap_save(struct subproblem_search *search) {
  constexpr int64_t MIN_BLOCK_LENGTH = 32;
  constexpr int64_t MAX_BLOCK_LENGTH = 65536;
  const struct problem *const problem = search->problem;
  const int filter = problem_find_untransformed_operand(problem);
  if (filter < 0 || problem->operand[LOAD].callback || operand_find_op(&problem->operand[STORE], IO_BOUND) ||
      !operand_find_op(&problem->operand[STORE], IO_SCALE))
    return;
  for (int64_t block_length = MAX_BLOCK_LENGTH; block_length >= MIN_BLOCK_LENGTH; block_length /= 2)
    for (int pairs_blocks = 1; pairs_blocks >= 0; pairs_blocks--)
      try_block_length(search, filter, block_length, pairs_blocks);
}
