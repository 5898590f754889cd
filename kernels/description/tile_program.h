/* The tile program, from which every transform kernel is generated.
 *
 * A workgroup holds a box of elements, its tile, in registers. It loads the tile, runs a list of steps on it, and
 * stores it. The tile spans all of each transformed axis, and a few positions of each looped axis. */
#pragma once

#include "kernels/description/operand.h"
#include "kernels/description/pointwise_stage.h"
#include "kernels/description/step.h"

constexpr int MAX_STEPS = 56;

/* How workgroups and threads divide a problem among them. This is what the planner searches for. */
struct tiling {
  int32_t extent[MAX_AXES]; /* of the tile as it is loaded */
  struct step step[MAX_STEPS];
  int32_t step_count, thread_count;
  int8_t first_axis;    /* consecutive workgroups run through the looped axes from this one, wrapping round */
  int8_t cluster_axis;  /* the loop that the workgroups of a cluster divide. Some of them may get none of it */
  bool splits_exchange; /* real and imaginary parts go through local memory one after the other */
  bool splits_launch;   /* the grid may need several launches */
  bool
      has_dynamic_length; /* the last axis's length is a kernel argument, so that other batch counts share the kernel */
  int8_t reserved[3];
};
ASSERT_NO_PADDING(struct tiling, extent, step, step_count, thread_count, first_axis, cluster_axis, splits_exchange,
                  splits_launch, has_dynamic_length, reserved);

struct tile_program {
  struct axis axis[MAX_AXES]; /* a dynamic length is zero here */
  /* Operands LOAD and STORE are the main input and output. Unused entries may lie between the others. */
  struct operand operand[MAX_OPERANDS];
  struct pointwise_stage pointwise;
  struct tiling tiling;
  int32_t local_limit_bytes;
  int16_t bank_count;           /* that the padding of local memory is chosen for; zero for no padding */
  int16_t prefetch_distance;    /* if not zero, a workgroup prefetches the input of the one this far ahead */
  int16_t direct_twiddle_radix; /* up to this radix a pass loads each twiddle; past it, most are products of two */
  int8_t rank;
  enum ir_type type; /* of the arithmetic */
  bool is_paired[2]; /* by side: a tile element is two adjacent reals along axis 0 */
  bool is_diagonal;  /* the order of tiles is skewed, to spread them over the memory channels */
  int8_t pass_index; /* in a kernel program that has expressions */
};
ASSERT_NO_PADDING(struct tile_program, axis, operand, pointwise, tiling, local_limit_bytes, bank_count,
                  prefetch_distance, direct_twiddle_radix, rank, type, is_paired, is_diagonal, pass_index);

/* Whether each thread of a pass holds a butterfly together with its mirror. */
static inline bool pass_is_paired(const struct tiling *tiling, int index) {
  return (index > 0 && step_get_traits(&tiling->step[index - 1])->dataflow.pairs_next_pass) ||
         (index + 1 < tiling->step_count && step_get_traits(&tiling->step[index + 1])->dataflow.pairs_previous_pass);
}

static inline bool pass_is_real(const struct tiling *tiling, int index) {
  return index > 0 && step_get_traits(&tiling->step[index - 1])->dataflow.makes_next_pass_real;
}

/* How many butterflies of a pass go to one thread as a group. */
static inline int pass_get_group_size(const struct tiling *tiling, int index) {
  const struct step *const pass = &tiling->step[index];
  return pass->joined_offset ? pass[pass->joined_offset].size : 1 + pass_is_paired(tiling, index);
}

/* The twiddles of a pass: w^(index * i) for element i of a butterfly, where w has the order radix * count, and the
 * index is below `count`. */
struct pass_twiddles {
  enum io_side side; /* they multiply the butterfly's inputs (LOAD) or its outputs (STORE) */
  int32_t count;
  int32_t spacing; /* the index is the position of the butterfly's first input over this, modulo `count` */
};

/* `extent` is the tile's along the pass's axis. Without `may_decimate_in_time`, the side is STORE. */
struct pass_twiddles pass_get_twiddles(const struct tiling *tiling, int index, int32_t extent,
                                       bool may_decimate_in_time);

static inline bool tile_is_clustered(const struct tile_program *program) {
  return program->operand[LOAD].space == SPACE_CLUSTER || program->operand[STORE].space == SPACE_CLUSTER;
}

/* The index of the tile's one AXIS_COMPONENT, or -1. */
int tile_find_component_axis(const struct tile_program *program);
/* The index of its one AXIS_SERIAL, or -1. */
int tile_find_serial_axis(const struct tile_program *program);
/* Whether both parts of a tile element are adjacent in a load or store operand, so that one access can move them. */
bool tile_has_adjacent_parts(const struct tile_program *program, int operand_index);
