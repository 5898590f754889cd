/* I/O operations: what happens to an element, or to its address, between memory and the tile. */
#pragma once

#include "generator/codelets/complex.h"
#include "kernels/description/axis.h"
#include "kernels/description/instruction_cost.h"

/* The table of I/O operations: X(kind, name of its traits). Each is defined, with its meaning, in kernels/io/. */
#define IO_OP_KINDS(X)                                                                                                 \
  X(IO_CONJUGATE, conjugate)                                                                                           \
  X(IO_TIMES_I, times_i)                                                                                               \
  X(IO_SIGN, sign)                                                                                                     \
  X(IO_SCALE, scale)                                                                                                   \
  X(IO_TWIDDLE, twiddle)                                                                                               \
  X(IO_CHIRP, chirp)                                                                                                   \
  X(IO_ONE_SIDED, one_sided)                                                                                           \
  X(IO_MULTIPLY, multiply)                                                                                             \
  X(IO_POWER, power)                                                                                                   \
  X(IO_BOUND, bound)                                                                                                   \
  X(IO_HERMITIAN_FOLD, hermitian_fold)                                                                                 \
  X(IO_PLANE_FOLD, plane_fold)                                                                                         \
  X(IO_REAL_SPLIT, real_split)                                                                                         \
  X(IO_REAL_MERGE, real_merge)                                                                                         \
  X(IO_CLUSTER_SCATTER, cluster_scatter)                                                                               \
  X(IO_ROTATE, rotate)                                                                                                 \
  X(IO_PIECES, pieces)                                                                                                 \
  X(IO_R2R, r2r)                                                                                                       \
  X(IO_MODES, modes)                                                                                                   \
  X(IO_OVERLAY, overlay)                                                                                               \
  X(IO_EXPRESSION, expression)                                                                                         \
  X(IO_EXPRESSION_ACCESS, expression_access)

enum io_op_kind : int8_t {
#define X(kind, name) kind,
  IO_OP_KINDS(X)
#undef X
};

/* An operation's first coordinate is called j, and its second k. */
struct io_op {
  enum io_op_kind kind;
  int8_t coordinate; /* the index of j among the operand's coordinates */
  /* Where the operation moves an element by one position, the element index changes by `stride`, and each coordinate
   * that has a bit in `moved_coordinates` changes by one. */
  uint8_t moved_coordinates;
  int8_t operand;         /* IO_MULTIPLY and IO_PIECES: the operand that it looks up. IO_OVERLAY: a slot */
  struct r2r_variant r2r; /* IO_R2R */
  int8_t range;           /* IO_MODES: a treefft_range */
  bool preserves_zero;    /* an expression gives zero if it loads nothing */
  int64_t length, stride;
  union {
    int64_t twiddle_k_origin; /* IO_TWIDDLE */
    int64_t fold_k_length;    /* IO_HERMITIAN_FOLD */
    int64_t plane_size;       /* IO_PLANE_FOLD */
    int64_t chirp_origin;     /* IO_CHIRP */
    int64_t bound_origin;     /* IO_BOUND */
    int64_t mode_count;       /* IO_MODES */
    int64_t component_count;  /* an expression */
    int64_t head_count;       /* IO_OVERLAY */
    int64_t rotation;         /* IO_ROTATE */
  };
};
ASSERT_NO_PADDING(struct io_op, kind, coordinate, moved_coordinates, operand, r2r, range, preserves_zero, length,
                  stride, rotation);

struct accessor;
struct address;

/* All that the emitter, the cost model and the printer know of an operation. Each function may be null. */
struct io_op_traits {
  const char *name; /* in wisdom keys, so it never changes */
  bool is_in_plan_text;
  int8_t coordinate_count;
  bool moves_elements;   /* in device memory, to other addresses than the strides give */
  bool reads_twice;      /* each element in memory is loaded for two elements of the problem */
  bool reads_operand;    /* it uses the member `operand` */
  bool has_expression;   /* it evaluates one, whose instructions number `length` */
  bool defeats_prefetch; /* the tile's lines in memory do not follow from its corners */
  struct instruction_cost cost;
  double streamed_table_loads; /* for each element: table loads that differ from tile to tile */

  /* Changes one element's address or predicate. */
  void (*redirect)(const struct accessor *accessor, const struct io_op *op, struct address *address);
  /* Returns the new value of an element whose first coordinate is j. */
  struct ir_complex (*map_value)(const struct accessor *accessor, const struct io_op *op, ir_value j,
                                 struct ir_complex value);
  /* Changes the values of all of a thread's elements, for an operation that shares work among them. */
  void (*map_all_values)(const struct accessor *accessor, const struct io_op *op);
  /* Replaces the three above, for an operation that changes the number of elements. It calls accessor_run_ops(). */
  void (*expand)(const struct accessor *accessor, int op_index);
};

#define X(kind, name) extern const struct io_op_traits io_##name##_traits;
IO_OP_KINDS(X)
#undef X

static inline const struct io_op_traits *io_op_get_traits(const struct io_op *op) {
#define X(kind, name) &io_##name##_traits,
  static const struct io_op_traits *const traits[] = {IO_OP_KINDS(X)};
#undef X
  return traits[op->kind];
}
