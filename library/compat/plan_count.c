/* Each plan is one appending write, so the count covers all threads and child processes, and survives a crash. */
#include "library/compat/plan_count.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void plan_count_record(const char *drop_in_name) {
  const char *const path = secure_getenv("TREEFFT_PLAN_COUNT_FILE");
  const int descriptor = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (descriptor < 0)
    return;
  dprintf(descriptor, "%s\n", drop_in_name);
  close(descriptor);
}
