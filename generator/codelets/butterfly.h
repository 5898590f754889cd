/* Forward DFTs of small lengths as straight-line code. */
#pragma once

#include "generator/codelets/complex.h"

enum { MAX_RADIX = 64 };

/* Replaces x[0 .. radix) by its DFT. */
void emit_butterfly(struct ir *ir, int radix, struct ir_complex *x);
/* Estimates its number of floating-point operations. */
int count_butterfly_operations(int radix);
