/* Lowers the statements of a segment to one of the expressions of a tile program. Runs under arena_run(). */
#pragma once

#include "kernels/description/kernel_program.h"
#include "library/planner/operator/access.h"

/* The coordinate that numbers a tile's components. The others have the numbers of the grid's axes. */
constexpr int COMPONENT_COORDINATE = GRID_AXES;

/* How a tile holds the values of a state. A complex value in a tile of reals takes two components. */
struct tile_format {
  const struct grid_array *state;
  bool is_real;
  bool is_conjugated;
};

static inline int tile_format_count_parts(struct tile_format format) {
  return format.is_real && !format.state->is_real ? 2 : 1;
}

static inline int tile_format_count_components(struct tile_format format) {
  return format.state->component_count * tile_format_count_parts(format);
}

struct tile_expression {
  const struct expression *expression; /* null if it would change nothing */
  const struct grid_array *array;      /* null, or the largest array that it accesses */
  bool is_direct;                      /* the operand accesses that array, and the expression only changes values */
  int component_count;                 /* that have effects of their own */
  int coordinate_count;
  int coordinate[GRID_AXES + 1]; /* what each of its coordinates is */
};

/* What the lowerings of one pass share. */
struct tile_lowering {
  const struct operator_model *model;
  struct argument_list *arguments;
  bool has_component_axis;
};

/* In these, null statements leave the values unchanged. */
/* From the state in `source` to the tile. Without a source, the statements read the inputs. */
struct tile_expression lower_load(const struct tile_lowering *lowering, const struct expression *statements,
                                  const struct grid_array *source, struct tile_format format);
struct tile_expression lower_tile_stage(const struct tile_lowering *lowering, const struct expression *statements,
                                        struct tile_format input, struct tile_format output);
/* From the tile to the state in `target`, or without one to the outputs. False if a stored scalar depends on several of
 * the tile's components. */
bool lower_store(const struct tile_lowering *lowering, const struct expression *statements, struct tile_format format,
                 const struct grid_array *target, struct tile_expression *result);
