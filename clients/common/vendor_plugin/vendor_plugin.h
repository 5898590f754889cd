/* The device operations that the clients need beyond treefft's interface. For CUDA and HIP they are in a plugin that is
 * loaded at run time, so the clients also run where neither is installed. Work is enqueued on the default stream. Each
 * function that returns a string returns an error message, or null for success. */
#pragma once

#include "clients/common/array_layout.h"
#include "clients/common/vendor_plugin/steps/operator_step.h"

/* Another FFT library on the same device. It receives only interleaved, unscaled problems that transform all axes. */
struct baseline_library {
  const char *name;
  /* Plans for these buffers, and may overwrite them. Fails for a problem that the library does not support.
   * `estimate_only` skips autotuning, for a plan that will not be timed. */
  const char *(*plan)(void **plan, const treefft_problem *problem, void *input, void *output, bool estimate_only,
                      size_t *work_bytes);
  /* The pointers address the first elements. The input may be overwritten. */
  const char *(*execute)(void *plan, void *input, void *output, void *work);
  void (*destroy)(void *plan);
};

/* Poisoned memory is filled with this byte, which gives a NaN in every precision. */
enum { POISON_BYTE = 0xff };

struct vendor_plugin {
  const char *(*use_device)(int index);
  /* Fills the whole buffer with random_input(). With `hermitian`, it then makes the spectrum Hermitian. */
  const char *(*fill)(void *buffer, const struct array_layout *layout, uint64_t seed, bool ramp, bool hermitian);
  const char *(*poison)(void *buffer, size_t bytes);
  /* Copies a multiple of 16 bytes at the device's full bandwidth. */
  const char *(*copy)(void *to, const void *from, size_t bytes);
  /* Computes the relative L2 distance between the elements of two buffers. */
  const char *(*compare)(void *actual, void *expected, const struct array_layout *layout, double *distance);
  /* Captures the work that `launch` enqueues as a graph. Then, twice: calls `prepare`, launches the graph and
   * synchronises. */
  const char *(*replay_graph)(bool (*launch)(void *context, void *stream), bool (*prepare)(void *context),
                              void *context);
  /* These two are enqueued on `stream`, and take multiples of 16 bytes. The first poisons if `from` is null. The second
   * sets *flag, in device memory, to zero if the buffers differ in any bit. */
  const char *(*copy_or_poison)(void *to, const void *from, size_t bytes, void *stream);
  const char *(*clear_if_different)(const void *a, const void *b, size_t bytes, int *flag, void *stream);
  const char *(*run_step)(const struct baseline_step *);
  const char *(*run_operator_step)(const struct operator_step *);
  const struct baseline_library *baseline; /* null if there is none */
};

/* The only symbol that a plugin exports: its `struct vendor_plugin`. */
#define VENDOR_PLUGIN_SYMBOL "treefft_vendor_plugin"

/* Loads the plugin of the device's back end, and selects that device in it. */
treefft_status vendor_plugin_open(const treefft_device_info *device, const struct vendor_plugin **plugin);
