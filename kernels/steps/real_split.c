/* A real DFT of length 2 n as a complex DFT of length n. With w = exp(-pi i / n), Z the DFT of the n pairs of reals,
 * and C[k] the conjugate of the step's input n - k:
 *
 *   split:  X[k] = ((Z[k] + C[k]) - i w^k (Z[k] - C[k])) / 2   for k <= n, with Z periodic
 *   merge:  Z[k] =  (X[k] + C[k]) + i w^k (X[k] - C[k])        for k < n */
#include "kernels/tile/hermitian.h"

/* STEP_REAL_SPLIT goes from n elements to n + 1, and STEP_REAL_MERGE from n + 1 to n. */
static void emit_split_or_merge(struct tile *tile, int step_index, struct element_list *requested) {
  const bool is_split = tile->step[step_index].kind == STEP_REAL_SPLIT;
  const int axis = tile->step[step_index].axis;
  const int64_t n = tile->extent[step_index + !is_split][axis];
  const struct element_list inputs = hermitian_request_with_mirrors(tile, step_index, requested, n);
  for (int e = 0; e < requested->count; e++)
    requested->element[e].value = (is_split ? hermitian_split : hermitian_merge)(
        tile, n, requested->element[e].position[axis], inputs.element[e].value,
        inputs.element[requested->count + e].value);
}

/* The thread that holds element 0 also computes element n. */
static void append_nyquist_elements(struct tile *tile, int step_index, struct element_list *resident) {
  struct ir *const ir = tile->ir;
  const int axis = tile->step[step_index].axis;
  struct element_list outputs = element_list_copy(tile, resident, 2 * resident->count);
  for (int e = 0; e < resident->count; e++) {
    struct element nyquist = resident->element[e];
    nyquist.is_active = ir_and(ir, nyquist.is_active, equals_constant(ir, nyquist.position[axis], 0));
    nyquist.position[axis] = ir_int(ir, tile->extent[step_index][axis]);
    if (!ir_is_false(ir, nyquist.is_active))
      outputs.element[outputs.count++] = nyquist;
  }
  *resident = outputs;
}

const struct step_traits step_real_split_traits = {.name = "split",
                                                   .extent_rule = EXTENT_ONE_INDEX_MORE,
                                                   .cost = {.arithmetic = 8.6, .integer = 0.71},
                                                   .dataflow = {.reads_mirrors = true, .local_reads = 1.8},
                                                   .emit = emit_split_or_merge,
                                                   .update_resident = append_nyquist_elements};

const struct step_traits step_real_merge_traits = {
    .name = "merge",
    .extent_rule = EXTENT_ONE_INDEX_LESS,
    .cost = {.arithmetic = 1.7, .integer = 0.8},
    .dataflow = {.reads_mirrors = true, .reads_twice = true, .needs_next_pass = true, .local_reads = 3.1},
    .emit = emit_split_or_merge};
