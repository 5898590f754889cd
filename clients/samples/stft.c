/* treefft-stft: a short-time Fourier transform and its inverse by overlap-add.
 *
 * The frames are the batch, and `batch_stride` is the hop. Both directions apply a Hann window, whose squares sum to
 * 3/2 at this overlap, so the signal returns wherever four frames cover it. */
#include <math.h>

#include "support.h"

enum { LENGTH = 512, HOP = LENGTH / 4, FRAMES = 200, SAMPLES = (FRAMES - 1) * HOP + LENGTH };

#define FRAME_GRID .rank = 1, .shape = {LENGTH}, .types = {TREEFFT_AXIS_REAL}, .batch = FRAMES

static const treefft_operator analysis = {
    FRAME_GRID, .arrays = {{.name = "x", .real = true, .batch_stride = HOP}, {.name = "x", .role = TREEFFT_OUTPUT}},
    .stages = {{.code = "x *= sin(pi * j0 / n0)^2"}, {.kind = TREEFFT_FORWARD}}};

static const treefft_operator synthesis = {
    FRAME_GRID,
    .arrays = {{.name = "x"},
               {.name = "x", .role = TREEFFT_OUTPUT, .real = true, .batch_stride = HOP, .overlap_add = true}},
    .stages = {{.kind = TREEFFT_INVERSE}, {.code = "x *= sin(pi * j0 / n0)^2 / (1.5 * size)"}}};

static float signal[SAMPLES], restored[SAMPLES];

int main(void) {
  printf("%d frames of %d samples and their overlap-add, in single precision\n", FRAMES, LENGTH);
  for (int sample = 0; sample < SAMPLES; sample++)
    signal[sample] = (float)sin(M_PI_2 * sample * sample / SAMPLES);
  void *const input = upload(signal, sizeof signal), *const output = upload(restored, sizeof restored);
  void *spectra = NULL;
  check_status(treefft_allocate(&spectra, sizeof(float[FRAMES][LENGTH / 2 + 1][2])));
  plan_and_apply(&analysis, (void *[]){input, spectra}, NULL);
  plan_and_apply(&synthesis, (void *[]){spectra, output}, NULL);
  treefft_free(input);
  treefft_free(spectra);
  download_and_free(restored, output, sizeof restored);

  double error = 0, norm = 0;
  for (int sample = LENGTH; sample < SAMPLES - LENGTH; sample++) {
    error += pow(restored[sample] - signal[sample], 2);
    norm += pow(signal[sample], 2);
  }
  return report_error(sqrt(error / norm), 1e-6, "the signal");
}
