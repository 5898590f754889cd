/* Device and vendor selection for the drop-ins. A failure leaves its cause in error_get_message(). */
#pragma once

#include <pthread.h>

#include "treefft/treefft.h"

/* Each drop-in defines the vendor whose library it replaces. */
extern const treefft_vendor drop_in_vendor;

static inline void drop_in_restore_vendor(const treefft_vendor *previous) { treefft_prefer_vendor(*previous); }

/* Makes the calling thread prefer drop_in_vendor until the end of the scope. Every path from an exported function into
 * treefft starts with this. The preference is restored because one thread may call both vendors' drop-ins. */
#define PREFER_OWN_VENDOR()                                                                                            \
  [[gnu::cleanup(drop_in_restore_vendor), maybe_unused]] const treefft_vendor previous_vendor =                        \
      treefft_prefer_vendor(drop_in_vendor)

/* Copies the error message of the treefft function that returned `status` into the drop-in's own. */
treefft_status drop_in_forward_error(treefft_status status);
/* The current device, for a new plan. Fails if it is the CPU, unless TREEFFT_BACKEND selects that. */
treefft_status drop_in_get_planning_device(int *index);
treefft_status drop_in_get_current_device(int *index);
/* Makes device `index` current, and returns the one to restore with drop_in_pop_device(). */
treefft_status drop_in_push_device(int index, int *previous);
treefft_status drop_in_pop_device(int index, int previous);
/* Creates a plan on device `index` and stores it in *slot, unless another thread has done so. `mutex` guards that. */
treefft_status drop_in_create_plan_once(treefft_plan *_Atomic *slot, pthread_mutex_t *mutex, int index,
                                        const treefft_problem *problem, const treefft_options *options);
/* As treefft_free(), which waits for the current device, for memory that device `index` may still be using. */
void drop_in_free(int index, void *memory);
