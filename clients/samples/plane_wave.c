/* treefft-plane-wave: the Hamiltonian of a plane-wave code, applied to a block of bands.
 *
 * Each band is a list of the coefficients within a sphere of wave vectors. The operator takes it to real space,
 * multiplies it by the potential, returns to the list and adds the kinetic term. No array holds the padded grids. The
 * potential has three Fourier modes here, so the result is checked against the convolution of the coefficients. */
#include <complex.h>
#include <math.h>

#include "support.h"

enum { WIDTH = 36, RADIUS = 8, BANDS = 4, GRID_SIZE = WIDTH * WIDTH * WIDTH, MAX_WAVES = 8 * RADIUS * RADIUS * RADIUS };

static int64_t sphere[MAX_WAVES];
static size_t wave_count;
static double potential[GRID_SIZE];
static double complex bands[BANDS * MAX_WAVES], result[BANDS * MAX_WAVES];

/* The squared length of the wave vector at a position, in a cell whose edge is 2 pi. */
static double get_squared_wavenumber(int64_t position) {
  double square = 0;
  for (int64_t digits = position; digits; digits /= WIDTH)
    square += pow(remainder((double)(digits % WIDTH), WIDTH), 2);
  return square;
}

static void initialise_data(void) {
  for (int position = 0; position < GRID_SIZE; position++) {
    const int x = position / WIDTH / WIDTH;
    potential[position] = 3 + 2 * cos(2 * M_PI * x / WIDTH);
    if (get_squared_wavenumber(position) < RADIUS * RADIUS)
      sphere[wave_count++] = position;
  }
  for (size_t element = 0; element < BANDS * wave_count; element++)
    bands[element] = cexp(0.37 * I * (double)(element * element));
}

static double complex sum_directly(const double complex *band, size_t wave) {
  double complex sum = (3 + get_squared_wavenumber(sphere[wave]) / 2) * band[wave];
  for (size_t other = 0; other < wave_count; other++) {
    const int64_t distance = llabs(sphere[other] - sphere[wave]);
    if (distance == GRID_SIZE / WIDTH || distance == GRID_SIZE - GRID_SIZE / WIDTH)
      sum += band[other];
  }
  return sum;
}

int main(void) {
  initialise_data();
  printf("H psi for %d bands of %zu plane waves on a %d^3 grid, in double precision\n", BANDS, wave_count, WIDTH);
  const treefft_operator hamiltonian = {
      .precision = TREEFFT_DOUBLE,
      .rank = 3,
      .shape = {WIDTH, WIDTH, WIDTH},
      .batch = BANDS,
      .arrays = {{.name = "psi", .indices = sphere, .index_count = wave_count},
                 {.name = "v", .role = TREEFFT_LOOKUP, .real = true, .absent_axes = TREEFFT_BATCH_AXIS},
                 {.name = "original", .role = TREEFFT_LOOKUP, .indices = sphere, .index_count = wave_count},
                 {.name = "psi", .role = TREEFFT_OUTPUT, .indices = sphere, .index_count = wave_count}},
      .stages = {{.kind = TREEFFT_INVERSE},
                 {.code = "psi *= v / size"},
                 {.kind = TREEFFT_FORWARD},
                 {.code = "psi += (k0^2 + k1^2 + k2^2) / 2 * original"}}};
  void *const psi = upload(bands, sizeof bands);
  void *const arrays[] = {psi, upload(potential, sizeof potential), psi, upload(result, sizeof result)};
  plan_and_apply(&hamiltonian, arrays, NULL);
  treefft_free(arrays[0]);
  treefft_free(arrays[1]);
  download_and_free(result, arrays[3], sizeof result);

  double error = 0, norm = 0;
  for (size_t element = 0; element < BANDS * wave_count; element++) {
    const size_t wave = element % wave_count;
    const double complex expected = sum_directly(bands + element - wave, wave);
    error += pow(cabs(result[element] - expected), 2);
    norm += pow(cabs(expected), 2);
  }
  return report_error(sqrt(error / norm), 1e-14, "the direct sums");
}
