/* treefft-blur: smears an 8-bit image with a comet-shaped filter, as one linear convolution.
 *
 * The plan converts the pixels, pads with zeros that it never stores, and keeps the part of the result that lies over
 * the image. Every pixel is checked against the direct sum. */
#include <math.h>

#include "support.h"

enum { HEIGHT = 240, WIDTH = 320, RADIUS = 10, TAPS = 2 * RADIUS + 1 };

static uint8_t image[HEIGHT][WIDTH];
static float filter[TAPS][TAPS], blurred[HEIGHT][WIDTH];

/* Rings on a chessboard, and a filter with no symmetry that could hide a flip. */
static void initialise_data(void) {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      image[y][x] = (uint8_t)(96 * ((x / 20 + y / 20) % 2) + 79 * (1 + cos((x * x + y * y) / 400.0)));
  for (int y = -RADIUS; y <= RADIUS; y++)
    for (int x = -RADIUS; x <= RADIUS; x++)
      filter[y + RADIUS][x + RADIUS] = (float)(exp(-pow(x - 2 * y, 2) / 8 - pow(x - 3, 2) / 30) / 24);
}

static double compute_direct_sum(int y, int x) {
  double sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; dy++)
    for (int dx = -RADIUS; dx <= RADIUS; dx++)
      if (y - dy >= 0 && y - dy < HEIGHT && x - dx >= 0 && x - dx < WIDTH)
        sum += (double)image[y - dy][x - dx] * filter[dy + RADIUS][dx + RADIUS];
  return sum;
}

int main(void) {
  printf("A %d x %d filter on a %d x %d image of bytes\n", TAPS, TAPS, HEIGHT, WIDTH);
  initialise_data();
  const treefft_problem problem = {.kind = TREEFFT_CONVOLVE_REAL,
                                   .linear = true,
                                   .rank = 2,
                                   .shape = {HEIGHT, WIDTH},
                                   .sample = TREEFFT_SAMPLE_UINT8,
                                   .filter.shape = {TAPS, TAPS},
                                   .start = {RADIUS, RADIUS},
                                   .output.shape = {HEIGHT, WIDTH}};
  void *device_image = upload(image, sizeof image);
  void *device_filter = upload(filter, sizeof filter);
  void *device_blurred = upload(blurred, sizeof blurred);
  plan_and_execute(&problem, device_image, device_blurred, &(treefft_execution){.filter = device_filter});
  check_status(treefft_copy(blurred, device_blurred, sizeof blurred));
  treefft_free(device_image);
  treefft_free(device_filter);
  treefft_free(device_blurred);

  double error = 0, norm = 0;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      const double exact = compute_direct_sum(y, x);
      error += pow(blurred[y][x] - exact, 2);
      norm += exact * exact;
    }
  return report_error(sqrt(error / norm), 1e-6, "the direct sums");
}
