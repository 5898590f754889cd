/* Device selection for the drop-ins. */
#include "library/compat/device.h"

#include <stdlib.h>
#include <string.h>

#include "library/compat/vendor_runtime.h"
#include "shared/support/error.h"

treefft_status drop_in_forward_error(treefft_status status) {
  return status == TREEFFT_SUCCESS ? status : FAIL(status, "%s", treefft_last_error());
}

/* A program written for a vendor's library passes device pointers, so it must not fall back to the CPU silently. */
treefft_status drop_in_get_planning_device(int *index) {
  treefft_device_info device;
  TRY(drop_in_forward_error(treefft_device_get(&device)));
  const char *const selected_backend = getenv("TREEFFT_BACKEND");
  if (strcmp(device.backend, "cpu") != 0)
    vendor_runtime_bind(device.backend);
  else if (!selected_backend || !*selected_backend)
    return FAIL(TREEFFT_NO_DEVICE, "no GPU was found; TREEFFT_BACKEND=cpu runs transforms on the CPU, in host memory");
  *index = device.index;
  return TREEFFT_SUCCESS;
}

/* treefft_device_get() also queries the free memory, which is too slow for a call that precedes every execution. */
treefft_status drop_in_get_current_device(int *index) {
  const struct vendor_runtime *const runtime = vendor_runtime;
  if (runtime && runtime->get_device(index) == 0)
    return TREEFFT_SUCCESS;
  treefft_device_info device;
  TRY(drop_in_forward_error(treefft_device_get(&device)));
  *index = device.index;
  return TREEFFT_SUCCESS;
}

/* Setting the device that is already current would replace a CUDA context that the program created. */
treefft_status drop_in_push_device(int index, int *previous) {
  *previous = index;
  TRY(drop_in_get_current_device(previous));
  return *previous == index ? TREEFFT_SUCCESS : drop_in_forward_error(treefft_device_set(index));
}

treefft_status drop_in_pop_device(int index, int previous) {
  return previous == index ? TREEFFT_SUCCESS : drop_in_forward_error(treefft_device_set(previous));
}

treefft_status drop_in_create_plan_once(treefft_plan *_Atomic *slot, pthread_mutex_t *mutex, int index,
                                        const treefft_problem *problem, const treefft_options *options) {
  int previous = 0;
  TRY(drop_in_push_device(index, &previous));
  pthread_mutex_lock(mutex);
  treefft_plan *plan = *slot;
  const treefft_status status =
      plan ? TREEFFT_SUCCESS : drop_in_forward_error(treefft_plan_create(&plan, problem, options));
  *slot = plan;
  pthread_mutex_unlock(mutex);
  TRY(drop_in_pop_device(index, previous));
  return status;
}

void drop_in_free(int index, void *memory) {
  int previous = 0;
  drop_in_push_device(index, &previous);
  treefft_free(memory);
  drop_in_pop_device(index, previous);
}
