/* The applications on long real signals, each as one plan and as the kernels round a plain FFT library. A size begins
 * with the binary logarithm of the number of samples. */
#include <math.h>

#include "clients/common/status.h"
#include "clients/operator_bench/benchmark_case.h"

static int64_t count_samples(const struct benchmark_case *benchmark) { return INT64_C(1) << benchmark->size.value[0]; }

static treefft_status plan_fir(struct benchmark_case *benchmark) {
  const size_t sample_count = (size_t)count_samples(benchmark);
  const treefft_problem problem = {
      TREEFFT_CONVOLVE_REAL,   benchmark->size.precision,      .rank = 1,
      .shape = {sample_count}, .output.shape = {sample_count}, .filter.shape = {(size_t)benchmark->size.value[1]},
      .linear = true};
  return wrap_library_error(treefft_plan_create(&benchmark->plan, &problem, benchmark->options));
}

static double get_zero(double, double) { return 0; }

static double get_hann_window(double j, double length) { return 0.5 - 0.5 * cos(2 * M_PI * j / length); }

static void copy_reals(struct benchmark_case *benchmark, void *to, const void *from, int64_t count) {
  if (!benchmark->status)
    benchmark->status = wrap_library_error(treefft_copy(to, from, (size_t)(count * case_get_scalar_bytes(benchmark))));
}

/* Overlap-save with one of three block lengths. The baseline is given a signal that already has its leading zeros, and
 * the filter's spectrum. */
static void prepare_fir(struct benchmark_case *benchmark, int variant) {
  const int64_t sample_count = count_samples(benchmark), tap_count = benchmark->size.value[1];
  int64_t length = 1024;
  while (length < 4 * tap_count)
    length *= 2;
  length <<= variant;
  const int64_t lead = (tap_count + 30) / 32 * 32, hop = length - lead, block_count = (sample_count + hop - 1) / hop;
  char *const signal = case_allocate_random(benchmark, block_count * hop + lead);
  void *const filter = benchmark->arrays[2] = case_upload_table(benchmark, length, get_zero);
  copy_reals(benchmark, signal, filter, lead);
  copy_reals(benchmark, filter, case_allocate_random(benchmark, tap_count), tap_count);
  benchmark->arrays[0] = signal ? signal + lead * case_get_scalar_bytes(benchmark) : nullptr;
  void *const response = case_allocate(benchmark, length + 2);
  treefft_problem transform = {TREEFFT_R2C, .rank = 1, .shape = {(size_t)length}};
  case_add_transform(benchmark, transform, filter, response);
  case_precompute(benchmark);

  void *const result = case_add_result(benchmark, 1, sample_count);
  void *const spectra = case_allocate_temporary(benchmark, block_count * (length + 2));
  void *const blocks = case_allocate_temporary(benchmark, block_count * length);
  transform.batch = (size_t)block_count;
  transform.input.batch_stride = hop;
  case_add_transform(benchmark, transform, signal, spectra);
  const uint32_t mode_count = (uint32_t)length / 2 + 1;
  case_add_step(benchmark,
                (struct operator_step){OPERATOR_TIMES_COMPLEX, .count = (uint32_t)block_count * mode_count,
                                       .extents = {{.value = mode_count}}, .parameters = {1.0 / (double)length},
                                       .table = {response}, .from = spectra, .to = spectra});
  transform.kind = TREEFFT_C2R;
  transform.input.batch_stride = 0;
  case_add_transform(benchmark, transform, spectra, blocks);
  case_add_step(benchmark, (struct operator_step){
                               OPERATOR_DISCARD, .count = case_count_vectors(benchmark, sample_count),
                               .extents = {{.value = case_count_vectors(benchmark, hop)}},
                               .lengths = {case_count_vectors(benchmark, length), case_count_vectors(benchmark, lead)},
                               .from = blocks, .to = result});
}

const struct application fir_application = {.name = "fir",
                                            .size_legend = "log2 samples, taps",
                                            .is_plain = true,
                                            .variant_count = 3,
                                            .plan = plan_fir,
                                            .prepare = prepare_fir,
                                            .sizes = {SINGLE(18, 127), SINGLE(20, 63), SINGLE(22, 31), SINGLE(22, 511),
                                                      SINGLE(24, 127), SINGLE(24, 1024), SINGLE(26, 63),
                                                      SINGLE(26, 255), DOUBLE(24, 255)}};

struct framing {
  int64_t length, hop, frame_count;
};

static struct framing get_framing(const struct benchmark_case *benchmark) {
  const int64_t length = benchmark->size.value[1], hop = benchmark->size.value[2];
  return (struct framing){length, hop, (count_samples(benchmark) - length) / hop + 1};
}

/* The frames are the batch. */
static treefft_status plan_frames(struct benchmark_case *benchmark, treefft_operator *description) {
  const struct framing framing = get_framing(benchmark);
  description->precision = benchmark->size.precision;
  description->rank = 1;
  description->shape[0] = (size_t)framing.length;
  description->types[0] = TREEFFT_AXIS_REAL;
  description->batch = (size_t)framing.frame_count;
  description->arrays[2] = (treefft_array){"window", TREEFFT_LOOKUP, .real = true, .absent_axes = TREEFFT_BATCH_AXIS};
  return wrap_library_error(treefft_operator_plan_create(&benchmark->plan, description, benchmark->options));
}

