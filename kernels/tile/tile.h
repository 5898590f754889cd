/* The state of one tile program while it is turned into IR.
 *
 * Code is generated backwards. The store requests the elements at some positions from the last step, which requests
 * what it needs from the step before it, and so on back to the load. Only a pass decides which thread holds which
 * element. It delivers its results through local memory, unless they are already in the requesting threads. */
#pragma once

#include "generator/codelets/complex.h"
#include "kernels/description/kernel_program.h"

/* One element in each thread. */
struct element {
  ir_value position[MAX_AXES]; /* in the tile; it is in range even in threads where the element is not active */
  ir_value is_active;          /* none, or a predicate for the threads that have the element */
  struct ir_complex value;
};

struct element_list {
  struct element *element;
  int count;
};

/* Which tile a workgroup computes, and what it has to wait for. All members but `workgroup` may be none. */
struct tile_assignment {
  ir_value workgroup, item;
  const struct tile_assignment *prefetched; /* the tile whose input this one prefetches */
  ir_value intermediate_offset;             /* of the item, in elements */
  /* The tile stores nothing until entry `awaited_counter` of `counters` has reached `awaited_count`. */
  ir_value counters, awaited_counter, awaited_count;
  bool discards_input; /* nothing reads it again, so the cache may drop it */
};

/* State s of a tile is its contents after s steps. */
struct tile {
  struct ir *ir;
  const struct tile_assignment *assignment;
  const struct tile_program *program;
  const struct step *step; /* the program's */
  struct table_list *tables;
  int32_t extent[MAX_STEPS + 1][MAX_AXES]; /* by state */
  ir_value origin[MAX_AXES];               /* where the tile starts in the array */
  ir_value remaining[MAX_AXES];            /* none, or the number of positions from the origin to the array's end */
  /* Local memory begins with `reserved_count` complex elements that steps reserve. Exchanges use the rest. */
  int64_t reserved_count;
  int64_t reserved_offset[MAX_STEPS]; /* by step: where the latest reservation starts */
  int exchange_count;                 /* so far */
  ir_value *sums;                     /* the thread's total for each sum of the pointwise stage */
  bool is_in_loop;                    /* a step has opened a loop that ends after the store */
  struct table_read *table_reads;     /* so far */
};

/* Emits the whole tile program: the load, the steps and the store. */
void tile_emit(struct ir *ir, const struct tile_program *program, struct table_list *tables,
               const struct tile_assignment *assignment);
/* Emits the code that computes the values of the requested elements of a state. */
void tile_request(struct tile *tile, int state, struct element_list *requested);
/* The elements of a state that each thread can have without an exchange. They have no values yet. */
struct element_list tile_get_resident(struct tile *tile, int state);
/* The number of elements in a state. */
int64_t tile_get_size(const struct tile *tile, int state);
/* An element's position along an axis of the whole array. */
ir_value tile_get_array_position(struct tile *tile, const struct element *element, int axis);
/* The index that a step acts on: the element's position along the step's axis, over the step's inner size. */
ir_value tile_get_element_index(struct tile *tile, int step_index, const struct element *element);
/* The number of those indices in the step's input. */
int64_t tile_count_indices(const struct tile *tile, int step_index);

/* An empty list. */
struct element_list element_list_create(struct tile *tile, int capacity);
struct element_list element_list_copy(struct tile *tile, const struct element_list *source, int capacity);

/* A predicate: whether an integer equals a constant. */
static inline ir_value equals_constant(struct ir *ir, ir_value value, int64_t constant) {
  return ir_equal(ir, value, ir_int(ir, constant));
}
