/* The kernels of steps/operator_step.h. A thread loads several elements before it stores any, and accesses 16 bytes at
 * a time where the layout allows. Sums use atomics, as the applications' kernels do. */
#include <algorithm>

#include "clients/common/vendor_plugin/vendor_runtime.h"

namespace {

constexpr int ELEMENTS_PER_THREAD = 4;

template <class Real, int width> struct alignas(width * sizeof(Real)) Pack {
  Real v[width];
};
template <class Real> using Complex = Pack<Real, 2>;
template <class Real> using Vector = Pack<Real, STEP_VECTOR_BYTES / sizeof(Real)>;

#define FOR_PARTS(pack) _Pragma("unroll") for (unsigned i = 0; i < sizeof((pack).v) / sizeof *(pack).v; i++)

template <class Element> __device__ Element load(const void *array, uint32_t index) {
  return static_cast<const Element *>(array)[index];
}

template <class Real, int width> __device__ Pack<Real, width> scale(Pack<Real, width> pack, Real factor) {
  FOR_PARTS(pack) pack.v[i] *= factor;
  return pack;
}

/* The index of a mode among `to_count`, from its index among `from_count`. */
__device__ int move_mode(int index, int from_count, int to_count) {
  return 2 * index < from_count ? index : index - from_count + to_count;
}

template <class Real, operator_step_kind kind>
__device__ Complex<Real> compute_complex(const operator_step &step, uint32_t index) {
  using Element = Complex<Real>;
  uint32_t outer = index;
  if constexpr (kind == OPERATOR_PAD_MODES || kind == OPERATOR_CROP_MODES) {
    const uint32_t x = fast_divmod(step.extents[2], &outer);
    uint32_t source = 0, stride = step.lengths[2];
    bool exists = x < stride;
    for (int axis = 1; axis >= 0; axis--) {
      const int mode = fast_divmod(step.extents[axis], &outer), count = step.extents[axis].value;
      exists = exists && 2 * min(mode, count - mode) < int(step.lengths[axis]);
      source += move_mode(mode, count, step.lengths[axis]) * stride;
      stride *= step.lengths[axis];
    }
    return exists ? scale(load<Element>(step.from, outer * stride + source + x), Real(step.parameters[0])) : Element{};
  }
  const uint32_t column = fast_divmod(step.extents[0], &outer);
  if constexpr (kind == OPERATOR_GATHER)
    return load<Element>(step.from, outer * step.lengths[0] + load<uint32_t>(step.table[0], column));
  const Element x = load<Element>(step.from, index);
  if constexpr (kind == OPERATOR_TIMES_REAL)
    return scale(x, load<Real>(step.table[0], column) * Real(step.parameters[0]));
  if constexpr (kind == OPERATOR_TIMES_COMPLEX) {
    const Element y = scale(load<Element>(step.table[0], column), Real(step.parameters[0]));
    return {{x.v[0] * y.v[0] - x.v[1] * y.v[1], x.v[0] * y.v[1] + x.v[1] * y.v[0]}};
  }
  return x;
}

template <class Real, operator_step_kind kind>
__device__ Vector<Real> compute_vector(const operator_step &step, uint32_t index) {
  using Element = Vector<Real>;
  uint32_t outer = index;
  const uint32_t column = fast_divmod(step.extents[kind == OPERATOR_DIVIDE ? 2 : 0], &outer);
  Element result = {};
  if constexpr (kind == OPERATOR_DIVIDE) {
    const uint32_t row = fast_divmod(step.extents[1], &outer);
    const Real common = load<Real>(step.table[0], outer) + load<Real>(step.table[1], row);
    const Element eigenvalues = load<Element>(step.table[2], column);
    result = load<Element>(step.from, index);
    FOR_PARTS(result) result.v[i] *= Real(step.parameters[0]) / (common + eigenvalues.v[i]);
  } else if constexpr (kind == OPERATOR_OVERLAP_ADD) {
    for (uint32_t sample = column; sample < step.lengths[0]; sample += step.extents[0].value, outer--) {
      const Element x =
          outer < step.lengths[1] ? load<Element>(step.from, outer * step.lengths[0] + sample) : Element{};
      const Element window = load<Element>(step.table[0], sample);
      FOR_PARTS(result) result.v[i] += x.v[i] * window.v[i];
    }
  } else {
    result = load<Element>(step.from, outer * step.lengths[0] + step.lengths[1] + column);
    if constexpr (kind == OPERATOR_WINDOW_FRAMES) {
      const Element window = load<Element>(step.table[0], column);
      FOR_PARTS(result) result.v[i] *= window.v[i];
    }
  }
  return result;
}

template <class Real, operator_step_kind kind>
__device__ auto compute_element(const operator_step &step, uint32_t index) {
  if constexpr (kind <= OPERATOR_CROP_MODES)
    return compute_complex<Real, kind>(step, index);
  else
    return compute_vector<Real, kind>(step, index);
}

template <class Real, operator_step_kind kind>
__global__ __launch_bounds__(BLOCK_THREADS) void map_kernel(const operator_step step) {
  const uint32_t first = blockIdx.x * BLOCK_THREADS * ELEMENTS_PER_THREAD + threadIdx.x;
  using Element = decltype(compute_element<Real, kind>(step, 0));
  Element values[ELEMENTS_PER_THREAD];
#pragma unroll
  for (int e = 0; e < ELEMENTS_PER_THREAD; e++)
    values[e] = compute_element<Real, kind>(step, min(first + e * BLOCK_THREADS, step.count - 1));
#pragma unroll
  for (int e = 0; e < ELEMENTS_PER_THREAD; e++) {
    uint32_t index = first + e * BLOCK_THREADS;
    if (index >= step.count)
      return;
    if constexpr (kind == OPERATOR_SCATTER) {
      const uint32_t position = load<uint32_t>(step.table[0], fast_divmod(step.extents[0], &index));
      index = index * step.lengths[0] + position;
    }
    static_cast<Element *>(step.to)[index] = values[e];
  }
}

template <class Real> __global__ __launch_bounds__(BLOCK_THREADS) void cross_product_kernel(const operator_step step) {
  const uint32_t index = blockIdx.x * BLOCK_THREADS + threadIdx.x;
  if (index >= step.count)
    return;
  Vector<Real> field[6], product;
#pragma unroll
  for (int c = 0; c < 6; c++)
    field[c] = load<Vector<Real>>(step.from, c * step.count + index);
#pragma unroll
  for (int c = 0; c < 3; c++) {
    const int a = (c + 1) % 3, b = (c + 2) % 3;
    FOR_PARTS(product) product.v[i] = field[a].v[i] * field[3 + b].v[i] - field[b].v[i] * field[3 + a].v[i];
    static_cast<Vector<Real> *>(step.to)[c * step.count + index] = product;
  }
}

/* Adds up `row_count` rows of shared memory that are `column_count` apart. The totals end in row 0. */
template <class Real> __device__ void add_rows(Real *terms, int column_count, int row_count) {
  for (int distance = row_count / 2 * column_count; distance >= column_count; distance /= 2) {
    __syncthreads();
    for (int index = threadIdx.x; index < distance; index += BLOCK_THREADS)
      terms[index] += terms[index + distance];
  }
}

/* The parameters are the reciprocal box lengths and the Gaussian's factor. Table a has the B-spline moduli of axis a.
 */
template <class Real> __global__ __launch_bounds__(BLOCK_THREADS) void ewald_kernel(const operator_step step) {
  __shared__ Real terms[BLOCK_THREADS][EWALD_SUM_COUNT];
  Real sums[EWALD_SUM_COUNT] = {};
  Complex<Real> *const spectrum = static_cast<Complex<Real> *>(step.from);
  for (uint32_t index = blockIdx.x * BLOCK_THREADS + threadIdx.x; index < step.count;
       index += gridDim.x * BLOCK_THREADS) {
    const Complex<Real> charge = spectrum[index];
    Real m[3], factor = 1, square = 0, weight = 1;
    uint32_t outer = index;
#pragma unroll
    for (int axis = 2; axis >= 0; axis--) {
      const int mode = fast_divmod(step.extents[axis], &outer), length = step.lengths[axis];
      m[axis] = Real(step.parameters[axis]) * (axis == 2 ? mode : move_mode(mode, length, 0));
      weight = axis == 2 && mode && 2 * mode != length ? 2 : weight;
      factor *= load<Real>(step.table[axis], mode);
      square += m[axis] * m[axis];
    }
    const Real inverse = index ? 1 / square : 0, influence = factor * inverse * exp(-Real(step.parameters[3]) * square);
    const Real energy = weight * influence * (charge.v[0] * charge.v[0] + charge.v[1] * charge.v[1]);
    const Real stress = 2 * energy * (Real(step.parameters[3]) + inverse);
    spectrum[index] = scale(charge, influence);
    sums[0] += energy;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
      sums[1 + axis] += stress * m[axis] * m[axis] - energy;
      sums[4 + axis] += stress * m[axis] * m[(axis + 1) % 3];
    }
  }
#pragma unroll
  for (int s = 0; s < EWALD_SUM_COUNT; s++)
    terms[threadIdx.x][s] = sums[s];
  add_rows(terms[0], EWALD_SUM_COUNT, BLOCK_THREADS);
  if (threadIdx.x < EWALD_SUM_COUNT)
    atomicAdd(static_cast<Real *>(step.to) + threadIdx.x, terms[0][threadIdx.x]);
}

