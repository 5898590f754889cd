/* The vendor plugin's interface implemented on the host, for the CPU back end and for a GPU that has no plugin. */
#pragma once

#include "clients/common/vendor_plugin/vendor_plugin.h"

extern const struct vendor_plugin host_plugin;
extern const struct baseline_library fftw_baseline;

/* Returns the number of threads that the CPU back end uses. */
int get_cpu_thread_count(void);
