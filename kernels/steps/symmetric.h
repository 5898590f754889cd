/* The DFT of an even or odd real sequence: see symmetric.c. */
#pragma once

/* How many complex sequences STEP_SYMMETRIC_PACK makes after a pass of this radix. */
static inline int symmetric_count_sequences(int radix) { return radix / 4 + 1; }
