/* STEP_PASS: a Stockham pass. It computes DFTs of length r = `size` over the highest digit of the index. A pass of
 * radix 1 computes nothing: it is a staging pass, which only distributes the elements over the threads.
 *
 * With L = inner_size outputs done and n = r m points left, butterfly j = q L + k (q < m, k < L) reads the positions
 * j + i L m, takes their DFT, and writes output i to (q r + i) L + k. Decimated in time, it first multiplies input i by
 * exp(-2 pi i k i / (L r)). Decimated in frequency, it multiplies output i by exp(-2 pi i q i / n). */
#include "generator/codelets/butterfly.h"
#include "kernels/tile/exchange.h"
#include "kernels/tile/merged_access.h"
#include "kernels/tile/twiddle.h"
#include "shared/support/integer_math.h"

/* The butterfly that holds the mirrors of this one's elements: see real_pairs.c. */
static ir_value get_mirror_butterfly(struct ir *ir, ir_value butterfly_index, int32_t butterfly_count) {
  const ir_value is_first = equals_constant(ir, butterfly_index, 0), last = ir_int(ir, butterfly_count - 1);
  const ir_value mirror = ir_min(ir, ir_isub(ir, ir_int(ir, butterfly_count), butterfly_index), last);
  return ir_select(ir, is_first, ir_int(ir, butterfly_count / 2), mirror);
}

/* The position of output i of the butterfly whose first input is at `first_input`. */
static ir_value get_output_position(struct ir *ir, const struct step *pass, ir_value first_input, int i) {
  const ir_value k = ir_mod(ir, first_input, pass->inner_size), q = ir_div(ir, first_input, pass->inner_size);
  const ir_value first_output = ir_imad(ir, q, (int64_t)pass->inner_size * pass->size, k);
  return ir_add_constant(ir, first_output, (int64_t)i * pass->inner_size);
}

/* Moves the first input of a group of butterflies to that of butterfly b in the group. In joined passes, each butterfly
 * of a group gives one input to the pass after it, or takes one output of the pass before it. */
static struct element select_butterfly(struct tile *tile, int step_index, struct element element, int b) {
  const struct step *const pass = &tile->step[step_index], *const other = pass + pass->joined_offset;
  const int32_t butterfly_count = tile->extent[step_index][other->axis] / other->size;
  ir_value *const position = &element.position[other->axis];
  if (pass->joined_offset > 0)
    *position = ir_add_constant(tile->ir, *position, b * butterfly_count);
  else if (pass->joined_offset < 0)
    *position = get_output_position(tile->ir, other, *position, b);
  else if (b)
    *position = get_mirror_butterfly(tile->ir, *position, butterfly_count);
  return element;
}

/* Appends the inputs of a group of butterflies, those of each butterfly together. */
static void append_group(struct tile *tile, int step_index, struct element first, struct element_list *inputs) {
  const struct step *const pass = &tile->step[step_index];
  const int32_t input_spacing = tile->extent[step_index][pass->axis] / pass->size;
  for (int i = 0; i < pass->size * pass_get_group_size(&tile->program->tiling, step_index); i++) {
    struct element *const input = &inputs->element[inputs->count++];
    *input = select_butterfly(tile, step_index, first, i / pass->size);
    input->position[pass->axis] =
        ir_add_constant(tile->ir, input->position[pass->axis], i % pass->size * input_spacing);
  }
}

/* Distributes the butterflies over the threads, and returns their inputs. In each round, a thread gets the same group
 * of butterflies of every component. Successive rounds may give it adjacent butterflies. */
static struct element_list distribute_butterflies(struct tile *tile, int step_index) {
  struct ir *const ir = tile->ir;
  const struct tile_program *const program = tile->program;
  const struct step *const pass = &tile->step[step_index];
  const int thread_count = program->tiling.thread_count, group_size = pass_get_group_size(&program->tiling, step_index);
  const int component_axis = tile_find_component_axis(program);
  const int component_count = component_axis < 0 ? 1 : tile->extent[step_index][component_axis];
  const int64_t group_count = tile_get_size(tile, step_index) / pass->size / group_size / component_count;
  const int round_count = (int)divide_up(group_count, thread_count);
  const struct adjacent_butterflies adjacent = tile_find_adjacent_butterflies(tile, step_index);
  int order[MAX_AXES];
  sort_axes_by_stride(program->axis, program->rank, pass->thread_order, order);

