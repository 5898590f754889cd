/* Lists changes to single tuning parameters. */
#include "library/tuner/parameter_variants.h"

#include "generator/codelets/butterfly.h"

static bool has_exchange(const struct kernel_plan *kernel) {
  return kernel->config.pass_count > 1 || kernel->pass[0]->counts.exchange_count > 0;
}

int list_parameter_variants(const struct kernel_plan *kernel,
                            struct tuning_parameters variants[MAX_PARAMETER_VARIANTS]) {
  const int64_t *const value = kernel->parameters.value;
  const int64_t resident = value[PARAMETER_RESIDENT_WORKGROUPS], resident_step = 1 + resident / 6;
  const int64_t margin = value[PARAMETER_DISTANCE_MARGIN], prefetch = value[PARAMETER_PREFETCH_DISTANCE];
  const bool exchanges = has_exchange(kernel);
  const struct {
    enum tuning_parameter parameter;
    bool applies;
    int64_t value;
  } changes[MAX_PARAMETER_VARIANTS] = {
      {PARAMETER_RESIDENT_WORKGROUPS, true, resident + resident_step},
      {PARAMETER_RESIDENT_WORKGROUPS, resident > 1, resident - resident_step},
      {PARAMETER_DISTANCE_MARGIN, margin > 0, margin * 3 / 2},
      {PARAMETER_DISTANCE_MARGIN, margin > 0, margin * 2 / 3},
      {PARAMETER_PREFETCH_DISTANCE, prefetch > 0, 0},
      {PARAMETER_PREFETCH_DISTANCE, prefetch > 1, prefetch / 2},
      {PARAMETER_STREAMS_LOADS, true, !value[PARAMETER_STREAMS_LOADS]},
      {PARAMETER_STREAMS_STORES, true, !value[PARAMETER_STREAMS_STORES]},
      {PARAMETER_DIRECT_TWIDDLE_RADIX, exchanges, MAX_RADIX},
      {PARAMETER_IS_DIAGONAL, kernel->config.pass_count == 1, !value[PARAMETER_IS_DIAGONAL]},
      {PARAMETER_PADS_LOCAL_MEMORY, exchanges, !value[PARAMETER_PADS_LOCAL_MEMORY]},
      {PARAMETER_RESIDENT_WORKGROUPS, true, resident + 2 * resident_step},
      {PARAMETER_PREFETCH_DISTANCE, prefetch > 0, 2 * prefetch},
      {PARAMETER_RESIDENT_WORKGROUPS, resident > 3, resident / 2},
      {PARAMETER_DIRECT_TWIDDLE_RADIX, exchanges, 8},
      {PARAMETER_DIRECT_TWIDDLE_RADIX, exchanges, 2},
      {PARAMETER_DISTANCE_MARGIN, margin > 0, margin * 3},
      {PARAMETER_DISTANCE_MARGIN, margin > 0, margin / 3}};
  int count = 0;
  for (int c = 0; c < MAX_PARAMETER_VARIANTS; c++)
    if (changes[c].applies) {
      variants[count] = kernel->parameters;
      variants[count++].value[changes[c].parameter] = changes[c].value;
    }
  return count;
}
