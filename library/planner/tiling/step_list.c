/* A complex DFT is a pass for each of its small factors, then Rader's or Bluestein's algorithm for the rest. A real DFT
 * of even length is a complex one of half the length, with a split or a merge. */
#include "library/planner/tiling/step_list.h"

#include <string.h>

#include "generator/codelets/butterfly.h"
#include "kernels/description/r2r.h"
#include "kernels/steps/symmetric.h"
#include "library/planner/tiling/tile_setup.h"
#include "shared/support/integer_math.h"

struct step_writer {
  struct tile_program *tile;
  const struct factorization_options *options;
  struct radix_cache *radix_cache;
  int axis;
  bool is_second_transform; /* it takes the radices in reverse, so it starts in the registers where the first ended */
  bool has_failed;
  bool uses_prime_algorithm, uses_paired_butterflies; /* whether those options have made a difference */
  int joined_radix[MAX_AXES];                         /* by axis: its radix in the joined passes, or zero */
  bool is_joining;                                    /* the last step is the first of two joined passes */
};

/* Two steps are kept free for staging. */
static void append_step(struct step_writer *writer, struct step step) {
  struct tiling *const tiling = &writer->tile->tiling;
  writer->has_failed = writer->has_failed || tiling->step_count == MAX_STEPS - 2;
  step.axis = (int8_t)writer->axis;
  if (!writer->has_failed)
    tiling->step[tiling->step_count++] = step;
}

static void add_step(struct step_writer *writer, enum step_kind kind, int64_t inner_size, int64_t size) {
  append_step(writer, (struct step){.kind = kind, .inner_size = (int32_t)inner_size, .size = (int32_t)size});
}

static void add_r2r_step(struct step_writer *writer, enum step_kind kind, struct r2r_variant r2r, int64_t inner_size,
                         int64_t size) {
  append_step(writer,
              (struct step){.kind = kind, .r2r = r2r, .inner_size = (int32_t)inner_size, .size = (int32_t)size});
}

/* For a step that computes in the threads of the pass before it. */
static void ensure_resident(struct step_writer *writer) {
  if (steps_need_staging(writer->tile, STORE))
    add_step(writer, STEP_PASS, 1, 1);
}

static struct radices require_radices(struct step_writer *writer, int64_t length, bool may_pad) {
  struct radices radices;
  if (!choose_radices(writer->radix_cache, &radices, length, writer->options->elements_per_thread, may_pad))
    writer->has_failed = true;
  return radices;
}

static void add_passes(struct step_writer *writer, const struct radices *radices, int64_t inner_size,
                       bool is_reversed) {
  for (int i = 0; i < radices->count; i++) {
    const int radix = radices->radix[is_reversed != writer->options->ascends ? radices->count - 1 - i : i];
    add_step(writer, STEP_PASS, inner_size, radix);
    inner_size *= radix;
  }
}

static void add_rader(struct step_writer *writer, const struct radices *radices, int64_t inner_size) {
  add_step(writer, STEP_RADER_GATHER, inner_size, 0);
  add_passes(writer, radices, inner_size, false);
  add_step(writer, STEP_RADER_PRODUCT, inner_size, 0);
  add_passes(writer, radices, inner_size, true);
  add_step(writer, STEP_RADER_SCATTER, inner_size, 0);
}

static void add_bluestein(struct step_writer *writer, int64_t length, int64_t inner_size) {
  const struct radices radices = require_radices(writer, 2 * length - 2, true);
  add_step(writer, STEP_CHIRP, inner_size, 0);
  add_step(writer, STEP_RESIZE, inner_size, radices.length);
  add_passes(writer, &radices, inner_size, false);
  add_step(writer, STEP_BLUESTEIN_PRODUCT, inner_size, length);
  add_step(writer, STEP_CONJUGATE, 1, 0);
  add_passes(writer, &radices, inner_size, true);
  add_step(writer, STEP_RESIZE, inner_size, length);
  add_step(writer, STEP_CONJUGATE, 1, 0);
  add_step(writer, STEP_CHIRP, inner_size, 0);
}

