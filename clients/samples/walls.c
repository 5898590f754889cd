/* treefft-walls: steady heat in a plate whose top and bottom edges are held at zero and whose sides are insulated.
 *
 * With values at the centres of cells, the five-point Laplacian's eigenvectors are those of the DST-II between the cold
 * walls and of the DCT-II between the insulated ones. So u = inverse(forward(f) / eigenvalue), which is one
 * operator. Here f is the Laplacian of a known u, against which the answer is checked. */
#include <math.h>

#include "support.h"

enum { ROWS = 200, COLUMNS = 300 };

static double exact[ROWS][COLUMNS], field[ROWS][COLUMNS];

/* Beyond a cold wall the temperature is the negative of its mirror image, and beyond an insulated one the same. */
static double get_temperature(int row, int column) {
  const int inner_row = row < 0 ? 0 : row == ROWS ? ROWS - 1 : row;
  const int inner_column = column < 0 ? 0 : column == COLUMNS ? COLUMNS - 1 : column;
  return (inner_row == row ? 1 : -1) * exact[inner_row][inner_column];
}

static void initialise_data(void) {
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) {
      const double y = (row + 0.5) / ROWS, x = (column + 0.5) / COLUMNS;
      exact[row][column] = y * (1 - y) * exp(cos(M_PI * x) + sin(7 * x * y));
    }
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++)
      field[row][column] = get_temperature(row - 1, column) + get_temperature(row + 1, column) +
                           get_temperature(row, column - 1) + get_temperature(row, column + 1) - 4 * exact[row][column];
}

static const treefft_operator solver = {
    .precision = TREEFFT_DOUBLE,
    .rank = 2,
    .shape = {ROWS, COLUMNS},
    .types = {TREEFFT_AXIS_DST2, TREEFFT_AXIS_DCT2},
    .in_place = true,
    .arrays = {{.name = "u", .real = true}, {.name = "u", .role = TREEFFT_OUTPUT, .real = true}},
    .stages = {{.kind = TREEFFT_FORWARD},
               {.code = "u /= -4 * size * (sin(pi / 2 * (j0 + 1) / n0)^2 + sin(pi / 2 * j1 / n1)^2)"},
               {.kind = TREEFFT_INVERSE}}};

int main(void) {
  printf("Poisson's equation between walls on a %d x %d grid, in double precision\n", ROWS, COLUMNS);
  initialise_data();
  void *device_field = upload(field, sizeof field);
  plan_and_apply(&solver, (void *[]){device_field, device_field}, NULL);
  download_and_free(field, device_field, sizeof field);

  double error = 0, norm = 0;
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) {
      error += pow(field[row][column] - exact[row][column], 2);
      norm += pow(exact[row][column], 2);
    }
  return report_error(sqrt(error / norm), 1e-12, "the exact solution");
}
