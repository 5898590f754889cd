/* Makhoul's DCT-II and DCT-III through one real FFT of the same shape. Along an axis of length n, let v be the even
 * elements followed by the odd ones reversed, V its spectrum, and w = exp(-i pi k / 2n). The DCT-II is then
 *
 *   Y[k] = w V[k] + conj(w) V[-k],    Y[n - k] = i (w V[k] - conj(w) V[-k]),
 *
 * and the DCT-III of Y is the inverse FFT, put back in order, of
 *
 *   V[k] = conj(w) (Y[k] - i Y[n - k]),    V[-k] = w (Y[k] + i Y[n - k]),    with Y[n] = 0.
 *
 * A cell is one k up to n / 2 on each axis with all of its mirror images, so every element is read and written once. */

/* A thread handles one vector of the array in natural order. The row length is a multiple of the vector width. */
STEP_INLINE void WITH_PRECISION(shuffle)(const struct baseline_step *step, bool inverse, int rank, uint32_t thread) {
  uint32_t index = thread * WIDTH;
  const uint32_t column = fast_divmod(step->extents[STEP_MAX_RANK - 1], &index);
  const uint32_t length = step->extents[STEP_MAX_RANK - 1].value;
  uint32_t row = 0, stride = length;
  STEP_UNROLL
  for (int axis = STEP_MAX_RANK - 2; axis >= STEP_MAX_RANK - rank; axis--) {
    const uint32_t coordinate = fast_divmod(step->extents[axis], &index);
    row += (coordinate % 2 ? step->extents[axis].value - 1 - coordinate / 2 : coordinate / 2) * stride;
    stride *= step->extents[axis].value;
  }
  row += index * stride;
  const uint32_t even_index = (row + column / 2) / (WIDTH / 2);
  const uint32_t odd_index = (row + length - column / 2) / (WIDTH / 2) - 1;
  HALF_VECTOR evens, odds;
  VECTOR values;
  if (inverse) {
    evens = ((const HALF_VECTOR *)step->from)[even_index];
    odds = ((const HALF_VECTOR *)step->from)[odd_index];
    STEP_UNROLL
    for (uint32_t i = 0; i < WIDTH; i++)
      values.values[i] = i % 2 ? odds.values[(WIDTH - i) / 2] : evens.values[i / 2];
    ((VECTOR *)step->to)[thread] = values;
    return;
  }
  values = ((const VECTOR *)step->from)[thread];
  STEP_UNROLL
  for (uint32_t i = 0; i < WIDTH; i += 2) {
    evens.values[i / 2] = values.values[i];
    odds.values[i / 2] = values.values[WIDTH - 1 - i];
  }
  ((HALF_VECTOR *)step->to)[even_index] = evens;
  ((HALF_VECTOR *)step->to)[odd_index] = odds;
}

/* Bit b of a row's index is set if the row is mirrored on the b-th axis before the last. */
struct WITH_PRECISION(cell) {
  uint32_t column;
  uint32_t rows[STEP_MAX_CELL_ROWS];
  bool distinct[STEP_MAX_CELL_ROWS]; /* false for the mirror image of k = 0, and for a cell past the end */
  COMPLEX twiddles[STEP_MAX_RANK];   /* from the last axis back */
  COMPLEX values[STEP_MAX_CELL_ROWS];
};

/* A thread's cells are `step->threads` apart, so that the accesses of adjacent threads coalesce. */
STEP_INLINE struct WITH_PRECISION(cell)
    WITH_PRECISION(find_cell)(const struct baseline_step *step, int rank, uint32_t thread, int cell_index) {
  uint32_t index = thread + (uint32_t)cell_index * step->threads;
  struct WITH_PRECISION(cell) cell = {0, {0}, {index < step->count}, {{0, 0}}, {{0, 0}}};
  index = cell.distinct[0] ? index : 0;
  cell.column = fast_divmod(step->extents[STEP_MAX_RANK - 1], &index);
  cell.twiddles[0] = ((const COMPLEX *)step->table)[step->starts[STEP_MAX_RANK - 1] + cell.column];
  uint32_t stride = 1;
  STEP_UNROLL
  for (int axis_from_end = 1; axis_from_end < rank; axis_from_end++) {
    const int axis = STEP_MAX_RANK - 1 - axis_from_end;
    const uint32_t k = fast_divmod(step->extents[axis], &index);
    cell.twiddles[axis_from_end] = ((const COMPLEX *)step->table)[step->starts[axis] + k];
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(axis_from_end); row++) {
      cell.rows[row + get_cell_row_count(axis_from_end)] = cell.rows[row] + (k ? step->lengths[axis] - k : 0) * stride;
      cell.distinct[row + get_cell_row_count(axis_from_end)] = cell.distinct[row] && k;
      cell.rows[row] += k * stride;
    }
    stride *= step->lengths[axis];
  }
  STEP_UNROLL
  for (int row = 0; row < get_cell_row_count(rank); row++)
    cell.rows[row] += index * stride;
  return cell;
}