/* The DFTs of `sequence_count` interleaved complex sequences. */
static void add_complex_dft(struct step_writer *writer, int64_t length, int64_t sequence_count) {
  const enum prime_algorithm algorithm = writer->options->prime_algorithm;
  const int max_radix = writer->options->elements_per_thread;
  int64_t rough_length = remove_small_factors(length, max_radix);
  /* A small prime always gets a butterfly of its own. */
  writer->has_failed |= remove_small_factors(length, maximum(MAX_SMOOTH_PRIME, max_radix)) != rough_length;
  struct radices rader_radices = {};
  const bool can_use_rader = rough_length > 1 && find_smallest_prime_factor(rough_length) == rough_length &&
                             choose_radices(writer->radix_cache, &rader_radices, rough_length - 1, max_radix, false);
  if (rough_length > 1) {
    writer->uses_prime_algorithm |= algorithm == PRIME_BLUESTEIN_FACTOR ? can_use_rader : rough_length < length;
    rough_length = algorithm == PRIME_BLUESTEIN_AXIS ? length : rough_length;
  }

  const int64_t inner_size = sequence_count * (length / rough_length);
  const struct radices smooth_radices = require_radices(writer, length / rough_length, false);
  add_passes(writer, &smooth_radices, sequence_count, writer->is_second_transform);
  if (length == 1) /* the steps before and after it need a pass to assign the threads */
    add_step(writer, STEP_PASS, 1, 1);
  if (can_use_rader && algorithm == PRIME_RADER)
    add_rader(writer, &rader_radices, inner_size);
  else if (rough_length > 1)
    add_bluestein(writer, rough_length, inner_size);
}

/* The pass next to the split or the merge has the greatest even radix of which a thread can hold two butterflies. */
static void add_paired_real_dft(struct step_writer *writer, struct dft dft) {
  const int64_t length = dft_get_complex_length(dft);
  int radix = writer->options->elements_per_thread / 4 * 2;
  while (radix > 0 && length % (2 * radix))
    radix -= 2;
  writer->uses_paired_butterflies = true;
  if (!radix) {
    writer->has_failed = true;
    return;
  }
  const struct radices other_radices = require_radices(writer, length / radix, false);
  if (dft.kind == AXIS_C2R) {
    add_step(writer, STEP_PAIRED_MERGE, 1, 1);
    add_step(writer, STEP_PASS, 1, radix);
    add_passes(writer, &other_radices, radix, writer->is_second_transform);
  } else {
    add_passes(writer, &other_radices, 1, writer->is_second_transform);
    add_step(writer, STEP_PASS, length / radix, radix);
    add_step(writer, STEP_PAIRED_SPLIT, 1, 1);
  }
}

static void add_dft(struct step_writer *writer, struct dft dft) {
  if (dft_is_packed(dft) && writer->options->pairs_butterflies) {
    add_paired_real_dft(writer, dft);
    return;
  }
  if (dft.kind == AXIS_C2R)
    add_step(writer, dft_is_packed(dft) ? STEP_REAL_MERGE : STEP_HERMITIAN_EXPAND, 1, dft.length);
  add_complex_dft(writer, dft_get_complex_length(dft), 1);
  if (dft.kind == AXIS_R2C)
    add_step(writer, dft_is_packed(dft) ? STEP_REAL_SPLIT : STEP_RESIZE, 1, dft_get_extent(dft, STORE));
}

bool steps_can_pair_lines(const struct problem *problem) {
  const struct axis *const axis = problem->axis;
  return problem_count_dimensions(problem) > 1 && (axis[0].kind == AXIS_R2C || axis[0].kind == AXIS_C2R) &&
         axis[0].length % 2 && axis[1].kind == AXIS_DFT && problem->pointwise.kind != POINTWISE_EXPRESSION;
}

static void add_line_step(struct step_writer *writer, enum step_kind kind, int64_t line_count) {
  writer->axis = 1;
  add_step(writer, kind, 1, line_count);
  writer->axis = 0;
}

