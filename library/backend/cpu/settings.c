/* Reads and validates TREEFFT_THREADS and TREEFFT_CPU_DEVICES. */
#include "library/backend/cpu/settings.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "shared/support/integer_math.h"

constexpr int MAX_HOST_THREADS = 1024;

static struct cpu_settings settings;

/* Returns `low` if the variable is unset or empty. Also records an error if it is not an integer in [low, high]. */
static int32_t read_integer_variable(const char *name, int32_t low, int32_t high) {
  const char *const text = getenv(name);
  if (!text || !*text)
    return low;
  char *end = nullptr;
  const long long value = strtoll(text, &end, 10);
  if (!*end && value >= low && value <= high)
    return (int32_t)value;
  (void)snprintf(settings.error, sizeof settings.error, "%s is \"%.64s\"; it must be an integer from %d to %d", name,
                 text, low, high);
  return low;
}

/* This reads the main thread's affinity, because the first caller may be a thread that is pinned to one core. */
static int64_t count_process_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(getpid(), sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                : maximum(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static void read_settings(void) {
  const int32_t thread_count = read_integer_variable("TREEFFT_THREADS", 0, INT32_MAX);
  settings.max_thread_count = (int32_t)minimum(thread_count ? thread_count : count_process_cores(), MAX_HOST_THREADS);
  settings.device_count = read_integer_variable("TREEFFT_CPU_DEVICES", 1, MAX_CPU_DEVICES);
}

const struct cpu_settings *cpu_get_settings(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return &settings;
}
