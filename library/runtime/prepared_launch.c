/* Works out a launch's constant arguments, and the memory that it may access. */
#include "library/runtime/prepared_launch.h"

#include "library/planner/cost/occupancy.h"
#include "shared/layout/layout.h"

/* Binds one of the arrays whose layout the request gives. A callback that does its own access counts from the caller's
 * pointer, so for it the layout's offset is an argument. */
static struct byte_range bind_strided_array(struct prepared_launch *prepared, enum array_slot slot,
                                            const struct operand *operand, const struct strided_array *array) {
  const int64_t element_bytes = (int64_t)array->element_bytes, origin = operand_is_opaque(operand) ? 0 : array->offset;
  prepared->binding[slot].offset_bytes = origin * element_bytes;
  if (operand->callback)
    prepared->arguments[ARGUMENT_CALLBACK_OFFSET + slot].integer = array->offset;
  if (operand->format == FORMAT_COMPLEX && !operand->is_scalar_aligned && !operand_is_opaque(operand))
    prepared->binding[slot].alignment_mask = (uintptr_t)element_bytes - 1;
  return (struct byte_range){(array->begin - origin) * element_bytes, (array->end - origin) * element_bytes};
}

static void bind_slot(struct prepared_launch *prepared, const struct kernel_launch *launch, enum array_slot slot,
                      const treefft_problem *request) {
  static const enum array_role roles[] = {
      [EXECUTION_INPUT] = ARRAY_INPUT, [EXECUTION_OUTPUT] = ARRAY_OUTPUT, [EXECUTION_FILTER] = ARRAY_FILTER};
  const struct region *const region = &launch->region[slot];
  const struct operand *const operand = kernel_program_find_operand(launch->kernel, slot);
  struct byte_range bounds = {0, region->bytes};
  prepared->binding[slot] = (struct array_binding){.array = region->array, .offset_bytes = region->offset};
  if (operand && region->array >= EXECUTION_WINDOW) { /* a packed array that only a lookup reads */
    bounds.end = (operand->last_index + 1) * operand_get_element_bytes(operand);
  } else if (operand && region->array != EXECUTION_WORK) {
    const struct strided_array array = layout_get_array(request, roles[region->array]);
    bounds = bind_strided_array(prepared, slot, operand, &array);
  }
  prepared->bounds[ARGUMENT_POINTER + slot] = bounds;
  if (slot < SLOT_AUXILIARY)
    prepared->bounds[ARGUMENT_IMAGINARY + slot] = bounds;
}

static union ir_argument make_real_argument(const treefft_problem *request, double value) {
  return request->precision == TREEFFT_DOUBLE ? (union ir_argument){.f64 = value}
                                              : (union ir_argument){.f32 = (float)value};
}

static treefft_pass describe_pass(const struct prepared_launch *prepared, const struct schedule *schedule,
                                  int launch_index, const treefft_problem *request) {
  const struct kernel_launch *const launch = &schedule->launch[launch_index];
  const struct operand *const output = kernel_program_find_operand(launch->kernel, SLOT_OUTPUT);
  const struct byte_range written = prepared->bounds[ARGUMENT_POINTER + SLOT_OUTPUT];
  return (treefft_pass){.scheme = launch->name,
                        .index = (size_t)launch_index,
                        .count = (size_t)schedule->launch_count,
                        .traffic_bytes = (size_t)launch->traffic_bytes,
                        .output_bytes = (size_t)(written.end - written.begin),
                        .output_precision =
                            output && output->storage == IR_STORAGE_F32 ? TREEFFT_SINGLE : request->precision};
}

void prepare_launch(struct prepared_launch *prepared, const struct schedule *schedule, int launch_index,
                    const treefft_problem *request) {
  const struct kernel_launch *const launch = &schedule->launch[launch_index];
  const struct loaded_kernel *const kernel = prepared->kernel;
  union ir_argument *const arguments = prepared->arguments;
  prepared->workgroup_count = launch->workgroup_count;
  prepared->max_launch_workgroups =
      get_launch_capacity(&kernel->epoch->device->profile, launch->kernel->config.thread_count);
  for (int slot = 0; slot < SLOT_COUNT; slot++)
    bind_slot(prepared, launch, slot, request);
  for (int b = 0; b < launch->binding_count; b++)
    prepared->bounds[launch->bindings[b].argument] =
        (struct byte_range){launch->bindings[b].begin_bytes, launch->bindings[b].end_bytes};
  prepared->counters_offset = launch->counters.offset;
  prepared->bounds[ARGUMENT_COUNTERS].end = launch->counters.bytes;
  arguments[ARGUMENT_LAST_WORKGROUP].integer =
      launch->workgroup_count - kernel_count_attached_workgroups(&launch->kernel->config) - 1;
  arguments[ARGUMENT_LENGTH].integer = launch->length;
  arguments[ARGUMENT_SIGN] = make_real_argument(request, launch->sign);
  arguments[ARGUMENT_INTERMEDIATE_SCALE] = make_real_argument(request, launch->intermediate_scale);
  for (int part = 0; part < 2; part++)
    arguments[ARGUMENT_SCALE + part] = make_real_argument(request, launch->scale[part]);
  for (int t = 0; t < kernel->table_count; t++) {
    arguments[ARGUMENT_TABLE + t].pointer = kernel->table[t]->memory;
    prepared->bounds[ARGUMENT_TABLE + t].end = (int64_t)kernel->table[t]->bytes;
  }
  prepared->pass = describe_pass(prepared, schedule, launch_index, request);
}