/* A real DFT along axis 0. Axis 1 is transformed on the Hermitian side of it, so it has its stored extent here. */
static void add_dft_of_line_pairs(struct step_writer *writer, struct dft dft, const struct axis *line_axis) {
  const int64_t line_count = axis_get_stored_tile_extent(line_axis, dft.kind == AXIS_R2C ? LOAD : STORE);
  if (dft.kind == AXIS_C2R)
    add_step(writer, STEP_HERMITIAN_EXPAND, 1, dft.length);
  add_line_step(writer, STEP_JOIN_LINES, divide_up(line_count, 2));
  add_complex_dft(writer, dft.length, 1);
  add_line_step(writer, dft.kind == AXIS_R2C ? STEP_SEPARATE_SPECTRA : STEP_SEPARATE_REALS, line_count);
  if (dft.kind == AXIS_R2C)
    add_step(writer, STEP_RESIZE, 1, dft_get_extent(dft, STORE));
}

/* The greater the first radix, the shorter the DFTs that are left for the other passes. */
static void add_symmetric_dft(struct step_writer *writer, struct r2r_variant r2r, int64_t length) {
  int radix = (int)minimum(2 * (int64_t)writer->options->elements_per_thread, MAX_RADIX);
  while (length % radix)
    radix -= 2;
  const int64_t sequence_length = length / radix, kept_count = sequence_length / 2 + 1;
  add_step(writer, STEP_SYMMETRIC_HALVE, kept_count, radix);
  add_step(writer, STEP_PASS, kept_count, radix);
  add_r2r_step(writer, STEP_SYMMETRIC_PACK, r2r, symmetric_count_sequences(radix), sequence_length);
  if (sequence_length > 1)
    add_complex_dft(writer, sequence_length, symmetric_count_sequences(radix));
  ensure_resident(writer);
  add_r2r_step(writer, STEP_SYMMETRIC_UNPACK, r2r, radix, length / 2 + 1);
}

static void add_unpack_reals(struct step_writer *writer, int64_t real_count) {
  ensure_resident(writer);
  add_step(writer, STEP_UNPACK_REALS, 1, real_count);
}

static void add_r2r(struct step_writer *writer, const struct axis *axis, struct dft dft) {
  const struct r2r_variant r2r = axis_get_r2r(axis, writer->is_second_transform ? STORE : LOAD);
  add_r2r_step(writer, STEP_R2R_GATHER, r2r, 1, dft_get_extent(dft, LOAD));
  if (r2r_is_symmetric(r2r)) {
    add_symmetric_dft(writer, r2r, dft.length);
  } else {
    if (dft_is_packed(dft) && dft.kind == AXIS_R2C)
      add_step(writer, STEP_PACK_REALS, 1, dft.length / 2);
    add_dft(writer, dft);
    if (dft_is_packed(dft) && dft.kind == AXIS_C2R)
      add_unpack_reals(writer, dft.length);
  }
  ensure_resident(writer);
  add_r2r_step(writer, STEP_R2R_SCATTER, r2r, 1, axis->length);
}

/* Of two axes with joined passes, the first ends with its joined pass, and the second begins with its own. */
static void add_joined_dft(struct step_writer *writer, int64_t length) {
  const int radix = writer->joined_radix[writer->axis];
  const struct radices other_radices = require_radices(writer, length / radix, false);
  if (writer->is_joining)
    append_step(writer, (struct step){.kind = STEP_PASS, .joined_offset = -1, .inner_size = 1, .size = radix});
  add_passes(writer, &other_radices, writer->is_joining ? radix : 1, writer->is_second_transform);
  if (!writer->is_joining)
    append_step(
        writer,
        (struct step){.kind = STEP_PASS, .joined_offset = 1, .inner_size = (int32_t)(length / radix), .size = radix});
  writer->is_joining = !writer->is_joining;
}

