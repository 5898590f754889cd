/* Loads a vendor plugin, which is found through the clients' $ORIGIN-relative run path. */
#include "clients/common/vendor_plugin/vendor_plugin.h"

#include <dlfcn.h>
#include <stdio.h>

#include "clients/common/status.h"

treefft_status vendor_plugin_open(const treefft_device_info *device, const struct vendor_plugin **plugin) {
  char name[64];
  snprintf(name, sizeof name, "libtreefft-glue-%s.so", device->backend);
  void *library = dlopen(name, RTLD_NOW);
  *plugin = library ? dlsym(library, VENDOR_PLUGIN_SYMBOL) : nullptr;
  return *plugin ? wrap_plugin_error((*plugin)->use_device(device->index)) : FAIL(TREEFFT_UNSUPPORTED, "%s", dlerror());
}
