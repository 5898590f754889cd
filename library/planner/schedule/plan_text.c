/* Prints a tree, for example:
 *
 *   CS_2D_RC 256x256 loop 8 input->output
 *     CS_KERNEL_STOCKHAM 256 loop 2048 input->output tile 8x256 TILE_ALIGNED threads 128 steps 16 16
 *
 * Lengths are listed from the slowest axis. A pass is printed as its radix, and any other step or I/O operation as the
 * name in its traits. */
#include "library/planner/schedule/plan_text.h"

#include <inttypes.h>

#include "library/planner/search/leaf_names.h"

static void print_lengths(struct text *text, const char *label, const struct problem *problem, int first, int end) {
  for (int a = end - 1; a >= first; a--)
    text_append(text, "%s%" PRId64, a == end - 1 ? label : "x", problem->axis[a].length);
}

/* An intermediate that takes no work memory is in the local memory of a cluster. */
static void print_region(struct text *text, const char *prefix, const struct region *region) {
  static const char *const names[EXECUTION_ARRAY_COUNT] = {[EXECUTION_INPUT] = "input",
                                                           [EXECUTION_OUTPUT] = "output",
                                                           [EXECUTION_WORK] = "work",
                                                           [EXECUTION_FILTER] = "filter"};
  text_append(text, "%s%s", prefix, region->array == EXECUTION_WORK && !region->bytes ? "local" : names[region->array]);
  if (region->offset && region->bytes)
    text_append(text, "+%" PRId64, region->offset);
}

static void print_io_ops(struct text *text, const struct operand *operand) {
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++)
    if (io_op_get_traits(op)->is_in_plan_text)
      text_append(text, " %s", io_op_get_traits(op)->name);
}

static void print_tile(struct text *text, const struct node *leaf, const struct tile_program *tile) {
  const struct tiling *const tiling = &tile->tiling;
  const int last_axis = problem_find_first_item_axis(leaf->problem) - 1;
  for (int a = last_axis; a >= 0; a--)
    text_append(text, "%s%" PRId32, a == last_axis ? " tile " : "x", tiling->extent[a]);
  text_append(text, " %s threads %" PRId32 "%s steps", node_get_tiling_name(leaf), tiling->thread_count,
              tiling->splits_exchange ? " split-exchange" : "");
  print_io_ops(text, &tile->operand[LOAD]);
  for (const struct step *step = tiling->step; step < tiling->step + tiling->step_count; step++)
    if (step_is_pass(step) && step->size > 1)
      text_append(text, "%c%" PRId32, step->joined_offset < 0 ? '*' : ' ', step->size);
    else if (step_get_traits(step)->name)
      text_append(text, " %s", step_get_traits(step)->name);
  print_io_ops(text, &tile->operand[STORE]);
}

void plan_text_append_node(struct text *text, const struct child *child, int depth, const struct region *regions,
                           const struct tile_program *tile) {
  const struct node *const node = child->node;
  const struct problem *const problem = node->problem;
  const int first_loop = problem_count_dimensions(problem), first_item = problem_find_first_item_axis(problem);
  text_append(text, "%*sCS_%s", 2 * depth, "", child_get_name(child));
  if (axis_get_traits(problem->axis)->has_real_data || axis_has_second_transform(problem->axis))
    text_append(text, " %s", axis_get_name(problem->axis));
  print_lengths(text, " ", problem, 0, first_loop);
  print_lengths(text, " loop ", problem, first_loop, first_item);
  print_lengths(text, " items ", problem, first_item, problem->rank);
  print_region(text, " ", &regions[LOAD]);
  print_region(text, "->", &regions[STORE]);
  if (tile)
    print_tile(text, node, tile);
  else if (node->kernel)
    fusion_get_traits(node->kernel->config.mode)->print(text, &node->kernel->config);
  text_append(text, "\n");
}
