/* Combines nearby micro-ops into superinstructions that give bit-identical results. The interpreter is limited by its
 * stores and its dispatch, and a superinstruction saves some of both. Fusion never crosses a basic block. */
#include "library/backend/cpu/lowering/lowering.h"

enum { FUSION_WINDOW = 24 }; /* how many micro-ops back to search for a fusion candidate */

struct fusion {
  struct virtual_register *values;
  struct micro_op **writers; /* per value */
  struct micro_op *block;    /* the first micro-op of the current basic block */
};

/* Whether the micro-op is that floating-point operation, at the precision of `reference`. */
static bool has_operation(const struct micro_op *uop, enum cpu_operation operation, const struct micro_op *reference) {
  return uop->operation == operation + reference->operation % 2;
}

/* Returns the micro-op that defines the value, if it is that operation, is in this block and has one use. */
static struct micro_op *find_single_use_writer(const struct fusion *fusion, value_id value,
                                               enum cpu_operation operation, const struct micro_op *reference) {
  struct micro_op *const writer = fusion->writers[value];
  return writer && writer >= fusion->block && fusion->values[value].use_count == 1 &&
                 has_operation(writer, operation, reference)
             ? writer
             : nullptr;
}

static void delete_uop(struct micro_op *uop) { *uop = (struct micro_op){.operation = OP_NOP}; }

/* The replacement gets the precision of the micro-op that it replaces. */
static void replace_uop(const struct fusion *fusion, struct micro_op *uop, struct micro_op replacement) {
  replacement.operation += uop->operation % 2;
  *uop = replacement;
  for (int i = 0; i < replacement.result_count; i++)
    fusion->writers[replacement.operand[i]] = uop;
}

/* Returns the other input of a commutative micro-op, or none if `input` is not one of its first two. */
static value_id get_other_input(const struct micro_op *uop, value_id input) {
  return uop->operand[1] == input ? uop->operand[2] : uop->operand[2] == input ? uop->operand[1] : 0;
}

/* The pair fusions replace the earlier micro-op, at which all inputs of the fused one are already defined. */
static bool fuse_butterfly(const struct fusion *fusion, struct micro_op *earlier, struct micro_op *later) {
  const bool is_later_add = has_operation(later, OP_ADD, later);
  const value_id *const sum = (is_later_add ? later : earlier)->operand;
  const value_id *const difference = (is_later_add ? earlier : later)->operand;
  if (!has_operation(earlier, is_later_add ? OP_SUB : OP_ADD, later) ||
      get_other_input(earlier, later->operand[1]) != later->operand[2])
    return false;
  replace_uop(fusion, earlier,
              (struct micro_op){OP_BUTTERFLY, .result_count = 2,
                                .operand = {sum[0], difference[0], difference[1], difference[2]}});
  return true;
}

static bool fuse_dual_fma(const struct fusion *fusion, struct micro_op *earlier, struct micro_op *later) {
  const value_id *const x = earlier->operand;
  const value_id *const y = later->operand;
  /* A computed scalar may not be defined yet at the earlier micro-op. */
  if (!has_operation(earlier, OP_FMA_SCALAR, later) || x[1] != y[1] || x[3] != y[3] || fusion->writers[y[2]])
    return false;
  replace_uop(fusion, earlier,
              (struct micro_op){OP_DUAL_FMA, .result_count = 2, .operand = {x[0], y[0], x[1], x[2], x[3], y[2]}});
  return true;
}

static bool fuse_complex_mul(const struct fusion *fusion, struct micro_op *earlier, struct micro_op *later) {
  const bool real_first = has_operation(later, OP_FMA, later);
  if (!has_operation(earlier, real_first ? OP_FNMA : OP_FMA, later))
    return false;
  const struct micro_op *const real = real_first ? earlier : later;
  const struct micro_op *const imaginary = real_first ? later : earlier;
  struct micro_op *const ac = find_single_use_writer(fusion, real->operand[3], OP_MUL, later);
  struct micro_op *const ad = find_single_use_writer(fusion, imaginary->operand[3], OP_MUL, later);
  for (int i = 1; ac && ad && i <= 2; i++) {
    const value_id b = real->operand[i];
    const value_id d = real->operand[3 - i];
    const value_id c = get_other_input(imaginary, b);
    const value_id a = get_other_input(ad, d);
    if (!a || !c || get_other_input(ac, c) != a)
      continue;
    replace_uop(fusion, earlier,
                (struct micro_op){OP_COMPLEX_MUL, .result_count = 2,
                                  .operand = {real->operand[0], imaginary->operand[0], a, b, c, d}});
    delete_uop(ac);
    delete_uop(ad);
    return true;
  }
  return false;
}

