/* The table of axis kinds. */
#include "kernels/description/axis.h"

#include <string.h>

#include "kernels/description/r2r.h"
#include "shared/support/integer_math.h"

const struct axis_traits axis_traits[AXIS_KIND_COUNT] = {
    [AXIS_R2C] = {"r2c", .canonical_order = 0, .is_transformed = true, .is_splittable = true, .has_real_data = true,
                  .is_dft_real[LOAD] = true, .is_hermitian[STORE] = true},
    [AXIS_C2R] = {"c2r", .canonical_order = 0, .is_transformed = true, .is_splittable = true, .has_real_data = true,
                  .is_dft_real[STORE] = true, .is_hermitian[LOAD] = true},
    [AXIS_DFT] = {"dft", .canonical_order = 1, .is_transformed = true, .is_trivial_if_unit = true,
                  .is_splittable = true},
    [AXIS_R2R] = {"r2r", .canonical_order = 1, .is_transformed = true, .has_real_data = true, .is_real_to_real = true},
    [AXIS_COMPONENT] = {"component", .canonical_order = 2},
    [AXIS_LOOP] = {"loop", .canonical_order = 3, .is_looped = true, .is_trivial_if_unit = true},
    [AXIS_ITEM] = {"item", .canonical_order = 4, .is_looped = true, .has_unit_tile = true, .is_trivial_if_unit = true},
    [AXIS_BATCH] = {"batch", .canonical_order = 4, .is_looped = true, .has_unit_tile = true,
                    .is_trivial_if_unit = true},
    [AXIS_SERIAL] = {"serial", .canonical_order = 5, .has_unit_tile = true}};

const char *axis_get_name(const struct axis *axis) {
  if (!axis_has_second_transform(axis))
    return axis_get_traits(axis)->name;
  static const char *const names[AXIS_KIND_COUNT] = {
      [AXIS_DFT] = "convolve", [AXIS_R2C] = "convolve-real", [AXIS_C2R] = "c2r-r2c", [AXIS_R2R] = "r2r-r2r"};
  return names[axis->kind];
}

struct r2r_variant axis_get_r2r(const struct axis *axis, enum io_side side) {
  return side == STORE && axis_has_second_transform(axis) ? r2r_get_inverse(axis->r2r) : axis->r2r;
}

struct dft axis_get_dft(const struct axis *axis, enum io_side side) {
  const enum axis_kind kind = axis_get_kind(axis, side);
  return kind == AXIS_R2R ? r2r_get_dft(axis_get_r2r(axis, side), axis->length) : (struct dft){kind, axis->length};
}

bool axis_reads_twice(const struct axis *axis) {
  return axis->kind == AXIS_R2R ? r2r_reads_twice(axis->r2r) : axis_get_traits(axis)->is_hermitian[LOAD];
}

void axis_make_loop(struct axis *axis, int64_t length) {
  struct axis loop = {.kind = AXIS_LOOP, .length = length};
  memcpy(loop.map, axis->map, sizeof loop.map);
  *axis = loop;
}

void axis_strides_scale(struct axis_strides *strides, int64_t factor) {
  strides->stride *= factor;
  for (int c = 0; c < MAX_COORDINATES; c++)
    strides->weight[c] *= factor;
}

static int64_t get_sort_key(const struct axis *axis, enum io_side side) {
  return axis_get_traits(axis)->has_unit_tile ? INT64_MAX : magnitude(axis->map[side].stride);
}

void sort_axes_by_stride(const struct axis *axes, int rank, enum io_side side, int *order) {
  for (int a = 0; a < rank; a++) {
    int index = a;
    for (; index > 0 && get_sort_key(&axes[order[index - 1]], side) > get_sort_key(&axes[a], side); index--)
      order[index] = order[index - 1];
    order[index] = a;
  }
}
