/* Decides whether an executable starts on the interpreter, and later moves it to its compiled kernels. */
#pragma once

#include "library/runtime/assemble.h"

/* Gives every launch a kernel, compiled or interpreted. */
treefft_status executable_acquire_kernels(struct executable *executable, const struct epoch *epoch,
                                          const struct schedule *schedule, const struct compile_request *request);
/* Precedes each run of an executable that has `is_interpreted`. It installs the kernels that have been compiled, and
 * waits for all of them if the stream is being captured. */
treefft_status executable_update_tier(struct executable *executable, void *stream);
