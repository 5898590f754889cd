/* Selects the back end: the one that TREEFFT_BACKEND names, or else the first that has a device. */
#include "library/backend/device.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "library/backend/gpu/driver/driver.h"
#include "shared/support/environment.h"
#include "shared/support/error.h"

/* The build defines HIP_DRIVER and CUDA_DRIVER as null where it did not find the vendor's headers. */
static const struct gpu_vendor {
  const char *backend_name, *title, *toolkit;
  struct driver *driver;
  const char *device_files;            /* a glob pattern for the files that the kernel driver creates */
  const char *visibility_variables[4]; /* ending with null */
} vendors[] = {{"hip",
                "AMD",
                "ROCm",
                HIP_DRIVER,
                "/dev/kfd",
                {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}},
               {"cuda", "NVIDIA", "CUDA", CUDA_DRIVER, "/dev/nvidia[0-9]*", {"CUDA_VISIBLE_DEVICES"}}};

constexpr size_t VENDOR_COUNT = sizeof vendors / sizeof *vendors;

static thread_local treefft_vendor preferred_vendor;

treefft_vendor device_prefer_vendor(treefft_vendor vendor) {
  const treefft_vendor previous = preferred_vendor;
  preferred_vendor = vendor;
  return previous;
}

/* Whether the kernel driver has a GPU that the user has not hidden with an empty device list or -1. */
static bool has_visible_hardware(const struct gpu_vendor *vendor) {
  for (const char *const *variable = vendor->visibility_variables; *variable; variable++) {
    const char *const list = getenv(*variable);
    if (list && !isalnum((unsigned char)*list))
      return false;
  }
  /* The result is cached, because every call on the CPU back end comes through here. */
  static atomic_int file_counts[VENDOR_COUNT] = {-1, -1};
  atomic_int *const file_count = &file_counts[vendor - vendors];
  if (*file_count < 0) {
    glob_t matches = {};
    *file_count = glob(vendor->device_files, 0, nullptr, &matches) == 0 ? (int)matches.gl_pathc : 0;
    globfree(&matches);
  }
  return *file_count > 0;
}

static bool is_driver_absent(const struct gpu_vendor *vendor) {
  if (vendor->driver)
    driver_initialize(vendor->driver);
  return !vendor->driver || vendor->driver->is_absent;
}

/* Returns null for the CPU. A vendor whose GPU has no usable driver is returned too, so that the failure is reported.
 * It yields to the other vendor's usable GPU, because an integrated GPU often has no runtime installed. */
static const struct gpu_vendor *detect_vendor(void) {
  const struct gpu_vendor *const first = &vendors[preferred_vendor == TREEFFT_VENDOR_NVIDIA];
  const struct gpu_vendor *const second = &vendors[preferred_vendor != TREEFFT_VENDOR_NVIDIA];
  if (!is_driver_absent(first))
    return first;
  if (!is_driver_absent(second))
    return second;
  return has_visible_hardware(first) ? first : has_visible_hardware(second) ? second : nullptr;
}

static treefft_status check_driver(const struct gpu_vendor *vendor) {
  static const char hint[] = "TREEFFT_BACKEND=cpu runs without a GPU";
  const struct driver *const driver = vendor->driver;
  if (!driver)
    return FAIL(TREEFFT_NO_DEVICE,
                "cannot use an %s GPU: treefft was built without %s's headers and has no %s back end (%s)",
                vendor->title, vendor->toolkit, vendor->backend_name, hint);
  if (is_driver_absent(vendor) && has_visible_hardware(vendor))
    return FAIL(driver->status,
                "an %s GPU is present (%s), but %s. Check that the installed %s supports this GPU, and that the user "
                "may access its device files (%s)",
                vendor->title, vendor->device_files, driver->message, vendor->toolkit, hint);
  return driver->status == TREEFFT_SUCCESS ? TREEFFT_SUCCESS : FAIL(driver->status, "%s (%s)", driver->message, hint);
}

/* Sets *driver to null for the CPU. */
static treefft_status select_driver(struct driver **driver) {
  const char *const name = preferred_vendor == TREEFFT_VENDOR_HOST ? "cpu" : getenv("TREEFFT_BACKEND");
  const bool is_automatic = !name || !*name;
  const struct gpu_vendor *vendor = is_automatic ? detect_vendor() : nullptr;
  for (size_t i = 0; i < VENDOR_COUNT && !is_automatic; i++)
    if (strcmp(name, vendors[i].backend_name) == 0)
      vendor = &vendors[i];
  if (!vendor && !is_automatic && strcmp(name, "cpu") != 0)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "TREEFFT_BACKEND is \"%s\", but must be hip, cuda or cpu", name);
  *driver = vendor ? vendor->driver : nullptr;
  return vendor ? check_driver(vendor) : TREEFFT_SUCCESS;
}

treefft_status device_get_current(const struct device **device) {
  struct driver *driver = nullptr;
  TRY(select_driver(&driver));
  if (driver)
    return driver_get_current_device(driver, device);
  const char *const profile = getenv("TREEFFT_PROFILE");
  bool is_checked = false;
  TRY(environment_get_boolean("TREEFFT_CHECKED", &is_checked));
  return cpu_device(profile && *profile ? profile : nullptr, is_checked, device);
}

treefft_status device_select(int index) {
  struct driver *driver = nullptr;
  TRY(select_driver(&driver));
  const int count = driver ? driver->device_count : cpu_device_count();
  if (index < 0 || index >= count)
    return FAIL(TREEFFT_INVALID_ARGUMENT, "there is no device %d: the %s back end has %d", index,
                driver ? driver->backend.name : "cpu", count);
  if (driver)
    return driver_check_error(driver, driver->select_device(index), "select a device");
  cpu_device_select(index);
  return TREEFFT_SUCCESS;
}
