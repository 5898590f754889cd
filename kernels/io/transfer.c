/* Loads and stores, in accesses as wide as the operand's layout and alignment allow. */
#include "kernels/io/transfer.h"

#include "kernels/io/interior.h"
#include "kernels/tile/exchange.h"
#include "kernels/tile/table_loads.h"
#include "shared/layout/layout.h"

static struct ir_access make_access(const struct accessor *accessor, const struct address *address, bool is_call) {
  struct ir *const ir = accessor->tile->ir;
  const struct operand *const operand = accessor->operand;
  const int side = accessor->side;
  ir_value index = address->index;
  if (is_call)
    index = ir_iadd(ir, index, ir_int_argument(ir, ARGUMENT_CALLBACK_OFFSET + side, -LAYOUT_LIMIT, LAYOUT_LIMIT));
  index = ir_imad(ir, index, operand->format == FORMAT_COMPLEX ? 2 : 1, 0);
  if (operand->space == SPACE_CLUSTER) {
    const struct io_op *const scatter = operand_find_op(operand, IO_CLUSTER_SCATTER);
    struct ir_access access =
        local_make_access(accessor->tile, index, operand->format == FORMAT_REAL ? 1 : 2, address->predicate);
    access.pointer = side == LOAD ? 0 : ir_div(ir, address->coordinate[scatter->coordinate], scatter->length);
    return access;
  }
  struct ir_access access = {.storage = operand->storage,
                             .width = 1,
                             .type = accessor->tile->program->type,
                             .caching = operand->caching,
                             .index = index,
                             .predicate = address->predicate};
  access.pointer = ir_argument(ir, ARGUMENT_POINTER + operand->slot, IR_POINTER);
  if (is_call && operand->callback == CALLBACK_POINTER)
    access.function = ir_argument(ir, ARGUMENT_CALLBACK + side, IR_POINTER);
  if (is_call)
    access.data = ir_argument(ir, ARGUMENT_CALLBACK_DATA + side, IR_POINTER);
  return access;
}

struct ir_access accessor_make_scalar_access(const struct accessor *accessor, const struct address *address) {
  return make_access(accessor, address, operand_is_opaque(accessor->operand));
}

/* Moves `scalar_count` scalars that are adjacent or, in planar data, at the same index of the two arrays. */
static void move_scalars(struct ir *ir, const struct operand *operand, struct ir_access access, int scalar_count,
                         ir_value *scalars) {
  for (int i = 0; i < scalar_count; i += access.width) {
    if (i && operand->format == FORMAT_PLANAR)
      access.pointer = ir_argument(ir, ARGUMENT_IMAGINARY + operand->slot, IR_POINTER);
    else if (i)
      access.index = ir_add_constant(ir, access.index, 1);
    if (operand->role == OPERAND_STORE)
      ir_store(ir, &access, &scalars[i]);
    else
      ir_load(ir, &access, &scalars[i]);
  }
}

struct ir_complex lookup_entry(struct tile *tile, int operand_index, ir_value index) {
  struct ir *const ir = tile->ir;
  const struct operand *const operand = &tile->program->operand[operand_index];
  if (operand_is_table(operand))
    return table_load_complex(tile, operand->table, index);
  const int scalar_count = operand->format == FORMAT_REAL ? 1 : 2;
  index = ir_max(ir, ir_min(ir, index, ir_int(ir, operand->last_index)), operand->first_index);
  struct ir_access access = {.storage = operand->storage, .width = operand->is_scalar_aligned ? 1 : scalar_count};
  access.pointer = ir_argument(ir, ARGUMENT_POINTER + operand->slot, IR_POINTER);
  access.index = ir_imad(ir, index, scalar_count, 0);
  ir_value parts[2] = {0, ir_real(ir, tile->program->type, 0)};
  move_scalars(ir, operand, access, scalar_count, parts);
  return (struct ir_complex){parts[0], parts[1]};
}

/* Whether the reals e and e + 1 of a paired operand exist in the same threads. An even bound cannot separate them. */
static bool have_same_predicate(const struct accessor *accessor, int e) {
  const struct operand *const operand = accessor->operand;
  const struct axis_strides *const strides = &accessor->tile->program->axis[0].map[accessor->operand_index];
  bool has_odd_bound = false;
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++)
    has_odd_bound = has_odd_bound ||
                    (op->kind == IO_BOUND && (op->length | op->bound_origin) % 2 && strides->weight[op->coordinate]);
  return !has_odd_bound || accessor->address[e].predicate == accessor->address[e + 1].predicate;
}

/* With `is_wide`, both parts of an element move in one access. `variables` is null, or has for each element the
 * variables that carry a loaded value out of its branch. */
