/* The applications on grids, each as an operator and as the kernels that a code runs round a plain FFT library. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "clients/common/status.h"
#include "clients/operator_bench/benchmark_case.h"

static treefft_status create_plan(struct benchmark_case *benchmark, treefft_operator *description) {
  description->precision = benchmark->size.precision;
  return wrap_library_error(treefft_operator_plan_create(&benchmark->plan, description, benchmark->options));
}

/* The plane waves within a sphere whose diameter is half of the grid's width. Returns their number, or 0. */
static size_t list_sphere(int64_t n, int64_t **indices) {
  size_t count = 0;
  *indices = malloc((size_t)(n * n * n) / 8 * sizeof **indices);
  for (int64_t position = 0; *indices && position < n * n * n; position++) {
    int64_t square = 0;
    for (int64_t digits = position; digits; digits /= n)
      square += MIN(digits % n, n - digits % n) * MIN(digits % n, n - digits % n);
    if (16 * square < n * n)
      (*indices)[count++] = position;
  }
  return count;
}

static treefft_status plan_plane_wave(struct benchmark_case *benchmark) {
  const size_t n = (size_t)benchmark->size.value[0];
  int64_t *sphere = nullptr;
  const size_t count = list_sphere((int64_t)n, &sphere);
  treefft_operator description = {
      .rank = 3,
      .shape = {n, n, n},
      .batch = (size_t)benchmark->size.value[1],
      .arrays = {{"psi", TREEFFT_INPUT, .indices = sphere, .index_count = count},
                 {"v", TREEFFT_LOOKUP, .real = true, .absent_axes = TREEFFT_BATCH_AXIS},
                 {"psi", TREEFFT_OUTPUT, .indices = sphere, .index_count = count}},
      .stages = {{.kind = TREEFFT_INVERSE}, {.code = "psi *= v * (1 / size)"}, {.kind = TREEFFT_FORWARD}}};
  const treefft_status status =
      sphere ? create_plan(benchmark, &description) : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a sphere)");
  free(sphere);
  return status;
}

static void prepare_plane_wave(struct benchmark_case *benchmark, int) {
  const uint32_t n = (uint32_t)benchmark->size.value[0], bands = (uint32_t)benchmark->size.value[1], size = n * n * n;
  int64_t *sphere = nullptr;
  const uint32_t count = (uint32_t)list_sphere(n, &sphere);
  uint32_t *const narrow = sphere ? malloc(count * sizeof *narrow + 1) : nullptr;
  for (uint32_t e = 0; narrow && e < count; e++)
    narrow[e] = (uint32_t)sphere[e];
  const void *const indices = case_upload_bytes(benchmark, narrow, count * sizeof *narrow);
  free(narrow);
  free(sphere);
  void *const psi = benchmark->arrays[0] = case_allocate_random(benchmark, 2 * (int64_t)count * bands);
  void *const potential = benchmark->arrays[1] = case_allocate_random(benchmark, size);
  void *const result = case_add_result(benchmark, 2, 2 * (int64_t)count * bands);
  void *const cubes = case_allocate_temporary(benchmark, 2 * (int64_t)size * bands);
  struct operator_step list = {OPERATOR_SCATTER,  .count = count * bands, .extents = {{.value = count}},
                               .lengths = {size}, .table = {indices},     .from = psi,
                               .to = cubes};
  treefft_problem transform = {TREEFFT_C2C_INVERSE, .rank = 3, .shape = {n, n, n}, .batch = bands};
  case_add_step(benchmark, list);
  case_add_transform(benchmark, transform, cubes, cubes);
  case_add_step(benchmark,
                (struct operator_step){OPERATOR_TIMES_REAL, .count = size * bands, .extents = {{.value = size}},
                                       .parameters = {1.0 / size}, .table = {potential}, .from = cubes, .to = cubes});
  transform.kind = TREEFFT_C2C_FORWARD;
  case_add_transform(benchmark, transform, cubes, cubes);
  list.kind = OPERATOR_GATHER;
  list.from = cubes;
  list.to = result;
  case_add_step(benchmark, list);
}

