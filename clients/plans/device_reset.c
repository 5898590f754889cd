/* Resets the GPU between equal plans, as cudaDeviceReset and hipDeviceReset do. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "clients/common/status.h"
#include "clients/plans/benchmarks.h"

enum { LENGTH = 1000, RESET_COUNT = 3 };

/* treefft has already loaded the vendor's library, so RTLD_NOLOAD finds it. */
static treefft_status reset_device(const treefft_device_info *device) {
  static const char *const libraries[] = {"libcuda.so.1", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
  const char *const name = strcmp(device->backend, "cuda") == 0 ? "cuDevicePrimaryCtxReset_v2" : "hipDeviceReset";
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
    void *const library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    void *const symbol = library ? dlsym(library, name) : nullptr;
    int (*reset)(int index) = nullptr;
    memcpy(&reset, &symbol, sizeof symbol);
    if (reset)
      return reset(device->index) ? FAIL_CHECK("%s failed", name)
                                  : wrap_library_error(treefft_device_set(device->index));
  }
  return FAIL_ARGUMENT("no loaded library exports %s", name);
}

/* An impulse at index 1 transforms to the roots of unity, which checks the twiddle tables. The data is allocated first,
 * so that it reuses the addresses that the tables had before the reset. The next reset frees it. */
static treefft_status transform_impulse(treefft_plan **plan) {
  float data[LENGTH][2] = {{0}, {1}};
  void *memory = nullptr;
  TRY(treefft_allocate(&memory, sizeof data));
  TRY(treefft_copy(memory, data, sizeof data));
  TRY(treefft_plan_create(plan, &(treefft_problem){.rank = 1, .shape = {LENGTH}, .in_place = true}, nullptr));
  TRY(treefft_execute(*plan, memory, nullptr, nullptr));
  TRY(treefft_copy(data, memory, sizeof data));
  for (int k = 0; k < LENGTH; k++)
    if (!(hypot(data[k][0] - cos(2 * M_PI * k / LENGTH), data[k][1] + sin(2 * M_PI * k / LENGTH)) < 1e-5))
      return TREEFFT_INTERNAL_ERROR;
  return TREEFFT_SUCCESS;
}

treefft_status check_reset(const struct client_arguments *arguments) {
  treefft_device_info device;
  TRY(select_requested_device(arguments, &device));
  if (device_is_cpu(&device))
    return FAIL_ARGUMENT("--reset needs a GPU");
  treefft_plan *live_plan = nullptr;
  for (int resets = 0; resets <= RESET_COUNT; resets++) {
    if (resets)
      TRY(reset_device(&device));
    treefft_plan *plan = nullptr;
    const treefft_status status = transform_impulse(&plan);
    treefft_plan_destroy(live_plan);
    /* One plan is still alive at its reset, and the others are destroyed before theirs. */
    live_plan = !status && resets == 1 ? plan : nullptr;
    if (!live_plan)
      treefft_plan_destroy(plan);
    if (status)
      return FAIL_CHECK("after %d resets: %s", resets,
                        status == TREEFFT_INTERNAL_ERROR ? "the result is wrong" : treefft_last_error());
  }
  treefft_trim();
  printf("plans are right after each of %d resets\n", RESET_COUNT);
  return TREEFFT_SUCCESS;
}
