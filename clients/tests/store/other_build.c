/* The library with another build hash. It succeeds if it has to generate the kernel for length 60 or, given an
 * argument, if planning fails with a message that contains it. */
#include <stdlib.h>
#include <string.h>

#include "library/runtime/compile/kernel_binary.h"

const char library_source_hash[] = "another build";

static void record_generation(void *generated, const char *, const char *) { *(bool *)generated = true; }

int main(int argc, char **argv) {
  bool generated = false;
  treefft_plan *plan = nullptr;
  const treefft_status status =
      treefft_plan_create(&plan, &(treefft_problem){.rank = 1, .shape = {60}, .in_place = true},
                          &(treefft_options){.on_source = record_generation, .context = &generated});
  treefft_plan_destroy(plan);
  if (argc > 1)
    return status && strstr(treefft_last_error(), argv[1]) ? EXIT_SUCCESS : EXIT_FAILURE;
  return !status && generated ? EXIT_SUCCESS : EXIT_FAILURE;
}
