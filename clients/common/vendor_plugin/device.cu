/* The vendor plugin's entry points: filling, copying and comparing on the device, and graph capture. */
#include <math.h>

#include "clients/common/vendor_plugin/vendor_runtime.h"

namespace {

constexpr int GRID_BLOCKS = 2048;

/* Supports floating-point formats only. */
__device__ double load_scalar(const struct array_layout &layout, const void *buffer, int64_t position) {
  if (layout.format == SCALAR_BFLOAT)
    return __uint_as_float(unsigned(static_cast<const uint16_t *>(buffer)[position]) << 16);
  if (layout.scalar_bytes == sizeof(__half))
    return __half2float(static_cast<const __half *>(buffer)[position]);
  if (layout.scalar_bytes == sizeof(float))
    return static_cast<const float *>(buffer)[position];
  return static_cast<const double *>(buffer)[position];
}

__device__ void store_scalar(const struct array_layout &layout, void *buffer, int64_t position, double value) {
  if (layout.scalar_bytes == sizeof(uint8_t))
    static_cast<uint8_t *>(buffer)[position] = uint8_t(int(value));
  else if (array_is_integer(&layout))
    static_cast<uint16_t *>(buffer)[position] = uint16_t(int(value));
  else if (layout.format == SCALAR_BFLOAT)
    static_cast<uint16_t *>(buffer)[position] = uint16_t(__float_as_uint(float(value)) >> 16);
  else if (layout.scalar_bytes == sizeof(__half))
    static_cast<__half *>(buffer)[position] = __float2half(float(value));
  else if (layout.scalar_bytes == sizeof(float))
    static_cast<float *>(buffer)[position] = float(value);
  else
    static_cast<double *>(buffer)[position] = value;
}

__device__ int64_t get_global_thread_index() { return int64_t(blockIdx.x) * BLOCK_THREADS + threadIdx.x; }

__global__ void fill_kernel(void *buffer, struct array_layout layout, uint64_t seed, bool ramp) {
  const int64_t count = layout.bytes / layout.scalar_bytes;
  for (int64_t index = get_global_thread_index(); index < count; index += BLOCK_THREADS * GRID_BLOCKS)
    store_scalar(layout, buffer, index, array_scale_to_range(&layout, random_input(seed, ramp, index, count)));
}

/* Only the later element of each conjugate pair is written, so threads do not race. */
__global__ void symmetrize_kernel(void *buffer, struct array_layout layout) {
  for (int64_t index = get_global_thread_index(); index < layout.count; index += BLOCK_THREADS * GRID_BLOCKS) {
    const int64_t conjugate_index = array_get_conjugate_index(&layout, index);
    if (conjugate_index < 0 || conjugate_index > index)
      continue;
    const int64_t from = array_get_position(&layout, conjugate_index), to = array_get_position(&layout, index);
    store_scalar(layout, buffer, to, load_scalar(layout, buffer, from));
    if (layout.parts == 2)
      store_scalar(layout, buffer, to + layout.part_stride,
                   conjugate_index == index ? 0 : -load_scalar(layout, buffer, from + layout.part_stride));
  }
}

__global__ void copy_kernel(float4 *to, const float4 *from, int64_t count) {
  if (get_global_thread_index() < count)
    to[get_global_thread_index()] = from[get_global_thread_index()];
}

/* Squared distance, squared norm. */
__device__ double sums[2];

__global__ void compare_kernel(const void *actual, const void *expected, struct array_layout layout) {
  double distance = 0, norm = 0;
  for (int64_t index = get_global_thread_index(); index < layout.count; index += BLOCK_THREADS * GRID_BLOCKS) {
    int64_t position = array_get_position(&layout, index);
    for (int part = 0; part < layout.parts; part++, position += layout.part_stride) {
      const double value = load_scalar(layout, expected, position),
                   difference = load_scalar(layout, actual, position) - value;
      distance += difference * difference;
      norm += value * value;
    }
  }
  atomicAdd(&sums[0], distance);
  atomicAdd(&sums[1], norm);
}

__global__ void difference_kernel(const ulonglong2 *a, const ulonglong2 *b, int64_t count, int *flag) {
  for (int64_t index = get_global_thread_index(); index < count; index += BLOCK_THREADS * GRID_BLOCKS) {
    const ulonglong2 x = a[index], y = b[index];
    if (x.x != y.x || x.y != y.y)
      *flag = 0;
  }
}

const char *use_device(int index) { return get_error_message(GPU(SetDevice)(index)); }

const char *fill_buffer(void *buffer, const struct array_layout *layout, uint64_t seed, bool ramp, bool hermitian) {
  fill_kernel<<<GRID_BLOCKS, BLOCK_THREADS>>>(buffer, *layout, seed, ramp);
  if (hermitian)
    symmetrize_kernel<<<GRID_BLOCKS, BLOCK_THREADS>>>(buffer, *layout);
  return get_error_message(GPU(GetLastError)());
}

const char *copy_or_poison(void *to, const void *from, size_t bytes, void *stream) {
  const auto native_stream = static_cast<GPU(Stream_t)>(stream);
  return get_error_message(from ? GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDeviceToDevice), native_stream)
                                : GPU(MemsetAsync)(to, POISON_BYTE, bytes, native_stream));
}

