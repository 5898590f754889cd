/* treefft-turbulence: the Taylor-Green vortex, by a pseudo-spectral Navier-Stokes solver that is dealiased by the 3/2
 * rule. With USE_MPI it is treefft-turbulence-mpi, which divides the grid among the ranks.
 *
 * The arrays hold only the low modes. One operator is a whole Runge-Kutta stage: it forms the curl, takes six fields to
 * the padded grid, multiplies them, returns three, projects them and advances the velocity. */
#include <math.h>
#ifdef USE_MPI
#include <mpi.h>
#include <treefft/mpi.h>
#endif
#include <treefft/distributed.h>

#include "support.h"

enum { WIDTH = 24, MODES = 2 * WIDTH / 3 - 1, STEP_COUNT = 5 };
static const double viscosity = 0.01, time_step = 0.02;

#define GRID .precision = TREEFFT_DOUBLE, .rank = 3, .shape = {WIDTH, WIDTH, WIDTH}, .types = {[2] = TREEFFT_AXIS_REAL}
#define SPECTRA .components = 3, .shape = {MODES, MODES, MODES / 2 + 1}, .range = TREEFFT_LOW_MODES

static const treefft_operator initial_condition = {
    GRID, .arrays = {{.name = "u", .role = TREEFFT_OUTPUT, SPECTRA}},
    .stages = {{.code = "x = 2 * pi * j0 / n0; y = 2 * pi * j1 / n1; z = 2 * pi * j2 / n2\n"
                        "u[0] = sin(x) * cos(y) * cos(z); u[1] = -cos(x) * sin(y) * cos(z); u[2] = 0; u /= size"},
               {.kind = TREEFFT_FORWARD}}};

/* next = start + dt du/dt. `current` is `u` again, which the last stage needs untransformed. The sums are the mean
 * energy and the mean square of the vorticity. */
static const treefft_operator runge_kutta_stage = {
    GRID,
    .arrays = {{.name = "u", SPECTRA},
               {.name = "current", .role = TREEFFT_LOOKUP, SPECTRA},
               {.name = "start", .role = TREEFFT_LOOKUP, SPECTRA},
               {.name = "next", .role = TREEFFT_OUTPUT, SPECTRA},
               {.name = "means", .role = TREEFFT_SUM, .components = 2}},
    .scalars = "nu, dt",
    .stages = {{.code = "w[0] = i * (k1 * u[2] - k2 * u[1])\n"
                        "w[1] = i * (k2 * u[0] - k0 * u[2])\n"
                        "w[2] = i * (k0 * u[1] - k1 * u[0])"},
               {.kind = TREEFFT_INVERSE},
               {.code = "means[0] += (u[0]^2 + u[1]^2 + u[2]^2) / (2 * size)\n"
                        "means[1] += (w[0]^2 + w[1]^2 + w[2]^2) / size\n"
                        "f[0] = u[1] * w[2] - u[2] * w[1]\n"
                        "f[1] = u[2] * w[0] - u[0] * w[2]\n"
                        "f[2] = u[0] * w[1] - u[1] * w[0]"},
               {.kind = TREEFFT_FORWARD},
               {.code = "square = k0^2 + k1^2 + k2^2; p = (k0 * f[0] + k1 * f[1] + k2 * f[2]) / max(square, 1)\n"
                        "next[0] = f[0] - k0 * p; next[1] = f[1] - k1 * p; next[2] = f[2] - k2 * p\n"
                        "next = start + dt * (next / size - nu * square * current)"}}};

struct solver {
  treefft_distributed_plan *stage;
  void *spectra[3], *means;
};