static void move_elements(const struct accessor *accessor, bool is_wide, const struct ir_complex *variables) {
  struct ir *const ir = accessor->tile->ir;
  const bool is_real = accessor->operand->format == FORMAT_REAL;
  struct element *const element = accessor->elements.element;
  for (int e = 0; e < accessor->elements.count; e++) {
    const bool is_real_pair = is_real && is_wide && e % 2 == 0 && have_same_predicate(accessor, e);
    const int scalar_count = is_real && !is_real_pair ? 1 : 2;
    ir_value *const second = is_real_pair ? &element[e + 1].value.re : &element[e].value.im;
    ir_value scalars[2] = {element[e].value.re, *second};
    struct ir_access access = accessor_make_scalar_access(accessor, &accessor->address[e]);
    access.width = is_wide ? scalar_count : 1;
    move_scalars(ir, accessor->operand, access, scalar_count, scalars);
    element[e].value.re = scalars[0];
    *second = scalars[1];
    e += is_real_pair;
  }
  for (int e = 0; variables && e < accessor->elements.count; e++) {
    ir_set(ir, variables[e].re, element[e].value.re);
    if (!is_real)
      ir_set(ir, variables[e].im, element[e].value.im);
  }
}

/* The condition for wide accesses, where the pointer need not allow them. Otherwise none. */
static ir_value get_alignment_condition(const struct accessor *accessor, bool is_wide) {
  struct ir *const ir = accessor->tile->ir;
  const struct operand *const operand = accessor->operand;
  if (!is_wide || !operand->is_scalar_aligned || operand_is_opaque(operand))
    return 0;
  const ir_value pointer = ir_argument(ir, ARGUMENT_POINTER + operand->slot, IR_POINTER);
  return ir_aligned(ir, pointer, 2 * (int64_t)ir_storage_bytes(operand->storage));
}

/* An interior tile, and a pointer that is aligned only to a scalar, each get a branch with accesses of their own. */
static void move_tile_elements(const struct accessor *accessor) {
  struct ir *const ir = accessor->tile->ir;
  const enum ir_type type = accessor->tile->program->type;
  const struct element_list elements = accessor->elements;
  const struct ir_complex zero = complex_zero(ir, type);
  const bool is_wide = tile_has_adjacent_parts(accessor->tile->program, accessor->operand_index);
  struct accessor interior;
  const ir_value is_interior = accessor_find_interior(accessor, &interior);
  const ir_value is_aligned = get_alignment_condition(accessor, is_wide);
  struct ir_complex *const variables = accessor->side == LOAD && (is_interior || is_aligned)
                                           ? ARENA_NEW(ir->arena, struct ir_complex, elements.count)
                                           : nullptr;
  for (int e = 0; accessor->side == LOAD && e < elements.count; e++)
    elements.element[e].value = zero;
  for (int e = 0; variables && e < elements.count; e++) {
    variables[e].re = ir_variable(ir, type);
    variables[e].im = ir_variable(ir, type);
  }
  if (is_interior) {
    ir_if(ir, ir_and(ir, is_interior, is_aligned));
    move_elements(&interior, is_wide, variables);
    ir_else(ir);
  }
  if (is_aligned) {
    ir_if(ir, is_aligned);
    move_elements(accessor, is_wide, variables);
    ir_else(ir);
  }
  move_elements(accessor, is_wide && !is_aligned, variables);
  if (is_aligned)
    ir_end(ir);
  if (is_interior)
    ir_end(ir);
  for (int e = 0; variables && e < elements.count; e++) {
    const bool is_absent = ir_is_false(ir, accessor->address[e].predicate);
    elements.element[e].value.re = is_absent ? zero.re : ir_get(ir, variables[e].re);
    elements.element[e].value.im =
        is_absent || accessor->operand->format == FORMAT_REAL ? zero.im : ir_get(ir, variables[e].im);
  }
}

/* No store comes between the calls, so the compiler can share the loads that they make. */
static void call_value_callback(const struct accessor *accessor) {
  for (int e = 0; accessor->operand->callback == CALLBACK_SOURCE_VALUE && e < accessor->elements.count; e++) {
    struct ir_access call = make_access(accessor, &accessor->address[e], true);
    call.width = accessor->operand->format == FORMAT_REAL ? 1 : 2;
    struct ir_complex *const value = &accessor->elements.element[e].value;
    ir_value parts[2] = {value->re, value->im};
    ir_map(accessor->tile->ir, accessor->side == LOAD ? IR_MAP_INPUT : IR_MAP_OUTPUT, &call, parts);
    *value = (struct ir_complex){parts[0], parts[1]};
  }
}

void accessor_transfer(const struct accessor *accessor) {
  switch (accessor->operand->role) {
  case OPERAND_LOOKUP:
    for (int e = 0; e < accessor->elements.count; e++)
      accessor->elements.element[e].value =
          lookup_entry(accessor->tile, accessor->operand_index, accessor->address[e].index);
    break;
  case OPERAND_STORE:
    call_value_callback(accessor);
    move_tile_elements(accessor);
    break;
  default:
    move_tile_elements(accessor);
    call_value_callback(accessor);
  }
}