static treefft_status plan_istft(struct benchmark_case *benchmark) {
  treefft_operator description = {
      .arrays = {{"x", TREEFFT_INPUT, .real = false},
                 {"x", TREEFFT_OUTPUT, .real = true, .batch_stride = get_framing(benchmark).hop, .overlap_add = true}},
      .stages = {{.kind = TREEFFT_INVERSE}, {.code = "x *= window"}}};
  return plan_frames(benchmark, &description);
}

/* The baseline's inverse may overwrite the spectra, which treefft's leaves intact. */
static void prepare_istft(struct benchmark_case *benchmark, int) {
  const struct framing framing = get_framing(benchmark);
  const int64_t sample_count = (framing.frame_count - 1) * framing.hop + framing.length;
  void *const spectra = benchmark->arrays[0] =
      case_allocate_spectra(benchmark, framing.frame_count, 1, &framing.length);
  void *const window = benchmark->arrays[2] = case_upload_table(benchmark, framing.length, get_hann_window);
  void *const signal = case_add_result(benchmark, 1, sample_count);
  void *const frames = case_allocate_temporary(benchmark, framing.frame_count * framing.length);
  case_add_transform(benchmark,
                     (treefft_problem){TREEFFT_C2R, .rank = 1, .shape = {(size_t)framing.length},
                                       .batch = (size_t)framing.frame_count},
                     spectra, frames);
  case_add_step(
      benchmark,
      (struct operator_step){OPERATOR_OVERLAP_ADD, .count = case_count_vectors(benchmark, sample_count),
                             .extents = {{.value = case_count_vectors(benchmark, framing.hop)}},
                             .lengths = {case_count_vectors(benchmark, framing.length), (uint32_t)framing.frame_count},
                             .table = {window}, .from = frames, .to = signal});
}

const struct application istft_application = {
    .name = "istft",
    .size_legend = "log2 samples, frame length, hop",
    .variant_count = 1,
    .plan = plan_istft,
    .prepare = prepare_istft,
    .sizes = {SINGLE(18, 512, 128), SINGLE(20, 1024, 256), SINGLE(22, 256, 128), SINGLE(22, 2048, 512),
              SINGLE(24, 400, 160), SINGLE(24, 512, 128), SINGLE(26, 1024, 256), SINGLE(26, 4096, 1024),
              DOUBLE(24, 1024, 512)}};

static treefft_status plan_welch(struct benchmark_case *benchmark) {
  treefft_operator description = {
      .arrays = {{"x", TREEFFT_INPUT, .real = true, .batch_stride = get_framing(benchmark).hop},
                 {"power", TREEFFT_OUTPUT, .real = true, .absent_axes = TREEFFT_BATCH_AXIS}},
      .stages = {{.code = "x *= window"}, {.kind = TREEFFT_FORWARD}, {.code = "power = norm(x)"}}};
  return plan_frames(benchmark, &description);
}

static void prepare_welch(struct benchmark_case *benchmark, int) {
  const struct framing framing = get_framing(benchmark);
  const int64_t mode_count = framing.length / 2 + 1;
  void *const signal = benchmark->arrays[0] = case_allocate_random(benchmark, count_samples(benchmark));
  void *const window = benchmark->arrays[2] = case_upload_table(benchmark, framing.length, get_hann_window);
  void *const power = case_add_result(benchmark, 1, mode_count);
  void *const frames = case_allocate_temporary(benchmark, framing.frame_count * framing.length);
  void *const spectra = case_allocate_temporary(benchmark, framing.frame_count * 2 * mode_count);
  case_add_step(benchmark,
                (struct operator_step){OPERATOR_WINDOW_FRAMES,
                                       .count = case_count_vectors(benchmark, framing.frame_count * framing.length),
                                       .extents = {{.value = case_count_vectors(benchmark, framing.length)}},
                                       .lengths = {case_count_vectors(benchmark, framing.hop)}, .table = {window},
                                       .from = signal, .to = frames});
  case_add_transform(benchmark,
                     (treefft_problem){TREEFFT_R2C, .rank = 1, .shape = {(size_t)framing.length},
                                       .batch = (size_t)framing.frame_count},
                     frames, spectra);
  case_add_step(benchmark,
                (struct operator_step){OPERATOR_SUM_POWER, .extents = {{.value = (uint32_t)mode_count}},
                                       .lengths = {(uint32_t)framing.frame_count}, .from = spectra, .to = power});
}

const struct application welch_application = {
    .name = "welch",
    .size_legend = "log2 samples, frame length, hop",
    .variant_count = 1,
    .plan = plan_welch,
    .prepare = prepare_welch,
    .sizes = {SINGLE(18, 256, 128), SINGLE(20, 1024, 512), SINGLE(22, 512, 256), SINGLE(24, 256, 128),
              SINGLE(24, 4096, 2048), SINGLE(26, 1024, 512), SINGLE(26, 2048, 512), SINGLE(26, 8192, 4096),
              DOUBLE(24, 1024, 512)}};
