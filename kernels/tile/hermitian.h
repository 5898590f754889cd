/* Hermitian sequences, of which only the elements up to length / 2 are stored. The mirror of element k is element
 * length - k, its conjugate. An element that is its own mirror is real: its imaginary part is ignored in an input, and
 * exactly zero in an output. */
#pragma once

#include "kernels/tile/tile.h"

/* The index of the stored element that element k comes from. */
ir_value hermitian_get_stored_index(struct ir *ir, int64_t length, ir_value k);
/* The value of element k, given that of the stored element. */
struct ir_complex hermitian_get_value(struct ir *ir, int64_t length, ir_value k, struct ir_complex stored);
/* A predicate: whether element k is its own mirror. */
ir_value hermitian_is_real(struct ir *ir, int64_t length, ir_value k);
/* k modulo n, for k <= n. */
ir_value hermitian_wrap_index(struct ir *ir, int64_t n, ir_value k);

/* Requests two elements of a step's input for each requested element k: element k, and `requested->count` entries later
 * in the list, element n - k. If the input has only n elements, it is periodic. */
struct element_list hermitian_request_with_mirrors(struct tile *tile, int step_index,
                                                   const struct element_list *requested, int64_t n);

/* The terms of a real split or merge, where c is the conjugate of element n - k. */
struct hermitian_terms {
  struct ir_complex sum;        /* value + c */
  struct ir_complex difference; /* i exp(-pi i k / n) (value - c) */
};
struct hermitian_terms hermitian_compute_terms(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                               struct ir_complex mirror);
/* Element k of the result of a split or a merge (see kernels/steps/real_split.c), from the input's elements k and n -
 * k. */
struct ir_complex hermitian_split(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                  struct ir_complex mirror);
struct ir_complex hermitian_merge(struct tile *tile, int64_t n, ir_value k, struct ir_complex value,
                                  struct ir_complex mirror);