/* The identities above, on every axis but the last. */
STEP_INLINE void WITH_PRECISION(combine_rows)(struct WITH_PRECISION(cell) * cell, int rank, bool to_cosines) {
  STEP_UNROLL
  for (int axis_from_end = 1; axis_from_end < rank; axis_from_end++) {
    const COMPLEX twiddle = cell->twiddles[axis_from_end];
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(rank); row++) {
      if (row & get_cell_row_count(axis_from_end))
        continue;
      const int mirror = row + get_cell_row_count(axis_from_end);
      const COMPLEX a =
          to_cosines ? WITH_PRECISION(multiply_complex)(cell->values[row], twiddle, false) : cell->values[row];
      const COMPLEX b =
          to_cosines ? WITH_PRECISION(multiply_complex)(cell->values[mirror], twiddle, true) : cell->values[mirror];
      const COMPLEX sum = {a.x + b.x, a.y + b.y}, rotated_difference = {b.y - a.y, a.x - b.x};
      const COMPLEX minus_rotated = {a.x + b.y, a.y - b.x}, plus_rotated = {a.x - b.y, a.y + b.x};
      cell->values[row] = to_cosines ? sum : WITH_PRECISION(multiply_complex)(minus_rotated, twiddle, true);
      cell->values[mirror] =
          to_cosines ? rotated_difference : WITH_PRECISION(multiply_complex)(plus_rotated, twiddle, false);
    }
  }
}

/* Here and in to_spectrum(), all loads precede the first store, because the compiler cannot reorder possible aliases.
 */
STEP_INLINE void WITH_PRECISION(to_cosines)(const struct baseline_step *step, int rank, uint32_t thread) {
  const uint32_t length = step->lengths[STEP_MAX_RANK - 1], half_length = step->extents[STEP_MAX_RANK - 1].value;
  const REAL scale = 2 * (REAL)step->scale;
  struct WITH_PRECISION(cell) cells[STEP_MAX_CELL_ROWS];
  STEP_UNROLL
  for (int cell_index = 0; cell_index < get_cells_per_thread(rank); cell_index++) {
    cells[cell_index] = WITH_PRECISION(find_cell)(step, rank, thread, cell_index);
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(rank); row++)
      cells[cell_index].values[row] =
          ((const COMPLEX *)step->from)[cells[cell_index].rows[row] * half_length + cells[cell_index].column];
  }
  STEP_UNROLL
  for (int cell_index = 0; cell_index < get_cells_per_thread(rank); cell_index++) {
    struct WITH_PRECISION(cell) *cell = &cells[cell_index];
    WITH_PRECISION(combine_rows)(cell, rank, true);
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(rank); row++) {
      REAL *to = (REAL *)step->to + cell->rows[row] * length;
      const COMPLEX value = WITH_PRECISION(multiply_complex)(cell->values[row], cell->twiddles[0], false);
      if (cell->distinct[row])
        to[cell->column] = scale * value.x;
      if (cell->distinct[row] && cell->column)
        to[length - cell->column] = -scale * value.y;
    }
  }
}

STEP_INLINE void WITH_PRECISION(to_spectrum)(const struct baseline_step *step, int rank, uint32_t thread) {
  const uint32_t length = step->lengths[STEP_MAX_RANK - 1], half_length = step->extents[STEP_MAX_RANK - 1].value;
  const REAL scale = (REAL)step->scale;
  struct WITH_PRECISION(cell) cells[STEP_MAX_CELL_ROWS];
  STEP_UNROLL
  for (int cell_index = 0; cell_index < get_cells_per_thread(rank); cell_index++) {
    struct WITH_PRECISION(cell) *cell = &cells[cell_index];
    *cell = WITH_PRECISION(find_cell)(step, rank, thread, cell_index);
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(rank); row++) {
      const REAL *from = (const REAL *)step->from + cell->rows[row] * length;
      /* Loading unconditionally avoids a branch between the loads. */
      const REAL element = from[cell->column], mirrored = from[cell->column ? length - cell->column : 0];
      cell->values[row].x = cell->distinct[row] ? scale * element : 0;
      cell->values[row].y = cell->distinct[row] && cell->column ? -scale * mirrored : 0;
    }
  }
  STEP_UNROLL
  for (int cell_index = 0; cell_index < get_cells_per_thread(rank); cell_index++) {
    struct WITH_PRECISION(cell) *cell = &cells[cell_index];
    WITH_PRECISION(combine_rows)(cell, rank, false);
    STEP_UNROLL
    for (int row = 0; row < get_cell_row_count(rank); row++)
      if (cell->distinct[row])
        ((COMPLEX *)step->to)[cell->rows[row] * half_length + cell->column] =
            WITH_PRECISION(multiply_complex)(cell->values[row], cell->twiddles[0], true);
  }
}
