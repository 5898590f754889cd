/* Turns a local pass into an executable of the runtime. A side with PACKING_TABLE gets a table in which the kernel
 * looks up each index of the cut axis, so packing and unpacking are fused into the transform. */
#include <stdlib.h>
#include <string.h>

#include "library/distributed/executor/executor.h"
#include "library/planner/problem/request.h"
#include "library/tuner/tune.h"
#include "shared/support/error.h"

static treefft_status create_overlap_table(struct local_pass *pass, enum array_role role, const struct device *device) {
  const struct pass_operand *const operand = &pass->side[role];
  const struct overlap_list *const overlaps = operand->overlaps;
  const int64_t *const strides = layout_get(&pass->problem, role)->strides;
  const int axis = overlaps_get_cut_axis(overlaps);
  const int64_t extent = box_get_extent(&overlaps->box, axis);
  /* A chunk starts at an offset along the slower axes, which scales with the width of each overlap. */
  const int64_t outer = box_get_offset(&operand->box, &overlaps->box, strides) / (strides[axis] * extent);
  int32_t (*const table)[2] = calloc((size_t)extent, sizeof *table);
  if (!table)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory for a packing table of %zu entries", (size_t)extent);
  for (const struct box_overlap *overlap = overlaps->overlap; overlap < overlaps->overlap + overlaps->count;
       overlap++) {
    const int64_t width = box_get_extent(&overlap->box, axis), first = overlap->box.lower[axis];
    for (int64_t j = 0; j < width; j++) {
      table[first + j][0] = (int32_t)(overlap->start / strides[axis] + outer * width + j);
      table[first + j][1] = (int32_t)width;
    }
  }
  const size_t bytes = (size_t)extent * sizeof *table;
  void *entries = nullptr;
  treefft_status status = device->backend->allocate(device, bytes, &entries);
  if (status == TREEFFT_SUCCESS)
    status = device_upload(device, entries, table, bytes);
  free(table);
  const int64_t element_bytes = (int64_t)layout_get_array(&pass->problem, role).element_bytes;
  pass->table[role] =
      (struct piece_table){entries, {0, box_get_volume(&overlaps->box) * element_bytes - operand->address.offset}};
  return status;
}

static void describe_grid(struct distributed_grid *grid, const struct local_pass *pass, const struct field *field) {
  const struct transform_spec *const spec = &field->spec;
  grid->rank = spec->rank;
  grid->logical_size = spec->logical_size;
  for (int a = 0; a < BOX_AXES; a++) {
    const struct round_slice round =
        field->round.step && field->round.axis == a ? field->round : (struct round_slice){.step = 1};
    grid->axis[a].length = spec->shape[a];
    grid->axis[a].origin = round.first + round.step * pass->side[ARRAY_OUTPUT].box.lower[a];
    grid->axis[a].step = round.step;
    grid->axis[a].is_signed = has_axis(spec->axes, a) && a != spec->real_axis && !spec_is_r2r(spec);
  }
}

treefft_status local_pass_prepare(struct local_pass *pass, const struct field *field, const struct device *device,
                                  const treefft_options *options) {
  TRY(layout_resolve(&pass->problem));
  struct distributed_part part;
  memset(&part, 0, sizeof part);
  for (enum array_role role = ARRAY_INPUT; role <= ARRAY_OUTPUT; role++) {
    if (!pass->side[role].overlaps)
      continue;
    part.pieced[role] = true;
    part.axis[role] = overlaps_get_cut_axis(pass->side[role].overlaps);
    TRY(create_overlap_table(pass, role, device));
  }
  if (pass->applies_twiddles) {
    const int k_axis = has_axis(pass->problem.axes, 1) ? 2 : 1;
    const struct round_slice round = field->round.axis == k_axis ? field->round : (struct round_slice){.step = 1};
    part.twiddle.length = field->split_length;
    part.twiddle.j_axis = 3 - k_axis;
    part.twiddle.k_axis = k_axis;
    part.twiddle.k_origin = round.first + round.step * pass->side[ARRAY_OUTPUT].box.lower[k_axis];
    part.twiddle.k_step = round.step;
  }
  part.conjugate = pass->conjugate;
  if (layout_has_expression(&pass->problem))
    describe_grid(&part.grid, pass, field);
  const bool transforms = pass->phase == PHASE_TRANSFORM;
  treefft_options local_options = *options;
  local_options.compilation = TREEFFT_COMPILE_EAGER;
  local_options.scheme = transforms ? options->scheme : nullptr;
  /* The caller's input may overlap itself, which a round cannot detect from its slice, so rounds never overwrite it. */
  const bool may_overwrite_brick =
      field->round.step ? field->round.is_intermediate[ARRAY_INPUT] : options->may_overwrite_input;
  local_options.may_overwrite_input =
      transforms && (may_overwrite_brick || pass->side[ARRAY_INPUT].address.block >= FIRST_SCRATCH);
  if (part.pieced[ARRAY_INPUT] || part.pieced[ARRAY_OUTPUT] || pass->applies_twiddles || pass->conjugate ||
      part.grid.rank)
    return executable_create(&pass->executable, device, &pass->problem, &local_options, &part);
  if (transforms && local_options.effort && !(local_options.scheme && *local_options.scheme))
    TRY(tune_problem(device, &pass->problem, &local_options));
  return executable_create(&pass->executable, device, &pass->problem, &local_options, nullptr);
}
