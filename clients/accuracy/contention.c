/* One thread enqueues on all three streams. With a vendor plugin it synchronises only every few repeats, so that the
 * streams' relative timing varies. Without one, each repeat is compared on the host. */
#include "clients/accuracy/contention.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "clients/accuracy/signals.h"
#include "clients/common/status.h"

enum { BACKGROUND = 2, STREAM_COUNT, VECTOR_BYTES = 16 };
/* A repeat also resets and compares, so the background plan needs several runs to last as long. */
enum { BACKGROUND_RUNS = 3, REPEATS_BETWEEN_WAITS = 8 };

struct stream_state {
  const struct stress_plan *planned;
  struct problem_layouts layouts;
  size_t output_bytes, work_bytes; /* multiples of VECTOR_BYTES */
  struct buffer input, filter, window, output, expected, work;
  struct buffer is_same; /* an int on the device, which is cleared if the outputs differ */
  void *stream;
};

struct contention {
  const struct vendor_plugin *plugin; /* or null */
  struct stream_state streams[STREAM_COUNT];
  struct buffer host[2];
};

static treefft_status copy_or_poison(struct contention *contention, void *to, const void *from, size_t bytes,
                                     void *stream) {
  if (!bytes)
    return TREEFFT_SUCCESS;
  if (contention->plugin)
    return wrap_plugin_error(contention->plugin->copy_or_poison(to, from, bytes, stream));
  if (!from) {
    TRY(buffer_reserve_host(&contention->host[0], bytes));
    from = memset(contention->host[0].data, POISON_BYTE, bytes);
  }
  return wrap_library_error(treefft_copy(to, from, bytes));
}

static treefft_status fill_buffer(struct contention *contention, struct buffer *buffer,
                                  const struct array_layout *layout, uint64_t seed) {
  if (!layout->bytes)
    return TREEFFT_SUCCESS;
  TRY(buffer_reserve_device(buffer, roundup(layout->bytes, VECTOR_BYTES)));
  if (contention->plugin)
    return wrap_plugin_error(contention->plugin->fill(buffer->data, layout, seed, false, false));
  TRY(buffer_reserve_host(&contention->host[0], layout->bytes));
  const struct host_array array = {*layout, memset(contention->host[0].data, POISON_BYTE, layout->bytes)};
  generate_signal(&array, SIGNAL_RANDOM, seed);
  return wrap_library_error(treefft_copy(buffer->data, array.data, layout->bytes));
}

/* Data from the previous run, in the output or the work buffer, would hide a read that precedes its write. */
static treefft_status reset_buffers(struct contention *contention, const struct stream_state *state, void *output,
                                    void *stream) {
  TRY(copy_or_poison(contention, output, state->planned->problem.in_place ? state->input.data : nullptr,
                     state->output_bytes, stream));
  return copy_or_poison(contention, state->work.data, nullptr, state->work_bytes, stream);
}

static treefft_status launch_plan(const struct stream_state *state, void *output, void *stream) {
  const treefft_execution execution = {.stream = stream,
                                       .work = state->work.data,
                                       .work_bytes = state->work_bytes,
                                       .filter = state->filter.data,
                                       .window = state->window.data};
  return execute_on_buffers(&state->layouts, state->planned->plan,
                            state->planned->problem.in_place ? output : state->input.data, output, execution);
}

static treefft_status open_stream(struct contention *contention, struct stream_state *state, uint64_t seed) {
  state->layouts = get_problem_layouts(&state->planned->problem, 0, false);
  state->output_bytes = roundup(state->layouts.output.bytes, VECTOR_BYTES);
  state->work_bytes = roundup(treefft_plan_work_bytes(state->planned->plan), VECTOR_BYTES);
  TRY(buffer_reserve_device(&state->output, state->output_bytes));
  TRY(buffer_reserve_device(&state->expected, state->output_bytes));
  TRY(buffer_reserve_device(&state->work, state->work_bytes));
  TRY(buffer_reserve_device(&state->is_same, VECTOR_BYTES));
  TRY(wrap_library_error(treefft_stream_create(&state->stream)));
  TRY(copy_or_poison(contention, state->is_same.data, nullptr, VECTOR_BYTES, nullptr));
  TRY(fill_buffer(contention, &state->input, &state->layouts.input, seed));
  TRY(fill_buffer(contention, &state->filter, &state->layouts.filter, random_bits(seed, 1)));
  TRY(fill_buffer(contention, &state->window, &state->layouts.window, random_bits(seed, 2)));
  TRY(reset_buffers(contention, state, state->expected.data, nullptr));
  TRY(launch_plan(state, state->expected.data, nullptr));
  return wrap_library_error(treefft_synchronize(nullptr));
}

