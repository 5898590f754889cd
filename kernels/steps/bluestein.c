/* The products of Bluestein's algorithm within a tile. With the chirp c[j] = exp(-pi i j^2 / n),
 *
 *   X[k] = c[k] * sum over j of (x[j] c[j]) conj(c[k - j]).
 *
 * The sum is two DFTs of a padded length, which are ordinary passes, with a product between them. */
#include "kernels/tile/table_loads.h"

static void multiply_by_table(struct tile *tile, int step_index, struct element_list *requested, struct table table) {
  tile_request(tile, step_index, requested);
  for (struct element *element = requested->element; element < requested->element + requested->count; element++)
    element->value = complex_mul(tile->ir, element->value,
                                 table_load_complex(tile, table, tile_get_element_index(tile, step_index, element)));
}

/* STEP_CHIRP: multiplies by c. */
static void emit_chirp(struct tile *tile, int step_index, struct element_list *requested) {
  const int64_t n = tile_count_indices(tile, step_index);
  multiply_by_table(tile, step_index, requested, (struct table){.kind = TABLE_CHIRP, .length = n, .count = n});
}

const struct step_traits step_chirp_traits = {
    .name = "chirp", .cost = {.arithmetic = 2, .table_loads = 1.2}, .emit = emit_chirp};

/* STEP_BLUESTEIN_PRODUCT: multiplies by the spectrum of conj(c), for n = `size`. */
static void emit_bluestein_product(struct tile *tile, int step_index, struct element_list *requested) {
  const struct table spectrum = {
      .kind = TABLE_BLUESTEIN, .length = tile->step[step_index].size, .count = tile_count_indices(tile, step_index)};
  multiply_by_table(tile, step_index, requested, spectrum);
}

const struct step_traits step_bluestein_product_traits = {.name = "bluestein",
                                                          .cost = {.arithmetic = 1.9, .table_loads = 3.2},
                                                          .dataflow.is_product = true,
                                                          .emit = emit_bluestein_product};
