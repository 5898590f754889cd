/* The state behind a hipfftHandle or a cufftHandle. */
#pragma once

#include "library/compat/hipfft/device_group.h"
#include "library/compat/hipfft/plan_arguments.h"
#include "library/compat/hipfft/process_group.h"
#include "library/compat/hipfft/variants.h"
#include "library/compat/work_area.h"

constexpr int PLAN_PROPERTY_COUNT = 4;

struct jit_callback {
  treefft_linked_callback *code; /* owned; null if there is no callback */
  hipfftXtCallbackType type;
  void *const *data; /* the caller's array, or else the address of `copied_data` */
  void *copied_data;
};

struct hipfftHandle_t {
  int id; /* printed in the log, and the value of a cufftHandle */

  /* Set by the caller. */
  double scale;
  bool no_auto_allocation;
  void *_Atomic stream;
  treefft_callback load_callback, store_callback;
  struct jit_callback jit_callbacks[2];      /* by enum array_role */
  long long properties[PLAN_PROPERTY_COUNT]; /* cuFFT's plan properties */
  struct device_group group;
  struct process_group processes;

  /* Set by planning. */
  treefft_problem problem;
  int device;
  struct plan_variants variants;
  size_t reported_work_bytes; /* callbacks do not change it: the caller may have sized an area before setting them */

  struct work_area work_area;
  _Atomic bool owns_work_area;
  struct graph_buffer_pool graph_buffers;

  /* In-place plans for layouts that the vendors allow only out of place, by direction. Created on first use. */
  treefft_plan *_Atomic lazy_variants[2];
  /* The plans for descriptors, by variant and by the input's split axis. Each owns work memory, so planning creates
   * only the likeliest, and the others are created on first use. Plans over several processes are at SPLIT_BATCH. */
  treefft_distributed_plan *distributed_variants[VARIANT_COUNT][SPLIT_AXIS_COUNT];
  pthread_mutex_t lazy_variant_mutex;
};

static inline bool handle_has_plan(const struct hipfftHandle_t *handle) { return handle->problem.rank != 0; }

/* handle.c */
hipfftResult handle_create(hipfftHandle *handle);
void handle_destroy(hipfftHandle handle);
/* Plans for the devices of handle_set_devices(), or else for the current one. On failure the handle is unchanged. */
hipfftResult handle_make_plan(hipfftHandle handle, const struct hipfft_plan_arguments *arguments);
hipfftResult handle_set_devices(hipfftHandle handle, int count, const int *devices);
/* These write one size for each of the handle's devices. An estimate's `handle` may be null. */
void handle_get_work_sizes(hipfftHandle handle, size_t *work_bytes);
hipfftResult estimate_work_sizes(hipfftHandle handle, const struct hipfft_plan_arguments *arguments,
                                 size_t *work_bytes);
hipfftResult handle_set_work_area(hipfftHandle handle, void *memory);
/* Replaces the plans by those of a problem with other callbacks. */
hipfftResult handle_plan_again(hipfftHandle handle, const treefft_problem *problem);

/* callbacks.c */
/* A null function clears the callback. */
hipfftResult handle_set_callback(hipfftHandle handle, hipfftXtCallbackType type, treefft_callback callback);
/* A null `code` clears the callback. */
hipfftResult handle_set_jit_callback(hipfftHandle handle, hipfftXtCallbackType type,
                                     const treefft_linked_callback *code, void *const *data);
/* Gives the problem the handle's JIT callbacks. Fails if their types do not match its elements. */
hipfftResult handle_apply_jit_callbacks(hipfftHandle handle, treefft_problem *problem);

/* execute.c. `type` is that of the Exec function, or zero for XtExec. */
hipfftResult handle_execute(hipfftHandle handle, hipfftType type, void *input, void *output, int direction);
hipfftResult handle_execute_descriptors(hipfftHandle handle, hipfftType type, hipLibXtDesc *input, hipLibXtDesc *output,
                                        int direction);

/* descriptor.c */
hipfftResult descriptor_create(hipfftHandle handle, hipLibXtDesc **descriptor, int format);
/* Accepts null. */
void descriptor_destroy(hipLibXtDesc *descriptor);
/* Fails unless the descriptor's buffers can hold the array `role` of the handle's plan in the given format. */
hipfftResult descriptor_check(hipfftHandle handle, const hipLibXtDesc *descriptor, int format, enum array_role role,
                              struct array_split *split);
hipfftResult descriptor_copy(hipfftHandle handle, void *destination, void *source, hipfftXtCopyType type);

/* Returns from the calling function, whose exported name is `function_name`, if the handle has a plan. */
#define REQUIRE_NO_PLAN(handle, function_name)                                                                         \
  HIPFFT_TRY(handle_has_plan(handle)                                                                                   \
                 ? HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d already has a plan; call %s before MakePlan",           \
                               (handle)->id, function_name)                                                            \
                 : HIPFFT_SUCCESS)

/* Returns from the calling function unless the handle has a plan. */
#define REQUIRE_PLAN(handle)                                                                                           \
  HIPFFT_TRY(handle_has_plan(handle)                                                                                   \
                 ? HIPFFT_SUCCESS                                                                                      \
                 : HIPFFT_FAIL(HIPFFT_INVALID_PLAN, "handle %d has no plan; call MakePlan first", (handle)->id))
