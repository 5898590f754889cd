/* Times two plans alternately, on the same buffers of random numbers. */
#include "clients/tune/compare.h"

#include <math.h>
#include <sys/param.h>

#include "clients/common/buffer.h"
#include "clients/common/host_array.h"
#include "clients/common/status.h"
#include "shared/support/median.h"

enum { DEFAULT_ROUNDS = 15, MAX_ROUNDS = 1001, MAX_DEFAULT_DISPATCHES = 100, PATTERN_SCALARS = 1 << 16 };
constexpr double default_timing_seconds = 300e-6;

struct timing_fixture {
  struct problem_layouts layouts;
  struct buffer input, output, filter, window, work;
  treefft_execution execution;
  treefft_timer *timer;
};

/* Uploads a short random pattern, and doubles it on the device until it fills the buffer. */
static treefft_status allocate_random(struct buffer *buffer, const struct array_layout *layout) {
  static double pattern[PATTERN_SCALARS];
  TRY(buffer_reserve_device(buffer, layout->bytes));
  for (int i = 0; layout->bytes && i < PATTERN_SCALARS; i++)
    host_array_set(&(struct host_array){*layout, pattern}, i,
                   array_scale_to_range(layout, random_input(1, false, i, PATTERN_SCALARS)));
  char *const data = buffer->data;
  size_t filled_bytes = MIN(layout->bytes, PATTERN_SCALARS * layout->scalar_bytes);
  TRY(wrap_library_error(treefft_copy(data, pattern, filled_bytes)));
  for (; filled_bytes < layout->bytes; filled_bytes *= 2)
    TRY(wrap_library_error(treefft_copy(data + filled_bytes, data, MIN(filled_bytes, layout->bytes - filled_bytes))));
  return TREEFFT_SUCCESS;
}

static treefft_status create_fixture(struct timing_fixture *fixture, const treefft_problem *problem,
                                     size_t work_bytes) {
  fixture->layouts = get_problem_layouts(problem, 0, false);
  TRY(allocate_random(&fixture->input, &fixture->layouts.input));
  TRY(allocate_random(&fixture->filter, &fixture->layouts.filter));
  TRY(allocate_random(&fixture->window, &fixture->layouts.window));
  TRY(buffer_reserve_device(&fixture->output, problem->in_place ? 0 : fixture->layouts.output.bytes));
  TRY(buffer_reserve_device(&fixture->work, work_bytes));
  fixture->execution = (treefft_execution){.work = fixture->work.data,
                                           .work_bytes = work_bytes,
                                           .filter = fixture->filter.data,
                                           .window = fixture->window.data};
  TRY(wrap_library_error(treefft_stream_create(&fixture->execution.stream)));
  return wrap_library_error(treefft_timer_create(&fixture->timer));
}

static treefft_status time_plan(const struct timing_fixture *fixture, const treefft_plan *plan, int warmup,
                                int dispatches, double *seconds) {
  void *const output = fixture->output.data ? fixture->output.data : fixture->input.data;
  for (int run = -warmup; run < dispatches; run++) {
    if (run == 0)
      TRY(wrap_library_error(treefft_timer_start(fixture->timer, fixture->execution.stream)));
    TRY(execute_on_buffers(&fixture->layouts, plan, fixture->input.data, output, fixture->execution));
  }
  TRY(wrap_library_error(treefft_timer_stop(fixture->timer, fixture->execution.stream, seconds)));
  *seconds /= dispatches;
  return TREEFFT_SUCCESS;
}

static treefft_status time_alternately(const struct timing_fixture *fixture, const treefft_options *options,
                                       treefft_plan *const plans[PLAN_COUNT], double seconds[PLAN_COUNT]) {
  const int warmup = MAX(options->warmup, 1);
  const int round_count = options->iterations ? MIN(3 * options->iterations, MAX_ROUNDS) : DEFAULT_ROUNDS;
  double times[PLAN_COUNT][MAX_ROUNDS];
  double first_seconds = 0;
  TRY(time_plan(fixture, plans[PLAN_DEFAULT], warmup, 1, &first_seconds));
  const int dispatches = options->dispatches
                             ? options->dispatches
                             : (int)fmin(ceil(default_timing_seconds / first_seconds), MAX_DEFAULT_DISPATCHES);
  for (int round = 0; round < round_count; round++)
    for (int position = 0; position < PLAN_COUNT; position++) {
      const int plan = (round + position) % PLAN_COUNT;
      TRY(time_plan(fixture, plans[plan], warmup, dispatches, &times[plan][round]));
    }
  for (int plan = 0; plan < PLAN_COUNT; plan++)
    seconds[plan] = compute_median(times[plan], (size_t)round_count);
  return TREEFFT_SUCCESS;
}

treefft_status compare_plans(const treefft_problem *problem, const treefft_options *options,
                             treefft_plan *const plans[PLAN_COUNT], double seconds[PLAN_COUNT]) {
  struct timing_fixture fixture = {0};
  treefft_status status = create_fixture(
      &fixture, problem, MAX(treefft_plan_work_bytes(plans[PLAN_DEFAULT]), treefft_plan_work_bytes(plans[PLAN_TUNED])));
  if (!status)
    status = time_alternately(&fixture, options, plans, seconds);
  treefft_timer_destroy(fixture.timer);
  treefft_stream_destroy(fixture.execution.stream);
  buffer_free(&fixture.input);
  buffer_free(&fixture.output);
  buffer_free(&fixture.filter);
  buffer_free(&fixture.window);
  buffer_free(&fixture.work);
  return status;
}