/* Whether a micro-op after `first` and before `end` reads the value. */
static bool is_read_between(const struct micro_op *first, const struct micro_op *end, value_id value) {
  for (const struct micro_op *uop = first + 1; uop < end; uop++)
    for (int i = uop->result_count; uop->operation != OP_NOP && i < ACCESS_OPERAND_COUNT; i++)
      if (uop->operand[i] == value)
        return true;
  return false;
}

/* Merges a butterfly with the two earlier ones whose sums only it reads. Their differences are then computed later. */
static void fuse_nested_butterfly(const struct fusion *fusion, struct micro_op *uop) {
  if (!has_operation(uop, OP_BUTTERFLY, uop))
    return;
  struct micro_op *inputs[2];
  for (int i = 0; i < 2; i++) {
    inputs[i] = find_single_use_writer(fusion, uop->operand[2 + i], OP_BUTTERFLY, uop);
    if (!inputs[i] || inputs[i]->operand[0] != uop->operand[2 + i] || uop - inputs[i] > FUSION_WINDOW ||
        is_read_between(inputs[i], uop + 1, inputs[i]->operand[1]))
      return;
  }
  const value_id *const x = inputs[0]->operand;
  const value_id *const y = inputs[1]->operand;
  replace_uop(fusion, uop,
              (struct micro_op){OP_NESTED_BUTTERFLY, .result_count = 4,
                                .operand = {uop->operand[0], uop->operand[1], x[1], y[1], x[2], x[3], y[2], y[3]}});
  delete_uop(inputs[0]);
  delete_uop(inputs[1]);
}

/* Copy coalescing: a load whose result is only copied to a variable writes that variable directly. */
static void coalesce_copy(const struct fusion *fusion, struct micro_op *uop) {
  const value_id to = uop->operand[0];
  const value_id from = uop->operand[1];
  struct micro_op *const load = fusion->writers[from];
  if (uop->operand[3] || !load || load < fusion->block || load->operation != OP_LOAD ||
      fusion->values[from].use_count != 1 || !fusion->writers[to] || fusion->writers[to] >= load ||
      uop - load > FUSION_WINDOW || is_read_between(load - 1, uop, to))
    return;
  for (int i = 0; i < load->result_count; i++)
    if (load->operand[i] == from)
      load->operand[i] = to;
  fusion->writers[to] = load;
  delete_uop(uop);
}

static void fuse_copy_or_pair(const struct fusion *fusion, struct micro_op *uop) {
  bool (*try_fuse)(const struct fusion *, struct micro_op *, struct micro_op *) = nullptr;
  if (has_operation(uop, OP_COPY, uop))
    coalesce_copy(fusion, uop);
  else if (has_operation(uop, OP_ADD, uop) || has_operation(uop, OP_SUB, uop))
    try_fuse = fuse_butterfly;
  else if (has_operation(uop, OP_FMA_SCALAR, uop))
    try_fuse = fuse_dual_fma;
  else if (has_operation(uop, OP_FMA, uop) || has_operation(uop, OP_FNMA, uop))
    try_fuse = fuse_complex_mul;
  for (ptrdiff_t distance = 1; try_fuse && distance <= FUSION_WINDOW && distance <= uop - fusion->block; distance++)
    if (try_fuse(fusion, uop - distance, uop)) {
      delete_uop(uop);
      return;
    }
}

static void count_uses(const struct lowering *lowering) {
  for (value_id value = 0; value < lowering->value_count; value++)
    lowering->values[value].use_count = 0;
  for (const struct micro_op *uop = lowering->uops; uop < lowering->uops + lowering->uop_count; uop++)
    for (int i = uop->result_count; i < ACCESS_OPERAND_COUNT; i++)
      lowering->values[uop->operand[i]].use_count += uop->operand[i] != 0;
}

/* While a micro-op is visited, `writers` covers only the micro-ops before it. */
static void run_fusion_pass(const struct lowering *lowering,
                            void (*visit)(const struct fusion *fusion, struct micro_op *uop)) {
  count_uses(lowering);
  struct fusion fusion = {lowering->values, ARENA_NEW(lowering->arena, struct micro_op *, lowering->value_count),
                          lowering->uops};
  for (struct micro_op *uop = lowering->uops; uop < lowering->uops + lowering->uop_count; uop++) {
    if (uop->operation < OP_LOAD)
      visit(&fusion, uop);
    for (int i = 0; i < uop->result_count; i++)
      fusion.writers[uop->operand[i]] = uop;
    if (uop->is_boundary || uop->opener || uop->operation == OP_IF)
      fusion.block = uop + 1;
  }
}

void fuse_uops(struct lowering *lowering) {
  run_fusion_pass(lowering, fuse_copy_or_pair);
  run_fusion_pass(lowering, fuse_nested_butterfly);
}
