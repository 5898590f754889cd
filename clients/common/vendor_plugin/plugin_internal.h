/* Declarations shared by the sources of a vendor plugin. */
#pragma once

extern "C" {
#include "clients/common/vendor_plugin/vendor_plugin.h"
}

/* Weak, so that its address is null in a plugin that was built without a baseline library. */
extern __attribute__((weak)) baseline_library plugin_baseline;

const char *plugin_run_step(const baseline_step *step);
const char *plugin_run_operator_step(const operator_step *step);

/* Returns from the calling function if the call gives an error message. */
#define PLUGIN_TRY(call)                                                                                               \
  do {                                                                                                                 \
    if (const char *plugin_error = (call))                                                                             \
      return plugin_error;                                                                                             \
  } while (0)