constexpr int POWER_COLUMNS = 32, POWER_ROWS = BLOCK_THREADS / POWER_COLUMNS, POWER_ROUNDS = 16;

template <class Real> __global__ __launch_bounds__(BLOCK_THREADS) void sum_power_kernel(const operator_step step) {
  __shared__ Real terms[BLOCK_THREADS];
  const uint32_t column = blockIdx.x * POWER_COLUMNS + threadIdx.x % POWER_COLUMNS,
                 column_count = step.extents[0].value;
  Real sum = 0;
#pragma unroll
  for (int round = 0; round < POWER_ROUNDS; round++) {
    const uint32_t row = (blockIdx.y * POWER_ROUNDS + round) * POWER_ROWS + threadIdx.x / POWER_COLUMNS;
    const bool exists = row < step.lengths[0] && column < column_count;
    const Complex<Real> x = exists ? load<Complex<Real>>(step.from, row * column_count + column) : Complex<Real>{};
    sum += x.v[0] * x.v[0] + x.v[1] * x.v[1];
  }
  terms[threadIdx.x] = sum;
  add_rows(terms, POWER_COLUMNS, POWER_ROWS);
  if (threadIdx.x < POWER_COLUMNS && column < column_count)
    atomicAdd(static_cast<Real *>(step.to) + column, terms[threadIdx.x]);
}

