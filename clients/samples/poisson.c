/* treefft-demo: solves Poisson's equation, laplacian(u) = f, in a periodic box of side 2 pi.
 *
 * The Laplacian multiplies the Fourier coefficient of wave vector k by -|k|^2, so u = inverse(forward(f) / -|k|^2).
 * Here f is made from a known u, against which the answer is checked. */
#include <complex.h>
#include <math.h>

#include "support.h"

enum { SIDE = 96, HALF_SIDE = SIDE / 2 + 1, POINTS = SIDE * SIDE * SIDE, MODES = SIDE * SIDE * HALF_SIDE };

static const double tolerance = 1e-12;

static double field[POINTS], exact[POINTS];
static double complex spectrum[MODES];

/* u = exp(g) with g = sin x + cos 2y + sin 3z, so that f = u (|grad g|^2 + laplacian(g)). The equation leaves the mean
 * of u open, and the solver makes it zero. */
static void initialise_data(void) {
  long double mean = 0;
  for (int point = 0; point < POINTS; point++) {
    const int i = point / (SIDE * SIDE);
    const int j = point / SIDE % SIDE;
    const int k = point % SIDE;
    const double x = 2 * M_PI * i / SIDE;
    const double y = 2 * M_PI * j / SIDE;
    const double z = 2 * M_PI * k / SIDE;
    const double squared_gradient = pow(cos(x), 2) + pow(2 * sin(2 * y), 2) + pow(3 * cos(3 * z), 2);
    exact[point] = exp(sin(x) + cos(2 * y) + sin(3 * z));
    field[point] = exact[point] * (squared_gradient - sin(x) - 4 * cos(2 * y) - 9 * sin(3 * z));
    mean += exact[point];
  }
  for (int point = 0; point < POINTS; point++)
    exact[point] -= (double)(mean / POINTS);
}

static int get_wave_number(int index) { return index <= SIDE / 2 ? index : index - SIDE; }

static void divide_by_laplacian(void) {
  spectrum[0] = 0;
  for (int mode = 1; mode < MODES; mode++) {
    const int i = get_wave_number(mode / (SIDE * HALF_SIDE));
    const int j = get_wave_number(mode / HALF_SIDE % SIDE);
    const int k = mode % HALF_SIDE;
    spectrum[mode] /= -(i * i + j * j + k * k);
  }
}

static double get_relative_error(void) {
  double error = 0;
  double norm = 0;
  for (int point = 0; point < POINTS; point++) {
    error += pow(field[point] - exact[point], 2);
    norm += pow(exact[point], 2);
  }
  return sqrt(error / norm);
}

/* Plans a transform, prints its tree, runs it and returns its time in seconds. */
static double time_transform(const char *title, treefft_kind kind, double scale, const void *input, void *output) {
  const treefft_problem problem = {
      .kind = kind, .precision = TREEFFT_DOUBLE, .rank = 3, .shape = {SIDE, SIDE, SIDE}, .scale = scale};
  treefft_plan *plan = NULL;
  check_status(treefft_plan_create(&plan, &problem, NULL));
  printf("\n%s plan:\n%s", title, treefft_plan_text(plan));

  treefft_timer *timer = NULL;
  double seconds = 0;
  check_status(treefft_timer_create(&timer));
  /* The first run warms the device up, and leaves the input as it was. */
  check_status(treefft_execute(plan, input, output, NULL));
  check_status(treefft_timer_start(timer, NULL));
  check_status(treefft_execute(plan, input, output, NULL));
  check_status(treefft_timer_stop(timer, NULL, &seconds));
  treefft_timer_destroy(timer);
  treefft_plan_destroy(plan);
  return seconds;
}

int main(void) {
  treefft_device_info device = {0};
  check_status(treefft_device_get(&device));
  printf("Poisson's equation on a periodic %d x %d x %d grid, in double precision\n", SIDE, SIDE, SIDE);
  printf("Back end: %s (%s)\n", device.backend, device.name);

  void *device_field = NULL;
  void *device_spectrum = NULL;
  check_status(treefft_allocate(&device_field, sizeof field));
  check_status(treefft_allocate(&device_spectrum, sizeof spectrum));
  initialise_data();
  check_status(treefft_copy(device_field, field, sizeof field));
  const double forward = time_transform("Forward", TREEFFT_R2C, 1, device_field, device_spectrum);
  check_status(treefft_copy(spectrum, device_spectrum, sizeof spectrum));
  divide_by_laplacian();
  check_status(treefft_copy(device_spectrum, spectrum, sizeof spectrum));
  const double inverse = time_transform("Inverse", TREEFFT_C2R, 1.0 / POINTS, device_spectrum, device_field);
  check_status(treefft_copy(field, device_field, sizeof field));
  treefft_free(device_field);
  treefft_free(device_spectrum);

  const double error = get_relative_error();
  const bool passed = error <= tolerance;
  printf("\nError: %.1e of the exact solution (%s)\n", error, passed ? "right" : "WRONG");
  printf("Time: %.3f ms forward, %.3f ms inverse\n", 1e3 * forward, 1e3 * inverse);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