const struct application plane_wave_application = {.name = "plane-wave",
                                                   .size_legend = "grid width, bands",
                                                   .variant_count = 1,
                                                   .plan = plan_plane_wave,
                                                   .prepare = prepare_plane_wave,
                                                   .sizes = {DOUBLE(48, 64), DOUBLE(64, 128), DOUBLE(72, 128),
                                                             DOUBLE(80, 64), DOUBLE(96, 64), DOUBLE(108, 32),
                                                             DOUBLE(120, 32), DOUBLE(144, 16), SINGLE(128, 32)}};

/* The 3/2 rule keeps two thirds of the modes of each axis, without the Nyquist mode of those. */
static uint32_t count_kept_modes(const struct benchmark_case *benchmark) {
  return (uint32_t)(2 * benchmark->size.value[0] / 3 - 1);
}

static treefft_status plan_turbulence(struct benchmark_case *benchmark) {
  const size_t n = (size_t)benchmark->size.value[0], m = count_kept_modes(benchmark);
  treefft_operator description = {
      .rank = 3,
      .shape = {n, n, n},
      .types = {[2] = TREEFFT_AXIS_REAL},
      .arrays = {{"u", TREEFFT_INPUT, .components = 6, .shape = {m, m, m / 2 + 1}, .range = TREEFFT_LOW_MODES},
                 {"f", TREEFFT_OUTPUT, .components = 3, .shape = {m, m, m / 2 + 1}, .range = TREEFFT_LOW_MODES}},
      .stages = {{.kind = TREEFFT_INVERSE},
                 {.code = "f[0] = u[1] * u[5] - u[2] * u[4]; f[1] = u[2] * u[3] - u[0] * u[5]\n"
                          "f[2] = u[0] * u[4] - u[1] * u[3]"},
                 {.kind = TREEFFT_FORWARD},
                 {.code = "f /= size"}}};
  return create_plan(benchmark, &description);
}

static void prepare_turbulence(struct benchmark_case *benchmark, int) {
  const uint32_t n = (uint32_t)benchmark->size.value[0], m = count_kept_modes(benchmark);
  const uint32_t size = n * n * n, mode_count = n * n * (n / 2 + 1), kept_count = m * m * (m / 2 + 1);
  void *const modes = benchmark->arrays[0] = case_allocate_spectra(benchmark, 6, 3, (int64_t[]){m, m, m});
  void *const result = case_add_result(benchmark, 1, 6 * (int64_t)kept_count);
  void *const spectra = case_allocate_temporary(benchmark, 12 * (int64_t)mode_count);
  void *const fields = case_allocate_temporary(benchmark, 6 * (int64_t)size);
  case_add_step(benchmark,
                (struct operator_step){OPERATOR_PAD_MODES, .count = 6 * mode_count,
                                       .extents = {{.value = n}, {.value = n}, {.value = n / 2 + 1}},
                                       .lengths = {m, m, m / 2 + 1}, .parameters = {1}, .from = modes, .to = spectra});
  case_add_transform(benchmark, (treefft_problem){TREEFFT_C2R, .rank = 3, .shape = {n, n, n}, .batch = 6}, spectra,
                     fields);
  case_add_step(benchmark, (struct operator_step){OPERATOR_CROSS_PRODUCT, .count = case_count_vectors(benchmark, size),
                                                  .from = fields, .to = fields});
  case_add_transform(benchmark, (treefft_problem){TREEFFT_R2C, .rank = 3, .shape = {n, n, n}, .batch = 3}, fields,
                     spectra);
  case_add_step(benchmark, (struct operator_step){OPERATOR_CROP_MODES, .count = 3 * kept_count,
                                                  .extents = {{.value = m}, {.value = m}, {.value = m / 2 + 1}},
                                                  .lengths = {n, n, n / 2 + 1}, .parameters = {1.0 / size},
                                                  .from = spectra, .to = result});
}