static struct solver create_solver(const treefft_distribution *distribution) {
  struct solver solver = {0};
  treefft_distributed_plan *initialisation = NULL;
  check_status(treefft_distributed_operator_create(&initialisation, &initial_condition, distribution, NULL));
  check_status(treefft_distributed_operator_create(&solver.stage, &runge_kutta_stage, distribution, NULL));
  treefft_brick brick; /* all of the spectra have the same one */
  check_status(treefft_distributed_operator_get_brick(solver.stage, 0, 0, &brick));
  size_t bytes = sizeof(double[3][2]);
  for (int axis = 0; axis < 3; axis++)
    bytes *= brick.upper[axis] - brick.lower[axis];
  for (int array = 0; array < 3 && bytes; array++)
    check_status(treefft_allocate(&solver.spectra[array], bytes));
  check_status(treefft_allocate(&solver.means, sizeof(double[2])));
  check_status(treefft_distributed_operator_execute(initialisation, solver.spectra, NULL, NULL));
  treefft_distributed_destroy(initialisation);
  return solver;
}

/* A third-order step: three stages that each advance the first velocity, by 1/3, 1/2 and all of the step. It returns
 * the means of that velocity. */
static void advance(struct solver *solver, double means[2]) {
  void **const spectra = solver->spectra;
  for (int stage = 0; stage < 3; stage++) {
    void *const arrays[] = {spectra[stage], spectra[stage], spectra[0], spectra[1 + stage % 2], solver->means};
    check_status(treefft_distributed_operator_execute(solver->stage, arrays,
                                                      (double[]){viscosity, time_step / (3 - stage)}, NULL));
    if (stage == 0)
      check_status(treefft_copy(means, solver->means, sizeof(double[2])));
  }
  void *const previous = spectra[0];
  spectra[0] = spectra[1];
  spectra[1] = previous;
}

/* Viscosity must account for all of the lost energy. The stretching of vortices must follow the series that Taylor and
 * Green gave in 1937, here to the fourth power of the time. */
static int check_history(double means[STEP_COUNT + 1][2]) {
  double dissipation = 0;
  for (int step = 0; step < STEP_COUNT; step++)
    dissipation += viscosity * time_step * (means[step][1] + means[step + 1][1]) / 2;
  const double t = STEP_COUNT * time_step, nu = viscosity;
  const double series = 1 - 6 * nu * t + (5.0 / 48 + 18 * nu * nu) * t * t - (5.0 / 3 + 36 * nu * nu) * nu * pow(t, 3) +
                        (50.0 / (99 * 64) + 1835.0 / (9 * 16) * nu * nu + 54 * pow(nu, 4)) * pow(t, 4);
  printf("At t = %.2f the energy is %.8f, and the mean square of the vorticity is %.8f\n", t, means[STEP_COUNT][0],
         means[STEP_COUNT][1]);
  const int status =
      report_error(fabs((means[0][0] - means[STEP_COUNT][0]) / dissipation - 1), 2e-5, "the energy balance");
  return status | report_error(fabs(means[STEP_COUNT][1] / 0.75 - series), 1e-7, "Taylor and Green's series");
}

int main(void) {
  treefft_distribution distribution = {0};
  int rank = 0;
#ifdef USE_MPI
  MPI_Init(NULL, NULL);
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Comm_rank(world, &rank);
  treefft_device_info device;
  check_status(treefft_device_get(&device));
  check_status(treefft_device_set(rank % device.count));
  distribution = (treefft_distribution){.transport = treefft_mpi_transport(), .group = &world};
#endif
  struct solver solver = create_solver(&distribution);
  if (rank == 0)
    printf("%d^3 modes on a %d^3 grid, in double precision\n%s", MODES, WIDTH, treefft_distributed_text(solver.stage));
  double means[STEP_COUNT + 1][2];
  for (int step = 0; step <= STEP_COUNT; step++)
    advance(&solver, means[step]);
  for (int array = 0; array < 3; array++)
    treefft_free(solver.spectra[array]);
  treefft_free(solver.means);
  treefft_distributed_destroy(solver.stage);
#ifdef USE_MPI
  MPI_Finalize();
#endif
  return rank == 0 ? check_history(means) : EXIT_SUCCESS;
}
