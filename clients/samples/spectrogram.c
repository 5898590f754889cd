/* treefft-spectrogram: follows a rising tone in 16-bit audio, with the frames that speech recognition uses.
 *
 * Frames overlap because the batch stride is shorter than a frame, so no sample is copied. The plan converts, windows,
 * pads, transforms and squares. Every bin is checked against the direct sum. */
#include <complex.h>
#include <math.h>

#include "support.h"

enum { RATE = 16000, FRAME = 400, HOP = 160, LENGTH = 512, BINS = LENGTH / 2 + 1, FRAMES = (RATE - FRAME) / HOP + 1 };

static const double first_hertz = 500, hertz_per_second = 6000, full_scale = 32768;

static int16_t audio[RATE];
static float window[FRAME], power[FRAMES][BINS];

static void initialise_data(void) {
  for (int sample = 0; sample < RATE; sample++) {
    const double seconds = (double)sample / RATE;
    audio[sample] = (int16_t)lround(20000 * sin(2 * M_PI * seconds * (first_hertz + hertz_per_second * seconds / 2)));
  }
  for (int sample = 0; sample < FRAME; sample++)
    window[sample] = (float)pow(sin(M_PI * sample / FRAME), 2);
}

static double compute_direct_power(int frame, int bin) {
  const double complex step = cexp(-2 * M_PI * I * bin / LENGTH);
  double complex sum = 0;
  for (int sample = FRAME - 1; sample >= 0; sample--)
    sum = sum * step + audio[frame * HOP + sample] / full_scale * window[sample];
  return pow(cabs(sum), 2);
}

static void print_tone(int frame) {
  int peak_bin = 0;
  for (int bin = 1; bin < BINS; bin++)
    peak_bin = power[frame][bin] > power[frame][peak_bin] ? bin : peak_bin;
  const double seconds = (frame * HOP + FRAME / 2.0) / RATE;
  printf("At %.2f s the tone is at %4.0f Hz, and the loudest bin at %4d Hz\n", seconds,
         first_hertz + hertz_per_second * seconds, peak_bin * RATE / LENGTH);
}

int main(void) {
  printf("%d frames of %d samples, %d apart\n", FRAMES, FRAME, HOP);
  initialise_data();
  const treefft_problem problem = {.kind = TREEFFT_R2C,
                                   .rank = 1,
                                   .shape = {LENGTH},
                                   .batch = FRAMES,
                                   .sample = TREEFFT_SAMPLE_INT16,
                                   .input = {.shape = {FRAME}, .batch_stride = HOP},
                                   .window = true,
                                   .scale = 1 / full_scale,
                                   .power = true};
  void *device_audio = upload(audio, sizeof audio);
  void *device_window = upload(window, sizeof window);
  void *device_power = upload(power, sizeof power);
  plan_and_execute(&problem, device_audio, device_power, &(treefft_execution){.window = device_window});
  check_status(treefft_copy(power, device_power, sizeof power));
  treefft_free(device_audio);
  treefft_free(device_window);
  treefft_free(device_power);

  for (int frame = 0; frame < FRAMES; frame += FRAMES / 4)
    print_tone(frame);
  double error = 0, norm = 0;
  for (int frame = 0; frame < FRAMES; frame++)
    for (int bin = 0; bin < BINS; bin++) {
      const double exact = compute_direct_power(frame, bin);
      error += pow(power[frame][bin] - exact, 2);
      norm += exact * exact;
    }
  return report_error(sqrt(error / norm), 2e-6, "the direct sums");
}