unsigned count_blocks(uint32_t count, unsigned per_block) { return (count + per_block - 1) / per_block; }

template <class Real> const char *launch_step(const operator_step &step) {
  const unsigned map_blocks = count_blocks(step.count, BLOCK_THREADS * ELEMENTS_PER_THREAD);
  size_t cleared_bytes = step.kind == OPERATOR_EWALD ? EWALD_SUM_COUNT * sizeof(Real) : 0;
  if (step.kind == OPERATOR_SCATTER)
    cleared_bytes = size_t(step.count / step.extents[0].value) * step.lengths[0] * sizeof(Complex<Real>);
  if (step.kind == OPERATOR_SUM_POWER)
    cleared_bytes = step.extents[0].value * sizeof(Real);
  if (cleared_bytes)
    PLUGIN_TRY(get_error_message(GPU(MemsetAsync)(step.to, 0, cleared_bytes)));
  switch (step.kind) {
#define MAP(kind)                                                                                                      \
  case kind:                                                                                                           \
    map_kernel<Real, kind><<<map_blocks, BLOCK_THREADS>>>(step);                                                       \
    break
    MAP(OPERATOR_SCATTER);
    MAP(OPERATOR_GATHER);
    MAP(OPERATOR_TIMES_REAL);
    MAP(OPERATOR_TIMES_COMPLEX);
    MAP(OPERATOR_PAD_MODES);
    MAP(OPERATOR_CROP_MODES);
    MAP(OPERATOR_DIVIDE);
    MAP(OPERATOR_DISCARD);
    MAP(OPERATOR_WINDOW_FRAMES);
    MAP(OPERATOR_OVERLAP_ADD);
#undef MAP
  case OPERATOR_CROSS_PRODUCT:
    cross_product_kernel<Real><<<count_blocks(step.count, BLOCK_THREADS), BLOCK_THREADS>>>(step);
    break;
  case OPERATOR_EWALD: {
    constexpr unsigned MAX_BLOCKS = 1024;
    const unsigned block_count = std::min(count_blocks(step.count, BLOCK_THREADS), MAX_BLOCKS);
    ewald_kernel<Real><<<block_count, BLOCK_THREADS>>>(step);
    break;
  }
  case OPERATOR_SUM_POWER: {
    const dim3 grid(count_blocks(step.extents[0].value, POWER_COLUMNS),
                    count_blocks(step.lengths[0], POWER_ROWS * POWER_ROUNDS));
    sum_power_kernel<Real><<<grid, BLOCK_THREADS>>>(step);
  }
  }
  return get_error_message(GPU(GetLastError)());
}

} // namespace

const char *plugin_run_operator_step(const operator_step *step) {
  return step->is_double ? launch_step<double>(*step) : launch_step<float>(*step);
}
