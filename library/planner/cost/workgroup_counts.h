/* What one workgroup of a tile program does, counted from its description without generating it. */
#pragma once

#include "library/planner/cost/traffic.h"

struct workgroup_counts {
  struct traffic traffic[2]; /* by side */

  /* For each thread. An access or a load is of one complex element. */
  struct instruction_cost instructions;
  double local_accesses;
  double conflicting_accesses; /* those of them whose bank conflicts padding probably cannot remove */
  double streamed_table_loads; /* of entries that differ from tile to tile */
  int register_count;

  int64_t iteration_count; /* of a serial axis, or zero. All other counts are for one iteration */
  int exchange_count;
  int64_t exchange_elements; /* in the largest exchange; two reals count as one element */
  int64_t reserved_elements; /* that steps keep in local memory */
  int scalar_bytes;          /* of the arithmetic */
  bool has_real_elements;    /* an exchange of reals cannot be split into a real and an imaginary half */
  bool calls_pointer;        /* a callback is a function pointer */
  bool looks_up_array;       /* the pointwise stage reads an array, whose layout the planner does not choose */
};

/* `order` has each side's axes in memory order. */
void count_workgroup(struct workgroup_counts *counts, const struct profile *profile, const struct tile_program *tile,
                     int order[2][MAX_AXES]);

/* Whether a thread can hold one butterfly of a radix that has a prime factor above 7. */
bool large_prime_radix_fits_registers(const struct profile *profile, enum ir_type type, int radix);

/* A tiling applied to all of its problem. */
struct tiled_pass {
  const struct tiling *tiling;
  struct workgroup_counts counts;
  int64_t workgroup_count;
  int32_t resident_workgroups; /* as a kernel of its own */
  int16_t prefetch_distance;   /* the default, or zero if the pass cannot prefetch */
  bool can_be_diagonal;
};