const struct application turbulence_application = {.name = "turbulence",
                                                   .size_legend = "padded grid width",
                                                   .variant_count = 1,
                                                   .plan = plan_turbulence,
                                                   .prepare = prepare_turbulence,
                                                   .sizes = {SINGLE(48), SINGLE(96), SINGLE(192), SINGLE(288),
                                                             SINGLE(384), SINGLE(576), DOUBLE(96), DOUBLE(192),
                                                             DOUBLE(384)}};

static treefft_status plan_ewald(struct benchmark_case *benchmark) {
  const int64_t *const n = benchmark->size.value;
  treefft_operator description = {
      .rank = 3,
      .shape = {(size_t)n[0], (size_t)n[1], (size_t)n[2]},
      .types = {[2] = TREEFFT_AXIS_REAL},
      .arrays = {{"q", TREEFFT_INPUT, .real = true},
                 {"q", TREEFFT_OUTPUT, .real = true},
                 {"sums", TREEFFT_SUM, .components = EWALD_SUM_COUNT},
                 {"b0", TREEFFT_LOOKUP, .real = true, .absent_axes = 6},
                 {"b1", TREEFFT_LOOKUP, .real = true, .absent_axes = 5},
                 {"b2", TREEFFT_LOOKUP, .real = true, .absent_axes = 3}},
      .scalars = "r0, r1, r2, width",
      .stages = {{.kind = TREEFFT_FORWARD},
                 {.code = "x = r0 * k0; y = r1 * k1; z = r2 * k2; m2 = z^2 + y^2 + x^2\n"
                          "inverse = m2 > 0 ? 1 / m2 : 0; g = b2 * b1 * b0 * inverse * exp(-width * m2)\n"
                          "e = g * norm(q); s = 2 * e * (width + inverse); q *= g; sums[0] += e\n"
                          "sums[1] += s * x * x - e; sums[2] += s * y * y - e; sums[3] += s * z * z - e\n"
                          "sums[4] += s * x * y; sums[5] += s * y * z; sums[6] += s * z * x"},
                 {.kind = TREEFFT_INVERSE}}};
  return create_plan(benchmark, &description);
}

/* The inverse squared modulus of the cubic B-spline's transform. */
static double get_spline_factor(double mode, double length) { return pow((2 + cos(2 * M_PI * mode / length)) / 3, -2); }

static void prepare_ewald(struct benchmark_case *benchmark, int) {
  const int64_t *const n = benchmark->size.value;
  const int64_t size = n[0] * n[1] * n[2], mode_count = n[0] * n[1] * (n[2] / 2 + 1);
  void *const charge = benchmark->arrays[0] = case_allocate_random(benchmark, size);
  void *const potential = case_add_result(benchmark, 1, size);
  struct operator_step solve = {OPERATOR_EWALD, .count = (uint32_t)mode_count};
  solve.from = case_allocate_temporary(benchmark, 2 * mode_count);
  solve.to = case_add_result(benchmark, 2, EWALD_SUM_COUNT);
  treefft_problem transform = {TREEFFT_R2C, .rank = 3};
  /* A grid spacing of 0.12 nm, and an Ewald coefficient of 3.12 / nm. */
  benchmark->scalars[3] = solve.parameters[3] = pow(M_PI / 3.12, 2);
  for (int axis = 0; axis < 3; axis++) {
    benchmark->scalars[axis] = solve.parameters[axis] = 1 / (0.12 * (double)n[axis]);
    solve.table[axis] = benchmark->arrays[3 + axis] = case_upload_table(benchmark, n[axis], get_spline_factor);
    transform.shape[axis] = solve.lengths[axis] = (uint32_t)n[axis];
    solve.extents[axis].value = (uint32_t)(axis < 2 ? n[axis] : n[axis] / 2 + 1);
  }
  case_add_transform(benchmark, transform, charge, solve.from);
  case_add_step(benchmark, solve);
  transform.kind = TREEFFT_C2R;
  case_add_transform(benchmark, transform, solve.from, potential);
}

