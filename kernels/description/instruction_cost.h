/* What a step or an I/O operation adds to the cost model's counts. */
#pragma once

/* Instructions for each element. The values are averages over the kernels that the cost model was fitted to. */
struct instruction_cost {
  double arithmetic;  /* floating-point */
  double integer;     /* index arithmetic, comparisons and selections */
  double table_loads; /* of complex entries */
};
