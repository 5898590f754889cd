/* Binds struct vendor_runtime. It loads no library: a second copy of a runtime would not know the program's streams. */
#include "library/compat/vendor_runtime.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

const struct vendor_runtime *_Atomic vendor_runtime;

static bool bind_functions(struct vendor_runtime *runtime, bool is_hip) {
  const char *const hip_names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so",
                                   nullptr};
  const char *const cuda_names[] = {"libcuda.so.1", nullptr};
  const char *const path = secure_getenv(is_hip ? "TREEFFT_HIP_LIBRARY" : "TREEFFT_CUDA_LIBRARY");
  void *library = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  for (const char *const *name = is_hip ? hip_names : cuda_names; *name && !library; name++)
    library = dlopen(*name, RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return false;
#define BIND(member, hip, cuda) (runtime->member = (typeof(runtime->member))dlsym(library, is_hip ? #hip : #cuda))
  BIND(get_stream_id, hipStreamGetId, cuStreamGetId);
  BIND(create_user_object, hipUserObjectCreate, cuUserObjectCreate);
  BIND(retain_user_object, hipGraphRetainUserObject, cuGraphRetainUserObject);
  return BIND(get_device, hipGetDevice, cuCtxGetDevice) &&
         BIND(synchronize_device, hipDeviceSynchronize, cuCtxSynchronize) &&
         BIND(get_capture_info, hipStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2) &&
         BIND(exchange_capture_mode, hipThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode);
}

void vendor_runtime_bind(const char *backend) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static struct vendor_runtime runtime;
  pthread_mutex_lock(&mutex);
  if (!vendor_runtime && bind_functions(&runtime, strcmp(backend, "hip") == 0))
    vendor_runtime = &runtime;
  pthread_mutex_unlock(&mutex);
}
