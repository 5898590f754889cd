/* treefft-fir-filter: a low-pass filter on a long real signal.
 *
 * The problem is an ordinary linear convolution. The filter is short, so the planner chooses overlap-save, which reads
 * and writes the signal once. */
#include <math.h>

#include "support.h"

enum { SAMPLES = 1 << 18, TAPS = 127 };

static float signal[SAMPLES], taps[TAPS], filtered[SAMPLES];

static void initialise_data(void) {
  for (int sample = 0; sample < SAMPLES; sample++)
    signal[sample] = (float)sin(M_PI_2 * sample * sample / SAMPLES);
  for (int tap = 0; tap < TAPS; tap++) {
    const double time = tap - (TAPS - 1) / 2.0, window = 0.54 + 0.46 * cos(2 * M_PI * time / (TAPS - 1));
    taps[tap] = (float)(window * (time == 0 ? 0.25 : sin(M_PI_4 * time) / (M_PI * time)));
  }
}

int main(void) {
  printf("A filter of %d taps on %d samples, in single precision\n", TAPS, SAMPLES);
  initialise_data();
  const treefft_problem problem = {.kind = TREEFFT_CONVOLVE_REAL,
                                   .rank = 1,
                                   .shape = {SAMPLES},
                                   .output.shape = {SAMPLES},
                                   .filter.shape = {TAPS},
                                   .linear = true};
  void *const input = upload(signal, sizeof signal), *const filter = upload(taps, sizeof taps);
  void *const output = upload(filtered, sizeof filtered);
  plan_and_execute(&problem, input, output, &(treefft_execution){.filter = filter});
  treefft_free(input);
  treefft_free(filter);
  download_and_free(filtered, output, sizeof filtered);

  double error = 0, norm = 0;
  for (int sample = 0; sample < SAMPLES; sample++) {
    double expected = 0;
    for (int tap = 0; tap < TAPS && tap <= sample; tap++)
      expected += (double)taps[tap] * signal[sample - tap];
    error += pow(filtered[sample] - expected, 2);
    norm += expected * expected;
  }
  return report_error(sqrt(error / norm), 2e-6, "the direct sums");
}
