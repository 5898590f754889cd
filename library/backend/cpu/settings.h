/* The CPU back end's environment variables. They are read once, at the first use. */
#pragma once

#include <stdint.h>

constexpr int MAX_CPU_DEVICES = 16;

struct cpu_settings {
  int32_t max_thread_count; /* TREEFFT_THREADS: host threads per launch, including the caller */
  int32_t device_count;     /* TREEFFT_CPU_DEVICES */
  char error[160];          /* empty unless a variable is invalid */
};

const struct cpu_settings *cpu_get_settings(void);
