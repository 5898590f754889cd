/* An execution with the logging layers PLAN (the plan's tree), PROFILE (each kernel's time) and KERNELIO (the data). */
#include <stdlib.h>

#include "library/compat/device.h"
#include "library/compat/rocfft/log.h"
#include "library/compat/rocfft/plan.h"
#include "shared/support/half.h"

enum { CHUNK_SCALARS = 2048, LINE_SCALARS = 8 };

union scalar_chunk {
  uint16_t halves[CHUNK_SCALARS];
  float singles[CHUNK_SCALARS];
  double doubles[CHUNK_SCALARS];
};

struct pass_logger {
  const treefft_problem *problem;
  const struct drop_in_execution *execution;
  treefft_timer *timer; /* null unless kernels are timed */
  bool is_timing;       /* the timer has started for this kernel */
};

static void print_memory(FILE *file, const char *memory, size_t bytes, treefft_precision precision) {
  const size_t scalar_bytes = layout_get_scalar_bytes(precision);
  const size_t count = bytes / scalar_bytes;
  union scalar_chunk chunk;
  for (size_t first = 0; first < count; first += CHUNK_SCALARS) {
    const size_t length = count - first < CHUNK_SCALARS ? count - first : CHUNK_SCALARS;
    if (treefft_copy(&chunk, memory + first * scalar_bytes, length * scalar_bytes) != TREEFFT_SUCCESS) {
      fprintf(file, "unreadable: %s\n", treefft_last_error());
      return;
    }
    for (size_t index = 0; index < length; index++) {
      const double value = precision == TREEFFT_DOUBLE ? chunk.doubles[index]
                           : precision == TREEFFT_HALF ? half_to_float(chunk.halves[index])
                                                       : chunk.singles[index];
      const bool ends_line = (index + 1) % LINE_SCALARS == 0 || index + 1 == length;
      fprintf(file, "%.*g%c", precision == TREEFFT_DOUBLE ? 17 : 9, value, ends_line ? '\n' : ' ');
    }
  }
}

/* Waits for the stream and begins a KERNELIO record. Returns null if there is none to write. */
static FILE *begin_dump(const struct drop_in_execution *execution) {
  const bool is_ready =
      log_is_enabled(LAYER_KERNELIO) && treefft_synchronize(execution->options.stream) == TREEFFT_SUCCESS;
  return is_ready ? log_begin_record(LAYER_KERNELIO) : nullptr;
}

/* With a callback, the input or output pointer need not address the elements, so neither dump dereferences it. */
static void dump_input(const treefft_problem *problem, const struct drop_in_execution *execution) {
  FILE *const file =
      execution->options.load.function || problem->input.linked || !execution->input ? nullptr : begin_dump(execution);
  if (!file)
    return;
  const struct strided_array side = layout_get_array(problem, ARRAY_INPUT);
  const char *const parts[] = {execution->input, execution->options.input_imaginary};
  for (int part = 0; part < 2 && parts[part]; part++) {
    fprintf(file, "--- input%s\n", part ? ", imaginary parts" : "");
    print_memory(file, parts[part] + side.begin * (int64_t)side.element_bytes,
                 (size_t)(side.end - side.begin) * side.element_bytes, problem->precision);
  }
  log_end_record(file);
}

static void dump_output(const treefft_problem *problem, const struct drop_in_execution *execution,
                        const treefft_pass *pass) {
  const bool has_callback = execution->options.store.function || problem->output.linked;
  FILE *const file = has_callback && pass->index + 1 == pass->count ? nullptr : begin_dump(execution);
  if (!file)
    return;
  fprintf(file, "--- output of kernel %zu (%s)\n", pass->index, pass->scheme);
  print_memory(file, pass->output, pass->output_bytes, pass->output_precision);
  log_end_record(file);
}

static void log_time(const treefft_pass *pass, double seconds) {
  const double bandwidth = seconds > 0 ? (double)pass->traffic_bytes / seconds * 1e-9 : 0;
  FILE *const file = log_begin_record(LAYER_PROFILE);
  if (!file)
    return;
  fprintf(file, "rocfft_execute,scheme,%s,kernel_index,%zu,duration_ms,%.6f,total_size_bytes,%zu,exec_GB_s,%.3f",
          pass->scheme, pass->index, seconds * 1e3, pass->traffic_bytes, bandwidth);
  /* In GB/s. It is parsed inside the record, where the C locale applies. */
  const char *const peak_text = getenv("ROCFFT_DEVICE_BW");
  const double peak = peak_text ? strtod(peak_text, nullptr) : 0;
  if (peak > 0)
    fprintf(file, ",max_mem_GB_s,%.3f,bw_efficiency_pct,%.3f", peak, 100 * bandwidth / peak);
  fprintf(file, "\n");
  log_end_record(file);
}

static void log_pass(void *context, const treefft_pass *pass, bool launched) {
  struct pass_logger *logger = context;
  if (!launched) {
    logger->is_timing = logger->timer && treefft_timer_start(logger->timer, nullptr) == TREEFFT_SUCCESS;
    return;
  }
  double seconds = 0;
  if (logger->is_timing && treefft_timer_stop(logger->timer, nullptr, &seconds) == TREEFFT_SUCCESS)
    log_time(pass, seconds);
  dump_output(logger->problem, logger->execution, pass);
}

/* Timing waits for each kernel, which a caller that has set a stream does not expect. */
static bool is_timed(const struct drop_in_execution *execution) {
  return log_is_enabled(LAYER_PROFILE) && !execution->options.stream;
}

static rocfft_status execute_with_pass_logger(rocfft_plan plan, struct drop_in_execution *execution) {
  struct pass_logger logger = {.problem = &plan->problem, .execution = execution};
  if (is_timed(execution))
    ROCFFT_TRY(status_convert(treefft_timer_create(&logger.timer)));
  dump_input(&plan->problem, execution);
  execution->options.on_pass = log_pass;
  execution->options.context = &logger;
  const rocfft_status status = status_convert(work_area_execute(execution));
  treefft_timer_destroy(logger.timer);
  return status;
}

rocfft_status execute_with_logging(rocfft_plan plan, struct drop_in_execution *execution) {
  if (log_is_enabled(LAYER_PLAN))
    log_write_line(LAYER_PLAN, "%s", treefft_plan_text(execution->plan));
  if (!is_timed(execution) && !log_is_enabled(LAYER_KERNELIO))
    return status_convert(work_area_execute(execution));
  int previous = 0;
  ROCFFT_TRY(status_convert_forwarded(drop_in_push_device(plan->device, &previous)));
  const rocfft_status status = execute_with_pass_logger(plan, execution);
  ROCFFT_TRY(status_convert_forwarded(drop_in_pop_device(plan->device, previous)));
  return status;
}
