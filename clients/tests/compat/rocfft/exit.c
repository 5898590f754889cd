/* Plans are run and destroyed in an exit handler. It is registered before the libraries are first used, so it runs
 * after any handler of theirs, as a C++ static's destructor does. The exit status is the test result. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rocfft/rocfft.h"
#include "treefft/treefft.h"

enum { LENGTH = 64, BATCH = 1024 };

static treefft_plan *plan;
static rocfft_plan drop_in_plan;
static void *memory;
static bool on_cpu;

static void check_condition(bool condition, const char *description) {
  if (condition)
    return;
  fprintf(stderr, "failed: %s (%s; %s)\n", description, treefft_last_error(), treefft_rocfft_last_error());
  _Exit(EXIT_FAILURE);
}

/* Two forward transforms multiply an impulse by LENGTH. */
static void transform_twice(void) {
  static float impulses[BATCH][LENGTH][2] = {{{1}}};
  float amplitude = 0;
  check_condition(!treefft_copy(memory, impulses, sizeof impulses), "copying in");
  check_condition(!treefft_execute(plan, memory, nullptr, nullptr), "treefft_execute");
  check_condition(!rocfft_execute(drop_in_plan, &memory, nullptr, nullptr), "rocfft_execute");
  check_condition(!treefft_copy(&amplitude, memory, sizeof amplitude) && amplitude == LENGTH, "the result");
}

static void run_exit_handler(void) {
  if (on_cpu) /* a GPU's driver has shut down by now */
    transform_twice();
  check_condition(!rocfft_cleanup(), "rocfft_cleanup");
  check_condition(!rocfft_plan_destroy(drop_in_plan), "rocfft_plan_destroy");
  treefft_plan_destroy(plan);
  treefft_free(memory);
}

int main(void) {
  check_condition(!atexit(run_exit_handler), "atexit");
  const treefft_problem problem = {.rank = 1, .shape = {LENGTH}, .batch = BATCH, .in_place = true};
  check_condition(!treefft_plan_create(&plan, &problem, nullptr), "treefft_plan_create");
  check_condition(!rocfft_setup(), "rocfft_setup");
  check_condition(!rocfft_plan_create(&drop_in_plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                                      rocfft_precision_single, 1, problem.shape, BATCH, nullptr),
                  "rocfft_plan_create");
  check_condition(!treefft_allocate(&memory, sizeof(float[BATCH][LENGTH][2])), "treefft_allocate");
  treefft_device_info device = {0};
  check_condition(!treefft_device_get(&device), "treefft_device_get");
  on_cpu = strcmp(device.backend, "cpu") == 0;
  transform_twice();
  return EXIT_SUCCESS;
}
