/* The CPU's implementation of struct backend. Every operation is synchronous, so streams have no state. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "library/backend/cpu/sanitizer/sanitizer.h"
#include "library/backend/cpu/settings.h"
#include "shared/support/error.h"

enum { ALIGNMENT = 256, HUGE_PAGE_BYTES = 2 << 20, MAX_PROFILES = 64 };

/* Unlike sysconf(), this includes the reclaimable page cache. Returns zero if the size is unknown. */
static size_t read_available_bytes(void) {
  static const char key[] = "MemAvailable:";
  FILE *const file = fopen("/proc/meminfo", "re");
  if (!file)
    return 0;
  size_t bytes = 0;
  for (char line[128]; !bytes && fgets(line, sizeof line, file);)
    if (strncmp(line, key, sizeof key - 1) == 0)
      bytes = (size_t)strtoull(line + sizeof key - 1, nullptr, 10) * 1024;
  (void)fclose(file);
  return bytes;
}

static treefft_status get_memory_info(const struct device *, size_t *free_bytes, size_t *total_bytes) {
  const long page = sysconf(_SC_PAGESIZE);
  const long free_pages = sysconf(_SC_AVPHYS_PAGES);
  const long total = sysconf(_SC_PHYS_PAGES);
  if (page < 0 || free_pages < 0 || total < 0)
    return FAIL(TREEFFT_DEVICE_ERROR, "sysconf() cannot report the size of physical memory");
  const size_t available = read_available_bytes();
  *free_bytes = available ? available : (size_t)free_pages * (size_t)page;
  *total_bytes = (size_t)total * (size_t)page;
  return TREEFFT_SUCCESS;
}

static treefft_status allocate_memory(const struct device *, size_t bytes, void **memory) {
  *memory = nullptr;
  const bool huge = bytes >= 2 * (size_t)HUGE_PAGE_BYTES;
  if (bytes > PTRDIFF_MAX || posix_memalign(memory, huge ? HUGE_PAGE_BYTES : ALIGNMENT, bytes ? bytes : 1) != 0)
    return FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", bytes);
  /* Huge pages reduce TLB misses in strided passes, and page faults in new work memory. Failure is harmless. */
  if (huge)
    (void)madvise(*memory, bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return TREEFFT_SUCCESS;
}

static void release_memory(const struct device *, void *memory) { free(memory); }

static treefft_status allocate_on_stream(const struct device *device, size_t bytes, void *, void **memory) {
  return allocate_memory(device, bytes, memory);
}

static treefft_status release_on_stream(const struct device *device, void *memory, void *) {
  release_memory(device, memory);
  return TREEFFT_SUCCESS;
}

static treefft_status copy_memory(const struct device *, void *to, const void *from, size_t bytes) {
  if (bytes)
    memmove(to, from, bytes);
  return TREEFFT_SUCCESS;
}

static treefft_status copy_on_stream(const struct device *device, void *to, const void *from, size_t bytes, void *) {
  return copy_memory(device, to, from, bytes);
}

static void discard_memory(const struct device *device, void *memory, size_t bytes) {
  if (device->checked)
    poison_memory(memory, bytes);
}

/* An event holds the time at which it was recorded. A stream uses the same allocation, only to get a unique address. */
static treefft_status create_handle(const struct device *, void **handle) {
  *handle = calloc(1, sizeof(struct timespec));
  return *handle ? TREEFFT_SUCCESS
                 : FAIL(TREEFFT_OUT_OF_MEMORY, "out of host memory (%zu bytes)", sizeof(struct timespec));
}

static treefft_status skip_synchronization(const struct device *, void *) { return TREEFFT_SUCCESS; }

static treefft_status record_event(const struct device *, void *event, void *) {
  return clock_gettime(CLOCK_MONOTONIC, event) == 0
             ? TREEFFT_SUCCESS
             : FAIL(TREEFFT_DEVICE_ERROR, "clock_gettime(CLOCK_MONOTONIC) failed");
}

static treefft_status get_elapsed_seconds(const struct device *, void *start, void *stop, double *seconds) {
  const struct timespec *const from = start;
  const struct timespec *const to = stop;
  *seconds = (double)(to->tv_sec - from->tv_sec) + 1e-9 * (double)(to->tv_nsec - from->tv_nsec);
  return TREEFFT_SUCCESS;
}

static const struct backend backend = {.name = "cpu",
                                       .get_memory_info = get_memory_info,
                                       .allocate = allocate_memory,
                                       .release = release_memory,
                                       .allocate_on_stream = allocate_on_stream,
                                       .release_on_stream = release_on_stream,
                                       .copy = copy_memory,
                                       .copy_on_stream = copy_on_stream,
                                       .allocate_pinned = allocate_memory,
                                       .release_pinned = release_memory,
                                       .discard = discard_memory,
                                       .stream_create = create_handle,
                                       .stream_destroy = release_memory,
                                       .synchronize = skip_synchronization,
                                       .event_create = create_handle,
                                       .event_destroy = release_memory,
                                       .event_record = record_event,
                                       .event_synchronize = skip_synchronization,
                                       .event_get_elapsed_seconds = get_elapsed_seconds,
                                       .compile = module_compile,
                                       .load = module_load,
                                       .unload = module_unload,
                                       .launch = module_launch};

static struct device devices[MAX_CPU_DEVICES][MAX_PROFILES][2];

static thread_local int selected_index;

static void describe_device(struct device *device, int index, const struct profile *profile, bool checked) {
  *device = (struct device){&backend,
                            index,
                            cpu_get_settings()->device_count,
                            .profile = *profile,
                            .checked = checked,
                            .supports_function_pointers = true};
  const bool has_gpu_profile = profile->vendor != VENDOR_CPU;
  (void)snprintf(device->name, sizeof device->name, "CPU%s%s%s", has_gpu_profile ? " with the profile of " : "",
                 has_gpu_profile ? profile->name : "", checked ? ", checked" : "");
}

static void describe_devices(void) {
  for (int index = 0; index < cpu_get_settings()->device_count; index++)
    for (size_t i = 0; i < MAX_PROFILES && profile_get_builtin(i); i++)
      for (int checked = 0; checked < 2; checked++)
        describe_device(&devices[index][i][checked], index, profile_get_builtin(i), checked);
}

/* With an invalid setting any index can be selected, so that the error is the one from cpu_device(), which names the
 * cause. */
int cpu_device_count(void) { return cpu_get_settings()->error[0] ? MAX_CPU_DEVICES : cpu_get_settings()->device_count; }

void cpu_device_select(int index) { selected_index = index; }

treefft_status cpu_device(const char *profile, bool checked, const struct device **device) {
  if (cpu_get_settings()->error[0])
    return FAIL(TREEFFT_INVALID_ARGUMENT, "%s", cpu_get_settings()->error);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, describe_devices);
  const char *const name = profile ? profile : "cpu";
  for (size_t i = 0; i < MAX_PROFILES && profile_get_builtin(i); i++)
    if (strcmp(profile_get_builtin(i)->name, name) == 0) {
      *device = &devices[selected_index][i][checked];
      return TREEFFT_SUCCESS;
    }
  error_record("unknown profile \"%.64s\"; the known ones are", name);
  for (size_t i = 0; profile_get_builtin(i); i++)
    if (profile_find(profile_get_builtin(i)->name) == profile_get_builtin(i))
      error_record("%s%s %s", error_get_message(), i ? "," : "", profile_get_builtin(i)->name);
  return TREEFFT_INVALID_ARGUMENT;
}
