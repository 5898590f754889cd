/* Formats keys, for example:
 *
 *   f32 scratch f32 apart, dft 256 1>1, loop 1000 256>256, load f32 complex sign, store f32 complex scale
 *
 * An axis is its kind, its length, and its input and output strides. A stored plan is validated before it is used, so
 * if two problems had the same key it would cost only speed. */
#include "library/planner/wisdom/key.h"

#include <inttypes.h>

constexpr int64_t MIN_INTERCHANGEABLE_BATCH = 16;

static const char *const storage_names[IR_STORAGE_COUNT] = {
    [IR_STORAGE_F16] = "f16", [IR_STORAGE_F32] = "f32", [IR_STORAGE_F64] = "f64", [IR_STORAGE_BF16] = "bf16",
    [IR_SAMPLE_I8] = "i8",    [IR_SAMPLE_U8] = "u8",    [IR_SAMPLE_I16] = "i16",  [IR_SAMPLE_U16] = "u16"};
static const char *const format_names[] = {
    [FORMAT_COMPLEX] = "complex", [FORMAT_PLANAR] = "planar", [FORMAT_REAL] = "real"};
static const char *const callback_suffixes[] = {[CALLBACK_NONE] = "",
                                                [CALLBACK_POINTER] = " callback",
                                                [CALLBACK_SOURCE_ACCESS] = " callback",
                                                [CALLBACK_SOURCE_VALUE] = " mapped"};
static const char *const aliasing_names[] = {
    [ALIASING_NONE] = "apart", [ALIASING_SAME_ORIGIN] = "in-place", [ALIASING_ANY] = "overlapping"};
static const char *const buffer_names[] = {[BUFFER_INPUT] = "input",
                                           [BUFFER_OUTPUT] = "output",
                                           [BUFFER_TEMPORARY] = "work",
                                           [BUFFER_TEMPORARY + 1] = "work2"};

static void append_fusion(struct text *text, const struct problem *problem) {
  if (problem_is_fused(problem))
    text_append(text, " %s", fusion_get_traits(problem->fusion)->name);
  if (problem->cluster_size)
    text_append(text, " %d", problem->cluster_size);
}

/* `lookup_mask` has a bit for each operand of the pointwise stage. */
static void append_axis(struct text *text, const struct axis *axis, uint32_t lookup_mask, bool has_any_length) {
  text_append(text, ", %s ", axis_get_name(axis));
  if (has_any_length)
    text_append(text, "many");
  else
    text_append(text, "%" PRId64, axis->length);
  text_append(text, " %" PRId64 ">%" PRId64, axis->map[LOAD].stride, axis->map[STORE].stride);
  for (int side = LOAD; side <= STORE; side++)
    for (int c = 0; c < MAX_COORDINATES; c++)
      if (axis->map[side].weight[c])
        text_append(text, " %s%d=%" PRId64, side == LOAD ? "load" : "store", c, axis->map[side].weight[c]);
  if (axis_get_traits(axis)->is_real_to_real)
    text_append(text, " type=%d", axis->r2r.type);
  if (axis->stored_extent[LOAD] || axis->stored_extent[STORE] || axis->output_start)
    text_append(text, " present=%" PRId64 ">%" PRId64 " start=%" PRId64, axis->stored_extent[LOAD],
                axis->stored_extent[STORE], axis->output_start);
  if (axis->range[LOAD] || axis->range[STORE])
    text_append(text, " range=%d>%d", axis->range[LOAD], axis->range[STORE]);
  for (int o = 0; o < MAX_OPERANDS; o++)
    if (lookup_mask >> o & 1 && axis->map[o].stride)
      text_append(text, " spectrum=%" PRId64, axis->map[o].stride);
}

static void append_operand(struct text *text, const char *name, const struct operand *operand) {
  text_append(text, ", %s %s %s%s%s", name, storage_names[operand->storage], format_names[operand->format],
              callback_suffixes[operand->callback], operand->is_scalar_aligned ? " loose" : "");
  for (const struct io_op *op = operand->op; op < operand->op + operand->op_count; op++) {
    text_append(text, " %s", io_op_get_traits(op)->name);
    if (op->length)
      text_append(text, " %" PRId64, op->length);
  }
}

static const char *format_key(struct arena *arena, const struct problem *problem, bool has_any_batch) {
  struct text text = {.arena = arena};
  text_append(&text, "%s scratch %s %s%s", problem->type == IR_F64 ? "f64" : "f32",
              storage_names[problem->intermediate_storage], aliasing_names[problem->aliasing],
              problem->may_overwrite_input ? " overwrite" : "");
  append_fusion(&text, problem);
  const uint32_t lookup_mask = pointwise_get_operand_mask(&problem->pointwise);
  for (int o = 0; o < MAX_OPERANDS; o++) {
    const struct operand *const lookup = &problem->operand[o];
    if (lookup_mask >> o & 1 && !operand_is_table(lookup))
      text_append(&text, " %s filter %s", format_names[lookup->format], lookup->needs_transform ? "data" : "spectrum");
  }
  for (int a = 0; a < problem->rank; a++)
    append_axis(&text, &problem->axis[a], lookup_mask, has_any_batch && a == problem->rank - 1);
  append_operand(&text, "load", &problem->operand[LOAD]);
  append_operand(&text, "store", &problem->operand[STORE]);
  return text.data;
}

const char *key_format_exact(struct arena *arena, const struct problem *problem) {
  return format_key(arena, problem, false);
}

const char *key_format_any_batch(struct arena *arena, const struct profile *profile, const struct problem *problem) {
  const bool is_large = problem->rank > problem_count_dimensions(problem) &&
                        problem->axis[problem->rank - 1].length >= MIN_INTERCHANGEABLE_BATCH &&
                        problem_count_bytes(problem) >= 4 * (double)profile->cache_bytes;
  return is_large ? format_key(arena, problem, true) : nullptr;
}

void key_append_child(struct text *text, const struct problem *problem, enum node_buffer output_buffer) {
  text_append(text, " (");
  for (int a = 0; a < problem_count_dimensions(problem); a++)
    text_append(text, "%s %" PRId64 " ", axis_get_name(&problem->axis[a]), problem->axis[a].length);
  text_append(text, "to %s", buffer_names[output_buffer]);
  for (int a = 0; a < problem->rank; a++)
    text_append(text, "%c%" PRId64, a ? ',' : ' ', problem->axis[a].map[STORE].stride);
  append_fusion(text, problem);
  text_append(text, ")");
}