static void close_stream(struct stream_state *state) {
  if (state->stream) {
    (void)treefft_synchronize(state->stream); /* any failure has already been reported */
    treefft_stream_destroy(state->stream);
  }
  struct buffer *const buffers[] = {&state->input,    &state->filter, &state->window, &state->output,
                                    &state->expected, &state->work,   &state->is_same};
  for (size_t i = 0; i < sizeof buffers / sizeof(void *); i++)
    buffer_free(buffers[i]);
}

static treefft_status enqueue_repeat(struct contention *contention) {
  struct stream_state *const streams = contention->streams;
  for (int index = 0; index < BACKGROUND; index++)
    TRY(reset_buffers(contention, &streams[index], streams[index].output.data, streams[index].stream));
  for (int run = 0; run < BACKGROUND_RUNS; run++)
    TRY(launch_plan(&streams[BACKGROUND], streams[BACKGROUND].output.data, streams[BACKGROUND].stream));
  for (const struct stream_state *state = streams; state < streams + BACKGROUND; state++) {
    TRY(launch_plan(state, state->output.data, state->stream));
    if (contention->plugin)
      TRY(wrap_plugin_error(contention->plugin->clear_if_different(
          state->output.data, state->expected.data, state->output_bytes, state->is_same.data, state->stream)));
  }
  return TREEFFT_SUCCESS;
}

static treefft_status read_comparison(struct contention *contention, const struct stream_state *state, int *is_same) {
  if (contention->plugin)
    return wrap_library_error(treefft_copy(is_same, state->is_same.data, sizeof *is_same));
  for (int i = 0; i < 2; i++) {
    TRY(buffer_reserve_host(&contention->host[i], state->output_bytes));
    TRY(wrap_library_error(
        treefft_copy(contention->host[i].data, i ? state->expected.data : state->output.data, state->output_bytes)));
  }
  *is_same = memcmp(contention->host[0].data, contention->host[1].data, state->output_bytes) == 0;
  return TREEFFT_SUCCESS;
}

static treefft_status run_repeats(struct contention *contention, uint64_t seed, int64_t repeats) {
  for (int index = 0; index < STREAM_COUNT; index++)
    TRY(open_stream(contention, &contention->streams[index], random_bits(seed, (uint64_t)index)));
  for (int64_t done = 1; done <= repeats; done++) {
    TRY(enqueue_repeat(contention));
    if (contention->plugin && done % REPEATS_BETWEEN_WAITS && done < repeats)
      continue;
    for (int index = 0; index < STREAM_COUNT; index++)
      TRY(wrap_library_error(treefft_synchronize(contention->streams[index].stream)));
    for (int index = 0; index < BACKGROUND; index++) {
      int is_same = 0;
      TRY(read_comparison(contention, &contention->streams[index], &is_same));
      if (!is_same)
        return FAIL_CHECK("within %" PRId64 " repeats, stream %d's bits differ from those of an isolated run", done,
                          index + 1);
    }
  }
  return TREEFFT_SUCCESS;
}

treefft_status run_under_contention(const struct test_session *session, const struct stress_plan *tested,
                                    const struct stress_plan *background, int64_t repeats) {
  struct contention contention = {.plugin = session->plugin,
                                  .streams = {{.planned = tested}, {.planned = tested}, {.planned = background}}};
  const treefft_status status = run_repeats(&contention, (uint64_t)session->arguments->seed, repeats);
  for (int index = 0; index < STREAM_COUNT; index++)
    close_stream(&contention.streams[index]);
  buffer_free(&contention.host[0]);
  buffer_free(&contention.host[1]);
  return status;
}
