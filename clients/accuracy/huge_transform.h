/* One 3D transform too large for a host reference, checked against a signal whose spectrum is known. */
#pragma once

#include "clients/common/cli/client_arguments.h"

/* Single-precision complex, in place. The three lengths are even. TREEFFT_OUT_OF_MEMORY means that it does not fit. */
treefft_status run_huge_test(const struct client_arguments *arguments, const int64_t lengths[3], double *error);