const char *poison_buffer(void *buffer, size_t bytes) { return copy_or_poison(buffer, nullptr, bytes, nullptr); }

const char *clear_if_different(const void *a, const void *b, size_t bytes, int *flag, void *stream) {
  difference_kernel<<<GRID_BLOCKS, BLOCK_THREADS, 0, static_cast<GPU(Stream_t)>(stream)>>>(
      static_cast<const ulonglong2 *>(a), static_cast<const ulonglong2 *>(b), bytes / sizeof(ulonglong2), flag);
  return get_error_message(GPU(GetLastError)());
}

const char *copy_buffer(void *to, const void *from, size_t bytes) {
  const int64_t count = bytes / sizeof(float4);
  copy_kernel<<<(count + BLOCK_THREADS - 1) / BLOCK_THREADS, BLOCK_THREADS>>>(static_cast<float4 *>(to),
                                                                              static_cast<const float4 *>(from), count);
  return get_error_message(GPU(GetLastError)());
}

const char *compare_buffers(void *actual, void *expected, const struct array_layout *layout, double *distance) {
  double results[2] = {0, 0};
  PLUGIN_TRY(get_error_message(GPU(MemcpyToSymbol)(sums, results, sizeof results)));
  compare_kernel<<<GRID_BLOCKS, BLOCK_THREADS>>>(actual, expected, *layout);
  PLUGIN_TRY(get_error_message(GPU(GetLastError)()));
  PLUGIN_TRY(get_error_message(GPU(MemcpyFromSymbol)(results, sums, sizeof results)));
  *distance = sqrt(results[0] / results[1]);
  return nullptr;
}

struct capture {
  GPU(Stream_t) stream = nullptr;
  GPU(Graph_t) graph = nullptr;
  GPU(GraphExec_t) executable = nullptr;
  ~capture() {
    if (executable)
      (void)GPU(GraphExecDestroy)(executable);
    if (graph)
      (void)GPU(GraphDestroy)(graph);
    if (stream)
      (void)GPU(StreamDestroy)(stream);
  }
};

const char *replay_graph(bool (*launch)(void *context, void *stream), bool (*prepare)(void *context), void *context) {
  capture capture;
  PLUGIN_TRY(get_error_message(GPU(StreamCreateWithFlags)(&capture.stream, GPU(StreamNonBlocking))));
  /* In this mode, any allocation or synchronisation during the capture is an error. */
  PLUGIN_TRY(get_error_message(GPU(StreamBeginCapture)(capture.stream, GPU(StreamCaptureModeGlobal))));
  const bool launched = launch(context, capture.stream);
  const char *capture_error = get_error_message(GPU(StreamEndCapture)(capture.stream, &capture.graph));
  if (!launched || capture_error)
    return launched ? capture_error : "the launch failed";
  PLUGIN_TRY(get_error_message(GPU(GraphInstantiate)(&capture.executable, capture.graph, nullptr, nullptr, 0)));
  for (int run = 0; run < 2; run++) {
    if (!prepare(context))
      return "the buffers could not be prepared";
    PLUGIN_TRY(get_error_message(GPU(GraphLaunch)(capture.executable, capture.stream)));
    PLUGIN_TRY(get_error_message(GPU(StreamSynchronize)(capture.stream)));
  }
  return nullptr;
}

} // namespace

/* Not const, because hipcc would also emit a constant as device data. */
extern "C" {
TREEFFT_API vendor_plugin treefft_vendor_plugin = {
    use_device,      fill_buffer,    poison_buffer,      copy_buffer,     compare_buffers,
    replay_graph,    copy_or_poison, clear_if_different, plugin_run_step, plugin_run_operator_step,
    &plugin_baseline};
}
