/* Memory performance counters of the profile's GPU, as simulated by the CPU's checked mode. */
#pragma once

#include <stdint.h>

/* A request is one access by one wave that has an active lane. */
struct global_counts {
  int64_t requests;
  int64_t bytes;   /* requested by the lanes */
  int64_t sectors; /* the distinct 32-byte sectors of each request, summed */
  int64_t lines;   /* the same for 128-byte lines */
};

/* The banks serve a request in phases, each of as many lanes as their combined width allows. */
struct local_counts {
  int64_t requests;
  int64_t conflicts; /* the extra cycles caused by distinct words in the same bank */
};

struct cpu_counters {
  struct global_counts loads, stores;
  struct local_counts local_loads, local_stores;
};

/* Makes the calling thread's checked launches accumulate into `counters`. Null stops the counting. */
void cpu_set_counters(struct cpu_counters *counters);