  /* A fused kernel has more threads than this tile program if another of its passes needs them. */
  const ir_value last_thread = ir_int(ir, thread_count - 1);
  const ir_value is_working = ir_not(ir, ir_less(ir, last_thread, ir_thread_index(ir)));
  const ir_value thread = ir_min(ir, ir_thread_index(ir), last_thread);
  struct element_list inputs = element_list_create(tile, round_count * component_count * group_size * pass->size);
  for (int round = 0; round < round_count; round++) {
    const ir_value group = ir_add_constant(ir, thread, (int64_t)(round / adjacent.count) * thread_count);
    const ir_value last_group = ir_int(ir, group_count / adjacent.count - 1);
    struct element first = {.is_active = ir_and(ir, is_working, ir_not(ir, ir_less(ir, last_group, group)))};
    ir_value digits = ir_min(ir, group, last_group);
    for (int i = 0; i < program->rank; i++) {
      const int a = order[i];
      int32_t count = a == component_axis ? 1 : tile->extent[step_index][a];
      count /= a == pass->axis ? pass->size : 1;
      count /= a == pass[pass->joined_offset].axis ? group_size : 1;
      count /= a == adjacent.axis ? adjacent.count : 1;
      first.position[a] = ir_mod(ir, digits, count);
      digits = ir_div(ir, digits, count);
    }
    if (adjacent.count > 1)
      first.position[adjacent.axis] =
          ir_imad(ir, first.position[adjacent.axis], adjacent.count, ir_int(ir, round % adjacent.count));
    for (int component = 0; component < component_count; component++) {
      if (component_axis >= 0)
        first.position[component_axis] = ir_int(ir, component);
      append_group(tile, step_index, first, &inputs);
    }
  }
  return inputs;
}

/* Changes the positions of a pass's inputs to those of its outputs. */
static void move_to_output_positions(struct tile *tile, int step_index, const struct element_list *elements) {
  const struct step *const pass = &tile->step[step_index];
  for (int first = 0; pass->size > 1 && first < elements->count; first += pass->size) {
    const ir_value first_input = elements->element[first].position[pass->axis];
    for (int i = 0; i < pass->size; i++)
      elements->element[first + i].position[pass->axis] = get_output_position(tile->ir, pass, first_input, i);
  }
}

static void get_pass_outputs(struct tile *tile, int step_index, struct element_list *resident) {
  *resident = distribute_butterflies(tile, step_index);
  move_to_output_positions(tile, step_index, resident);
}

static void emit_pass(struct tile *tile, int step_index, struct element_list *requested) {
  const struct step *const pass = &tile->step[step_index];
  const int radix = pass->size;
  /* Fused twiddles stay live longer, and a tile with split exchanges has no registers to spare. */
  const struct tiling *const tiling = &tile->program->tiling;
  const struct pass_twiddles twiddles =
      pass_get_twiddles(tiling, step_index, tile->extent[step_index][pass->axis], !tiling->splits_exchange);
  struct element_list resident = distribute_butterflies(tile, step_index);
  tile_request(tile, step_index, &resident);
  for (struct element *first = resident.element; radix > 1 && first < resident.element + resident.count;
       first += radix) {
    struct ir_complex x[MAX_RADIX];
    for (int i = 0; i < radix; i++)
      x[i] = first[i].value;
    const ir_value index =
        ir_mod(tile->ir, ir_div(tile->ir, first->position[pass->axis], twiddles.spacing), twiddles.count);
    if (twiddles.side == LOAD) {
      twiddle_butterfly(tile, radix, twiddles.count, index, x);
      emit_butterfly(tile->ir, radix, x);
    } else {
      emit_butterfly(tile->ir, radix, x);
      twiddle_butterfly(tile, radix, twiddles.count, index, x);
    }
    for (int i = 0; i < radix; i++)
      first[i].value = x[i];
  }
  move_to_output_positions(tile, step_index, &resident);
  tile_exchange(tile, step_index, &resident, requested);
}

/* The name is that of a staging pass: any other is printed as its radix. The cost model counts passes by their radices.
 */
const struct step_traits step_pass_traits = {.name = "stage", .emit = emit_pass, .update_resident = get_pass_outputs};
