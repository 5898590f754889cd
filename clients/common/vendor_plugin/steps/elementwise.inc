/* Padding, cropping, multiplying, framing and squaring. Each thread stores one aligned vector. */

struct WITH_PRECISION(source_position) {
  bool exists;          /* whether the source has the row */
  uint32_t row, column; /* the offset of the row in the source, and the column in the destination */
};

/* Only a crop has nonzero starts, and only its indices wrap round. */
STEP_INLINE uint32_t WITH_PRECISION(get_source_index)(const struct baseline_step *step, int axis, uint32_t coordinate) {
  coordinate += step->starts[axis];
  return step->starts[axis] && coordinate >= step->lengths[axis] ? coordinate - step->lengths[axis] : coordinate;
}

STEP_INLINE struct WITH_PRECISION(source_position)
    WITH_PRECISION(find_source_position)(const struct baseline_step *step, int rank, uint32_t index) {
  struct WITH_PRECISION(source_position) source_position = {index < step->count, 0, 0};
  source_position.column = fast_divmod(step->extents[STEP_MAX_RANK - 1], &index);
  uint32_t stride = step->lengths[STEP_MAX_RANK - 1];
  STEP_UNROLL
  for (int axis = STEP_MAX_RANK - 2; axis >= STEP_MAX_RANK - rank; axis--) {
    const uint32_t coordinate = WITH_PRECISION(get_source_index)(step, axis, fast_divmod(step->extents[axis], &index));
    source_position.exists = source_position.exists && coordinate < step->lengths[axis];
    source_position.row += coordinate * stride;
    stride *= step->lengths[axis];
  }
  source_position.row += index * stride;
  return source_position;
}

/* Complex data counts as rows of twice as many scalars. */
STEP_INLINE void WITH_PRECISION(pad_or_crop)(const struct baseline_step *step, int rank, uint32_t thread) {
  const REAL *from = (const REAL *)step->from;
  const uint32_t length = step->lengths[STEP_MAX_RANK - 1];
  const struct WITH_PRECISION(source_position) first = WITH_PRECISION(find_source_position)(step, rank, thread * WIDTH);
  const uint32_t column = WITH_PRECISION(get_source_index)(step, STEP_MAX_RANK - 1, first.column);
  const bool in_one_row = first.column + WIDTH <= step->extents[STEP_MAX_RANK - 1].value;
  const bool inside = in_one_row && first.exists && column + WIDTH <= length;
  VECTOR values = {{0}};
  if (inside && (first.row + column) % WIDTH == 0) {
    values = *(const VECTOR *)(from + first.row + column);
  } else if (inside) {
    STEP_UNROLL
    for (uint32_t i = 0; i < WIDTH; i++)
      values.values[i] = from[first.row + column + i];
  } else if (!in_one_row || (first.exists && column < length)) {
    STEP_UNROLL
    for (uint32_t i = 0; i < WIDTH; i++) {
      const struct WITH_PRECISION(source_position) element =
          WITH_PRECISION(find_source_position)(step, rank, thread * WIDTH + i);
      const uint32_t element_column = WITH_PRECISION(get_source_index)(step, STEP_MAX_RANK - 1, element.column);
      values.values[i] = element.exists && element_column < length ? from[element.row + element_column] : 0;
    }
  }
  ((VECTOR *)step->to)[thread] = values;
}

/* Works in place. The extents are the filter's, whose element count may be odd, so it is not read in vectors. */
STEP_INLINE void WITH_PRECISION(multiply)(const struct baseline_step *step, uint32_t thread) {
  const REAL scale = (REAL)step->scale;
  VECTOR values = ((const VECTOR *)step->to)[thread];
  STEP_UNROLL
  for (uint32_t i = 0; i < WIDTH; i += 2) {
    uint32_t element = (thread * WIDTH + i) / 2;
    const COMPLEX factor = ((const COMPLEX *)step->table)[fast_divmod(step->extents[STEP_MAX_RANK - 1], &element)];
    const COMPLEX value = {scale * values.values[i], scale * values.values[i + 1]};
    const COMPLEX product = WITH_PRECISION(multiply_complex)(value, factor, step->conjugate);
    values.values[i] = product.x;
    values.values[i + 1] = product.y;
  }
  ((VECTOR *)step->to)[thread] = values;
}

struct __attribute__((aligned(WIDTH * sizeof(int16_t)))) WITH_PRECISION(samples) {
  int16_t values[WIDTH];
};

/* The frame length and the padded length are both multiples of the vector width. */
STEP_INLINE void WITH_PRECISION(extract_frames)(const struct baseline_step *step, uint32_t thread) {
  uint32_t frame = thread * WIDTH;
  const uint32_t column = fast_divmod(step->extents[STEP_MAX_RANK - 1], &frame);
  VECTOR values = {{0}};
  if (column < step->lengths[STEP_MAX_RANK - 1]) {
    const int16_t *from = (const int16_t *)step->from + frame * step->hop + column;
    struct WITH_PRECISION(samples) samples;
    if (step->hop % WIDTH == 0) {
      samples = *(const struct WITH_PRECISION(samples) *)from;
    } else {
      STEP_UNROLL
      for (uint32_t i = 0; i < WIDTH; i++)
        samples.values[i] = from[i];
    }
    values = ((const VECTOR *)step->table)[column / WIDTH];
    STEP_UNROLL
    for (uint32_t i = 0; i < WIDTH; i++)
      values.values[i] *= (REAL)step->scale * (REAL)samples.values[i];
  }
  ((VECTOR *)step->to)[thread] = values;
}

STEP_INLINE void WITH_PRECISION(compute_power)(const struct baseline_step *step, uint32_t thread) {
  const VECTOR *from = (const VECTOR *)step->from + 2 * thread;
  const VECTOR low = from[0], high = from[1];
  VECTOR powers;
  STEP_UNROLL
  for (uint32_t i = 0; i < WIDTH; i += 2) {
    powers.values[i / 2] = low.values[i] * low.values[i] + low.values[i + 1] * low.values[i + 1];
    powers.values[(WIDTH + i) / 2] = high.values[i] * high.values[i] + high.values[i + 1] * high.values[i + 1];
  }
  ((VECTOR *)step->to)[thread] = powers;
}
