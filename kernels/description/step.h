/* The steps of a tile program, and the traits that describe each kind to the emitter, the cost model and the printer.
 */
#pragma once

#include "kernels/description/axis.h"
#include "kernels/description/instruction_cost.h"

/* The table of steps: X(kind, name of its traits). Each is defined, with its meaning, in kernels/steps/. */
#define STEP_KINDS(X)                                                                                                  \
  X(STEP_PASS, pass)                                                                                                   \
  X(STEP_RESIZE, resize)                                                                                               \
  X(STEP_CONJUGATE, conjugate)                                                                                         \
  X(STEP_PRODUCT, product)                                                                                             \
  X(STEP_CHIRP, chirp)                                                                                                 \
  X(STEP_BLUESTEIN_PRODUCT, bluestein_product)                                                                         \
  X(STEP_RADER_GATHER, rader_gather)                                                                                   \
  X(STEP_RADER_PRODUCT, rader_product)                                                                                 \
  X(STEP_RADER_SCATTER, rader_scatter)                                                                                 \
  X(STEP_REAL_SPLIT, real_split)                                                                                       \
  X(STEP_REAL_MERGE, real_merge)                                                                                       \
  X(STEP_REAL_PRODUCT, real_product)                                                                                   \
  X(STEP_HERMITIAN_EXPAND, hermitian_expand)                                                                           \
  X(STEP_PAIRED_SPLIT, paired_split)                                                                                   \
  X(STEP_PAIRED_MERGE, paired_merge)                                                                                   \
  X(STEP_JOIN_LINES, join_lines)                                                                                       \
  X(STEP_SEPARATE_SPECTRA, separate_spectra)                                                                           \
  X(STEP_SEPARATE_REALS, separate_reals)                                                                               \
  X(STEP_R2R_GATHER, r2r_gather)                                                                                       \
  X(STEP_R2R_SCATTER, r2r_scatter)                                                                                     \
  X(STEP_PACK_REALS, pack_reals)                                                                                       \
  X(STEP_UNPACK_REALS, unpack_reals)                                                                                   \
  X(STEP_SYMMETRIC_HALVE, symmetric_halve)                                                                             \
  X(STEP_SYMMETRIC_PACK, symmetric_pack)                                                                               \
  X(STEP_SYMMETRIC_UNPACK, symmetric_unpack)                                                                           \
  X(STEP_PAD_MODES, pad_modes)                                                                                         \
  X(STEP_CROP_MODES, crop_modes)                                                                                       \
  X(STEP_EXPRESSION, expression)                                                                                       \
  X(STEP_ACCUMULATE, accumulate)

enum step_kind : int8_t {
#define X(kind, name) kind,
  STEP_KINDS(X)
#undef X
};

/* A step works along one axis. A position on that axis is index * inner_size + remainder, where the remainder counts
 * the outputs of the passes done so far (Stockham's order). The step acts on the index. */
struct step {
  enum step_kind kind;
  int8_t axis;
  /* STEP_PASS: if not zero, the pass this many steps away runs along another axis in the same threads, so there is no
   * exchange between the two. */
  int8_t joined_offset;
  enum io_side thread_order; /* STEP_PASS: consecutive threads follow this side's memory order */
  struct r2r_variant r2r;    /* in the steps of a real-to-real transform */
  int8_t range;              /* in the steps of low modes: a treefft_range */
  int8_t reserved;
  int32_t inner_size;
  int32_t size; /* the radix of a pass; each other kind says what it means */
};
ASSERT_NO_PADDING(struct step, kind, axis, joined_offset, thread_order, r2r, range, reserved, inner_size, size);

/* The tile's extent along a step's axis after the step. */
enum extent_rule : int8_t {
  EXTENT_UNCHANGED,
  EXTENT_FROM_SIZE,      /* size * inner_size */
  EXTENT_SIZE_ONLY,      /* size, or unchanged if that is zero */
  EXTENT_ONE_INDEX_MORE, /* greater by inner_size */
  EXTENT_ONE_INDEX_LESS
};

enum result_type : int8_t { RESULT_AS_INPUT, RESULT_REAL, RESULT_COMPLEX };

/* How a step moves data. The planner derives exchanges, staging passes and register counts from this. */
struct step_dataflow {
  bool is_product;           /* it multiplies in registers between two DFTs, which may then need no exchange */
  bool permutes;             /* it reads at indices that come from a table */
  bool reads_mirrors;        /* element k needs element n - k */
  bool shifts;               /* it moves elements to other threads in any other way */
  bool reads_twice;          /* two of its results read the same input, which a load callback must not see twice */
  bool needs_next_pass;      /* it cannot say which thread holds its results, so a pass must follow it */
  bool exchanges_results;    /* it computes in the threads of the pass before it, and exchanges its own results */
  bool resizes_exchange;     /* that exchange moves another number of elements than the pass's would */
  bool needs_resident_input; /* the mirrors that an earlier step reads have to be exchanged before this one */
  bool scatters_stores;      /* a sector of the output is written in several parts */
  bool reserves_local;       /* the elements that it removes from the tile stay in local memory until the end */
  bool keeps_totals;         /* a copy of its results stays in registers during all of the steps before it */
  bool reads_operands;       /* those of the pointwise stage */
  bool pairs_previous_pass;  /* a thread of the pass before it holds a butterfly together with its mirror */
  bool pairs_next_pass;
  bool makes_next_pass_real; /* a thread of the next pass holds two reals in the registers of one complex element */
  enum result_type result;
  int real_spacing;   /* if not zero, adjacent threads access reals that are this far apart */
  double local_reads; /* for each element: further reads of the exchange before the step */
};

struct tile;
struct element_list;

struct step_traits {
  const char *name;        /* in plan text; null if the step is not printed */
  const char *wisdom_name; /* null if the passes imply the step */
  enum extent_rule extent_rule;
  struct instruction_cost cost;
  struct step_dataflow dataflow;
  /* Null, or completes a copy of `dataflow` where it depends on the step's parameters or on its input's extent. */
  void (*refine_dataflow)(const struct step *step, int32_t input_extent, struct step_dataflow *dataflow);

  /* Emits the code that computes the values of the requested elements of the step's output. */
  void (*emit)(struct tile *tile, int step_index, struct element_list *requested);
  /* Replaces the elements that each thread holds before the step by those that it can have after it, without an
   * exchange. Null if they are the same, or if a pass must follow. */
  void (*update_resident)(struct tile *tile, int step_index, struct element_list *resident);
  /* Null, or the distance along the axis between the elements that adjacent threads write in the step's exchange,
   * where that is not size * inner_size. */
  int64_t (*get_write_distance)(const struct step *step);
};

#define X(kind, name) extern const struct step_traits step_##name##_traits;
STEP_KINDS(X)
#undef X

static inline const struct step_traits *step_get_traits(const struct step *step) {
#define X(kind, name) &step_##name##_traits,
  static const struct step_traits *const traits[] = {STEP_KINDS(X)};
#undef X
  return traits[step->kind];
}

static inline bool step_is_pass(const struct step *step) { return step->kind == STEP_PASS; }

/* A get_write_distance for a step whose adjacent threads write adjacent elements. */
int64_t step_get_unit_distance(const struct step *step);
int32_t step_get_output_extent(const struct step *step, int32_t input_extent);
struct step_dataflow step_get_dataflow(const struct step *step, int32_t input_extent);