/* False if axis `first` and the next cannot have joined passes, or gain nothing by them. */
static bool join_axes(struct step_writer *writer, const struct problem *problem, int first) {
  const struct axis *const axes = &problem->axis[first];
  for (int i = 0; i < 2; i++)
    if (axis_get_traits(&axes[i])->has_real_data || axes[i].stored_extent[LOAD] || axes[i].stored_extent[STORE] ||
        axes[i].range[LOAD] || axes[i].range[STORE] || remove_small_factors(axes[i].length, MAX_SMOOTH_PRIME) > 1)
      return false;
  return choose_joined_radices(writer->radix_cache, &writer->joined_radix[first],
                               (int64_t[]){axes[0].length, axes[1].length}, writer->options->elements_per_thread);
}

/* Pads an axis to its full extent (LOAD), or crops it to the stored one (STORE). */
static void add_resize(struct step_writer *writer, const struct axis *axis, enum io_side side) {
  const int64_t stored = axis_get_stored_tile_extent(axis, side), full = axis_get_full_tile_extent(axis, side);
  struct step step = {.kind = STEP_RESIZE,
                      .range = axis->range[side],
                      .inner_size = 1,
                      .size = (int32_t)(side == LOAD ? full : stored)};
  if (step.range) {
    step.kind = side == LOAD ? STEP_PAD_MODES : STEP_CROP_MODES;
    if (side == STORE)
      ensure_resident(writer);
  }
  if (step.range || stored < full)
    append_step(writer, step);
}

/* An axis is padded just before its transform and cropped just after it, so that no other axis transforms its zeros. */
static void add_axis(struct step_writer *writer, const struct problem *problem, int axis_index) {
  const struct axis *const axis = &problem->axis[axis_index];
  const struct dft dft = axis_get_dft(axis, writer->is_second_transform ? STORE : LOAD);
  writer->axis = axis_index;
  if (!writer->is_second_transform)
    add_resize(writer, axis, LOAD);
  if (axis_get_traits(axis)->is_real_to_real)
    add_r2r(writer, axis, dft);
  else if (writer->joined_radix[axis_index])
    add_joined_dft(writer, axis->length);
  else if (writer->options->pairs_lines && axis_index == 0)
    add_dft_of_line_pairs(writer, dft, &problem->axis[1]);
  else
    add_dft(writer, dft);
  if (writer->is_second_transform != axis_has_second_transform(axis))
    return;
  if (axis_stores_single_reals(axis)) {
    add_unpack_reals(writer, axis->length);
    add_step(writer, STEP_PASS, 1, 1);
  }
  if (!problem->pointwise.overlap_shift)
    add_resize(writer, axis, STORE);
}

/* Replaces a split, a plain product, a conjugation and a merge by one step. */
static void fuse_real_product(struct tiling *tiling) {
  for (struct step *step = tiling->step; step + 3 < tiling->step + tiling->step_count; step++)
    if (step[0].kind == STEP_REAL_SPLIT && step[1].kind == STEP_PRODUCT && step[3].kind == STEP_REAL_MERGE) {
      *step = (struct step){.kind = STEP_REAL_PRODUCT, .inner_size = 1};
      tiling->step_count -= 3;
      memmove(step + 1, step + 4, (size_t)(tiling->step + tiling->step_count - step - 1) * sizeof *step);
    }
}

static void add_expression(struct step_writer *writer, const struct problem *problem) {
  const int component_axis = tile_find_component_axis(writer->tile);
  const int pair_size = axis_is_paired_in_stage(problem->axis) ? 2 : 1;
  ensure_resident(writer);
  writer->axis = (int)maximum(component_axis, 0);
  add_step(writer, STEP_EXPRESSION, pair_size,
           component_axis < 0 ? 0 : axis_get_extent(&problem->axis[component_axis], STORE));
  if (tile_find_serial_axis(writer->tile) < 0)
    return;
  writer->axis = 0;
  writer->has_failed |= problem->pointwise.overlap_shift % pair_size != 0;
  add_step(writer, STEP_ACCUMULATE, 1, problem->pointwise.overlap_shift / pair_size);
  if (problem->pointwise.overlap_shift)
    add_resize(writer, problem->axis, STORE);
}