const struct application ewald_application = {
    .name = "ewald",
    .size_legend = "grid",
    .variant_count = 1,
    .plan = plan_ewald,
    .prepare = prepare_ewald,
    .sizes = {SINGLE(32, 32, 32), SINGLE(52, 52, 52), SINGLE(64, 64, 64), SINGLE(96, 80, 80), SINGLE(108, 108, 80),
              SINGLE(128, 128, 128), SINGLE(160, 160, 160), SINGLE(216, 216, 216), DOUBLE(96, 96, 96)}};

/* A plane has a leading axis of length 1. */
static treefft_status plan_walls(struct benchmark_case *benchmark) {
  const int64_t *const n = benchmark->size.value;
  treefft_operator description = {
      .rank = 3,
      .shape = {(size_t)n[0], (size_t)n[1], (size_t)n[2]},
      .types = {n[0] > 1 ? TREEFFT_AXIS_DCT2 : TREEFFT_AXIS_LOOP, TREEFFT_AXIS_DCT2, TREEFFT_AXIS_DCT2},
      .arrays = {{"p", TREEFFT_INPUT, .real = true},
                 {"p", TREEFFT_OUTPUT, .real = true},
                 {"e0", TREEFFT_LOOKUP, .real = true, .absent_axes = 6},
                 {"e1", TREEFFT_LOOKUP, .real = true, .absent_axes = 5},
                 {"e2", TREEFFT_LOOKUP, .real = true, .absent_axes = 3}},
      .stages = {{.kind = TREEFFT_FORWARD}, {.code = "p /= size * (e0 + e1 + e2)"}, {.kind = TREEFFT_INVERSE}}};
  return create_plan(benchmark, &description);
}

/* Of the second difference, with a small shift that makes the constant mode regular. */
static double get_eigenvalue(double mode, double length) { return -4 * pow(sin(M_PI_2 * mode / length), 2) - 1e-3; }

static void prepare_walls(struct benchmark_case *benchmark, int) {
  const int64_t *const n = benchmark->size.value;
  const int64_t size = n[0] * n[1] * n[2];
  void *const source = benchmark->arrays[0] = case_allocate_random(benchmark, size);
  void *const solution = case_add_result(benchmark, 1, size);
  treefft_problem transform = {TREEFFT_R2R, .rank = 0};
  struct operator_step divide = {OPERATOR_DIVIDE, .count = case_count_vectors(benchmark, size), .parameters = {1}};
  divide.from = divide.to = case_allocate_temporary(benchmark, size);
  for (int axis = 0; axis < 3; axis++) {
    divide.table[axis] = benchmark->arrays[2 + axis] = case_upload_table(benchmark, n[axis], get_eigenvalue);
    divide.extents[axis].value = axis < 2 ? (uint32_t)n[axis] : case_count_vectors(benchmark, n[axis]);
    divide.parameters[0] /= n[axis] > 1 ? 2.0 * (double)n[axis] : 1;
    if (n[axis] > 1)
      transform.shape[transform.rank++] = (size_t)n[axis];
  }
  case_add_transform(benchmark, transform, source, divide.from);
  case_add_step(benchmark, divide);
  for (int axis = 0; axis < transform.rank; axis++)
    transform.types[axis] = TREEFFT_DCT3;
  case_add_transform(benchmark, transform, divide.from, solution);
}

const struct application walls_application = {
    .name = "walls",
    .size_legend = "grid",
    .variant_count = 1,
    .plan = plan_walls,
    .prepare = prepare_walls,
    .sizes = {DOUBLE(1, 256, 256), DOUBLE(1, 1024, 1024), DOUBLE(1, 4096, 4096), DOUBLE(64, 64, 64),
              DOUBLE(128, 128, 128), DOUBLE(144, 256, 512), DOUBLE(384, 384, 384), SINGLE(1, 2048, 2048),
              SINGLE(256, 256, 256)}};
