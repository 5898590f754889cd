/* The mock's stream capture: the capture mode of each thread, and a graph that records launches and replays them. */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "clients/tests/backend/hip/mock/internal.h"

enum { MAX_NODES = 64 };

static _Atomic(hipStream_t) captured_stream;
static thread_local hipStreamCaptureMode thread_mode = hipStreamCaptureModeGlobal;

static struct {
  int launch_count, allocation_count;
  struct launch_node {
    hipFunction_t function;
    unsigned workgroup_count, thread_count;
    uint64_t arguments[MAX_PARAMETERS]; /* the library stores every argument in 8 bytes */
  } launches[MAX_NODES];
  void *allocations[MAX_NODES];
} graph;

bool is_capturing(void) { return captured_stream != nullptr; }
bool is_captured_stream(hipStream_t stream) { return stream && stream == captured_stream; }
bool may_call_unsafe_api(void) { return !is_capturing() || thread_mode == hipStreamCaptureModeRelaxed; }

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
  const hipStreamCaptureMode previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return hipSuccess;
}

hipError_t graph_add_launch(hipFunction_t function, unsigned workgroup_count, unsigned thread_count, void **parameters,
                            int parameter_count) {
  REQUIRE(graph.launch_count < MAX_NODES);
  struct launch_node *const node = &graph.launches[graph.launch_count++];
  *node = (struct launch_node){.function = function, .workgroup_count = workgroup_count, .thread_count = thread_count};
  for (int i = 0; i < parameter_count; i++)
    memcpy(&node->arguments[i], parameters[i], sizeof node->arguments[i]);
  return hipSuccess;
}

hipError_t graph_add_allocation(void *memory) {
  REQUIRE(graph.allocation_count < MAX_NODES);
  graph.allocations[graph.allocation_count++] = memory;
  return hipSuccess;
}

void mock_begin_capture(void *stream) {
  mock_destroy_graph();
  captured_stream = stream;
}

void mock_end_capture(void) {
  if (thread_mode != hipStreamCaptureModeGlobal)
    record_violation(__func__, "that the thread's capture mode has been restored");
  captured_stream = nullptr;
}

void mock_launch_graph(void) {
  for (struct launch_node *node = graph.launches; node < graph.launches + graph.launch_count; node++) {
    void *parameters[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++)
      parameters[i] = &node->arguments[i];
    run_kernel(node->function, node->workgroup_count, node->thread_count, parameters);
  }
}

void mock_destroy_graph(void) {
  while (graph.allocation_count)
    object_destroy(MOCK_POOL_MEMORY, graph.allocations[--graph.allocation_count]);
  graph.launch_count = 0;
}