/* The second transform takes the axes in the opposite order of the first. */
static void add_pointwise_and_second_transform(struct step_writer *writer, const struct problem *problem) {
  if (problem->pointwise.kind == POINTWISE_EXPRESSION) {
    add_expression(writer, problem);
  } else {
    add_step(writer, STEP_PRODUCT, 1, 0);
    add_step(writer, STEP_CONJUGATE, 1, 0);
  }
  writer->is_second_transform = true;
  const int dimension_count = axis_has_second_transform(problem->axis) ? problem_count_dimensions(problem) : 0;
  for (int i = 0; i < dimension_count && !writer->has_failed; i++)
    add_axis(writer, problem, problem_is_real_inverse(problem) ? i : dimension_count - 1 - i);
  fuse_real_product(&writer->tile->tiling);
}

bool steps_join_components(const struct problem *problem) {
  return problem->pointwise.kind == POINTWISE_PRODUCT && problem->operand[LOAD].format == FORMAT_REAL &&
         problem->operand[STORE].format == FORMAT_REAL &&
         problem_find_first_loop(problem) > problem_count_dimensions(problem);
}

static void add_component_step(struct step_writer *writer, enum step_kind kind, int64_t component_count) {
  writer->axis = tile_find_component_axis(writer->tile);
  add_step(writer, kind, 1, component_count);
}

bool write_steps(struct tile_program *tile, const struct problem *problem, const struct factorization_options *options,
                 struct radix_cache *radix_cache) {
  struct step_writer writer = {.tile = tile, .options = options, .radix_cache = radix_cache};
  const int dimension_count = problem_count_dimensions(problem);
  const bool has_real_data = axis_get_traits(problem->axis)->has_real_data;
  if (options->starts_with_axis_1 &&
      (dimension_count < 3 || has_real_data || problem_has_pointwise_stage(problem) || options->joins_last_axes))
    return false;
  if ((options->pairs_butterflies && !has_real_data) ||
      (options->joins_last_axes && (dimension_count < 2 || !join_axes(&writer, problem, dimension_count - 2))))
    return false;
  tile->tiling.step_count = 0;
  if (steps_join_components(problem))
    add_component_step(&writer, STEP_JOIN_LINES, 1);
  for (int i = 0; i < dimension_count && !writer.has_failed; i++) {
    const int forward_axis = options->starts_with_axis_1 && i < 2 ? 1 - i : i;
    add_axis(&writer, problem, problem_is_real_inverse(problem) ? dimension_count - 1 - i : forward_axis);
  }
  if (problem_has_pointwise_stage(problem))
    add_pointwise_and_second_transform(&writer, problem);
  if (steps_join_components(problem)) {
    add_step(&writer, STEP_CONJUGATE, 1, 0);
    add_component_step(&writer, STEP_SEPARATE_REALS, 2);
  }
  return !writer.has_failed && (options->prime_algorithm == PRIME_RADER || writer.uses_prime_algorithm) &&
         writer.uses_paired_butterflies == options->pairs_butterflies;
}

bool steps_need_staging(const struct tile_program *tile, enum io_side side) {
  const struct tiling *const tiling = &tile->tiling;
  if (side == LOAD) { /* a callback must be called only once for each element */
    bool reads_twice = false;
    for (int s = 0; tile->operand[LOAD].callback && s < tiling->step_count && !step_is_pass(&tiling->step[s]); s++)
      reads_twice |= step_get_dataflow(&tiling->step[s], tiling->extent[tiling->step[s].axis]).reads_twice;
    return reads_twice;
  }
  for (int s = tiling->step_count - 1; s >= 0; s--)
    if (step_is_pass(&tiling->step[s]) || step_get_traits(&tiling->step[s])->dataflow.needs_next_pass)
      return !step_is_pass(&tiling->step[s]);
  return true;
}
