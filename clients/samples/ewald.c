/* treefft-ewald: the reciprocal part of smooth particle-mesh Ewald, with its energy and its virial.
 *
 * The host spreads the charges of a unit cube with B-splines. One operator turns them into the potential, and sums the
 * energy and the virial's diagonal in Fourier space. The Ewald coefficient is a run-time scalar. The reference is the
 * direct sum over wave vectors. */
#include <complex.h>
#include <math.h>

#include "support.h"

enum { WIDTH = 32, ORDER = 8, CHARGES = 20, MAX_MODE = 9, SUMS = 4 };

static const treefft_operator solver = {
    .precision = TREEFFT_DOUBLE,
    .rank = 3,
    .shape = {WIDTH, WIDTH, WIDTH},
    .types = {[2] = TREEFFT_AXIS_REAL},
    .arrays = {{.name = "q", .real = true},
               {.name = "q", .role = TREEFFT_OUTPUT, .real = true},
               {.name = "sums", .role = TREEFFT_SUM, .components = SUMS},
               {.name = "b0", .role = TREEFFT_LOOKUP, .real = true, .absent_axes = 0b110},
               {.name = "b1", .role = TREEFFT_LOOKUP, .real = true, .absent_axes = 0b101},
               {.name = "b2", .role = TREEFFT_LOOKUP, .real = true, .absent_axes = 0b011}},
    .scalars = "beta",
    .stages = {{.kind = TREEFFT_FORWARD},
               {.code = "m2 = k0^2 + k1^2 + k2^2; inverse = m2 > 0 ? 1 / m2 : 0; width = (pi / beta)^2\n"
                        "green = b0 * b1 * b2 * inverse * exp(-width * m2) / pi\n"
                        "energy = green * norm(q) / 2; stress = 2 * energy * (width + inverse)\n"
                        "sums[0] += energy; sums[1] += energy - stress * k0^2\n"
                        "sums[2] += energy - stress * k1^2; sums[3] += energy - stress * k2^2\n"
                        "q *= green"},
               {.kind = TREEFFT_INVERSE}}};

static const double beta = 5;
static double mesh[WIDTH][WIDTH][WIDTH], potential[WIDTH][WIDTH][WIDTH];

static double get_charge(int particle) { return particle % 2 ? 1 : -1; }

static double get_coordinate(int particle, int axis) {
  return fmod((particle + 1) * (particle + 3) * sqrt(2 + axis * (axis + 0.5)), 1);
}

/* weights[j] is the cardinal B-spline at fraction + j. */
static void evaluate_spline(double fraction, double *weights) {
  for (int j = 0; j < ORDER; j++)
    weights[j] = j == 0;
  for (int order = 2; order <= ORDER; order++)
    for (int j = order - 1; j >= 0; j--)
      weights[j] = ((fraction + j) * weights[j] + (j ? (order - fraction - j) * weights[j - 1] : 0)) / (order - 1);
}

static void spread_charge(int particle) {
  double weights[3][ORDER];
  int cell[3];
  for (int axis = 0; axis < 3; axis++) {
    const double position = WIDTH * (1 + get_coordinate(particle, axis));
    cell[axis] = (int)position;
    evaluate_spline(position - cell[axis], weights[axis]);
  }
  for (int x = 0; x < ORDER; x++)
    for (int y = 0; y < ORDER; y++)
      for (int z = 0; z < ORDER; z++)
        mesh[(cell[0] - x) % WIDTH][(cell[1] - y) % WIDTH][(cell[2] - z) % WIDTH] +=
            get_charge(particle) * weights[0][x] * weights[1][y] * weights[2][z];
}

/* The inverse squared modulus of the spline's transform. */
static double get_spline_factor(int mode) {
  double weights[ORDER];
  evaluate_spline(0, weights);
  double complex sum = 0;
  for (int j = 0; j < ORDER; j++)
    sum += weights[j] * cexp(2 * M_PI * I * mode * j / WIDTH);
  return pow(cabs(sum), -2);
}

static void add_wave_vector(int x, int y, int z, double *sums) {
  const int mode[3] = {x, y, z}, square = x * x + y * y + z * z;
  double complex structure_factor = 0;
  for (int p = 0; p < CHARGES; p++)
    structure_factor +=
        get_charge(p) *
        cexp(2 * M_PI * I * (x * get_coordinate(p, 0) + y * get_coordinate(p, 1) + z * get_coordinate(p, 2)));
  const double width = pow(M_PI / beta, 2);
  const double energy = exp(-width * square) / square * pow(cabs(structure_factor), 2) / (2 * M_PI);
  sums[0] += energy;
  for (int axis = 0; axis < 3; axis++)
    sums[1 + axis] += energy * (1 - 2 * (width + 1.0 / square) * mode[axis] * mode[axis]);
}

static double measure_error(const double *sums) {
  double expected[SUMS] = {0}, mesh_energy = 0;
  for (int x = -MAX_MODE; x <= MAX_MODE; x++)
    for (int y = -MAX_MODE; y <= MAX_MODE; y++)
      for (int z = -MAX_MODE; z <= MAX_MODE; z++)
        if (x || y || z)
          add_wave_vector(x, y, z, expected);
  for (int x = 0; x < WIDTH; x++)
    for (int y = 0; y < WIDTH; y++)
      for (int z = 0; z < WIDTH; z++)
        mesh_energy += mesh[x][y][z] * potential[x][y][z] / 2;
  double error = fabs(mesh_energy - expected[0]);
  for (int sum = 0; sum < SUMS; sum++)
    error += fabs(sums[sum] - expected[sum]);
  return error / expected[0];
}

int main(void) {
  printf("Particle-mesh Ewald for %d charges on a %d^3 mesh, in double precision\n", CHARGES, WIDTH);
  double factors[WIDTH], sums[SUMS] = {0};
  for (int particle = 0; particle < CHARGES; particle++)
    spread_charge(particle);
  for (int mode = 0; mode < WIDTH; mode++)
    factors[mode] = get_spline_factor(mode);
  void *const device_factors = upload(factors, sizeof factors);
  void *const arrays[] = {upload(mesh, sizeof mesh),
                          upload(potential, sizeof potential),
                          upload(sums, sizeof sums),
                          device_factors,
                          device_factors,
                          device_factors};
  plan_and_apply(&solver, arrays, &beta);
  treefft_free(arrays[0]);
  treefft_free(device_factors);
  download_and_free(potential, arrays[1], sizeof potential);
  download_and_free(sums, arrays[2], sizeof sums);
  printf("The energy is %.6f, and the virial's diagonal is %.6f, %.6f, %.6f\n", sums[0], sums[1], sums[2], sums[3]);
  return report_error(measure_error(sums), 1e-6, "the direct Ewald sums");
}
