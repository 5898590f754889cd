/* Declarations that the manual's code fragments assume. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "treefft/treefft.h"

typedef float T;

extern treefft_problem problem;
extern treefft_plan *plan;
extern void *input, *output, *signals, *results, *taps, *chirp, *audio, *spectrogram, *hann;
extern const void *code;
extern size_t frames, code_bytes;
extern int rank, ranks, my_device;
