/* Initializes a vendor's driver, and creates the record of each device when a thread first uses it. */
#include "library/backend/gpu/driver/driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "library/backend/gpu/compiler/compiler.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;

static void mark_exiting(void) { is_exiting = true; }

bool driver_is_exiting(void) { return is_exiting; }

treefft_status driver_check_error(const struct driver *driver, int error, const char *action) {
  if (!error)
    return TREEFFT_SUCCESS;
  return FAIL(error == DRIVER_ERROR_OUT_OF_MEMORY ? TREEFFT_OUT_OF_MEMORY : TREEFFT_DEVICE_ERROR,
              "the %s back end cannot %s: %s (%d)", driver->name, action, driver->get_error_name(error), error);
}

void driver_clear_last_error(const struct driver *driver) {
  if (driver->clear_last_error)
    driver->clear_last_error();
}

static treefft_status open_driver(struct driver *driver) {
  driver->backend = gpu_operations;
  driver->backend.name = driver->name;
  void *handle = nullptr;
  const treefft_status status = library_open(driver->library, nullptr, nullptr, &handle);
  driver->is_absent = status != TREEFFT_SUCCESS && !library_get_override(driver->library);
  TRY(status);
  TRY(driver->initialize(handle, &driver->device_count));
  driver->is_absent = driver->device_count == 0;
  if (driver->is_absent)
    return FAIL(TREEFFT_NO_DEVICE, "%s reports no device", driver->library->title);
  TRY(library_bind(driver->library, handle, driver->api_bindings, &driver->api));
  /* Exit handlers run in reverse order, so this one precedes those that the vendor's library has registered so far. */
  return atexit(mark_exiting) ? FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (an exit handler)") : TREEFFT_SUCCESS;
}

void driver_initialize(struct driver *driver) {
  if (driver->is_initialized)
    return;
  pthread_mutex_lock(&lock);
  if (!driver->is_initialized) {
    char last_error[ERROR_MESSAGE_BYTES];
    snprintf(last_error, sizeof last_error, "%s", error_get_message());
    driver->status = open_driver(driver);
    snprintf(driver->message, sizeof driver->message, "%s", error_get_message());
    error_record("%s", last_error);
    driver->is_initialized = true;
  }
  pthread_mutex_unlock(&lock);
}

int gpu_query_attributes(const struct gpu *gpu, const struct attribute_query *queries, size_t count) {
  int error = 0;
  for (size_t i = 0; i < count && !error; i++)
    error = gpu->driver->api.device_get_attribute(queries[i].value, queries[i].attribute, gpu->handle);
  return error;
}

static bool find_gpu(struct driver *driver, struct device_context context, const struct device **device) {
  for (const struct gpu *gpu = driver->gpus; gpu; gpu = gpu->next)
    if (gpu->context.index == context.index && gpu->context.handle == context.handle) {
      *device = &gpu->device;
      return true;
    }
  return false;
}

static treefft_status add_gpu(struct driver *driver, struct device_context context, const struct device **device) {
  struct gpu *const gpu = malloc(sizeof *gpu);
  if (!gpu)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (a device)");
  *gpu = (struct gpu){.device = {.backend = &driver->backend, .index = context.index, .count = driver->device_count},
                      .driver = driver,
                      .context = context,
                      .next = driver->gpus};
  int error = driver->api.device_get(&gpu->handle, context.index);
  if (!error)
    error = driver->api.device_get_name(gpu->device.name, sizeof gpu->device.name - 1, gpu->handle);
  if (!error)
    error = driver->query_properties(gpu);
  if (error) {
    free(gpu);
    return driver_check_error(driver, error, "query the device's properties");
  }
  gpu->device.supports_function_pointers = target_supports_function_pointers(&gpu->device.profile);
  driver->gpus = gpu;
  *device = &gpu->device;
  return TREEFFT_SUCCESS;
}

treefft_status driver_get_current_device(struct driver *driver, const struct device **device) {
  struct device_context context = {};
  TRY(driver_check_error(driver, driver->ensure_context(&context), "get the current device"));
  if (find_gpu(driver, context, device))
    return TREEFFT_SUCCESS;
  pthread_mutex_lock(&lock);
  const treefft_status status = find_gpu(driver, context, device) ? TREEFFT_SUCCESS : add_gpu(driver, context, device);
  pthread_mutex_unlock(&lock);
  return status;
}

int gpu_query_rates(struct gpu *gpu, int clock_attribute, int memory_clock_attribute, int bus_width_attribute) {
  int32_t kilohertz = 0, memory_kilohertz = 0, bus_bits = 0;
  const struct attribute_query queries[] = {
      {clock_attribute, &kilohertz}, {memory_clock_attribute, &memory_kilohertz}, {bus_width_attribute, &bus_bits}};
  const int error = gpu_query_attributes(gpu, queries, sizeof queries / sizeof *queries);
  struct profile *const profile = &gpu->device.profile;
  const int64_t kilobytes_per_second = (int64_t)memory_kilohertz * profile->memory_transfers_per_clock * (bus_bits / 8);
  profile_set_rates(profile, kilohertz / 1000, (int32_t)(kilobytes_per_second / 1000000));
  return error;
}
