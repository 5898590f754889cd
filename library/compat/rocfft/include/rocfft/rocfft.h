/* rocFFT's interface, provided by treefft.
 *
 * Index 0 of lengths and strides is the fastest dimension. Strides, distances and offsets count elements of their
 * side's type. Forward is exp(-2 pi i jk / n), inverse has the plus sign, and neither normalises. Every destroy
 * function accepts null. */
#ifndef ROCFFT_H
#define ROCFFT_H

#include <stddef.h>

#include "rocfft-version.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ROCFFT_EXPORT __attribute__((visibility("default")))

typedef struct rocfft_plan_t *rocfft_plan;
typedef struct rocfft_plan_description_t *rocfft_plan_description;
typedef struct rocfft_execution_info_t *rocfft_execution_info;
typedef struct rocfft_field_t *rocfft_field;
typedef struct rocfft_brick_t *rocfft_brick;

typedef enum rocfft_status_e {
  rocfft_status_success = 0,
  rocfft_status_failure = 1,
  rocfft_status_invalid_arg_value = 2,
  rocfft_status_invalid_dimensions = 3,
  rocfft_status_invalid_array_type = 4,
  rocfft_status_invalid_strides = 5,
  rocfft_status_invalid_distance = 6,
  rocfft_status_invalid_offset = 7,
  rocfft_status_invalid_work_buffer = 8
} rocfft_status;

typedef enum rocfft_transform_type_e {
  rocfft_transform_type_complex_forward = 0,
  rocfft_transform_type_complex_inverse = 1,
  rocfft_transform_type_real_forward = 2,
  rocfft_transform_type_real_inverse = 3
} rocfft_transform_type;

typedef enum rocfft_precision_e {
  rocfft_precision_single = 0,
  rocfft_precision_double = 1,
  rocfft_precision_half = 2
} rocfft_precision;

typedef enum rocfft_result_placement_e {
  rocfft_placement_inplace = 0,
  rocfft_placement_notinplace = 1
} rocfft_result_placement;

typedef enum rocfft_array_type_e {
  rocfft_array_type_complex_interleaved = 0,
  rocfft_array_type_complex_planar = 1,
  rocfft_array_type_real = 2,
  rocfft_array_type_hermitian_interleaved = 3,
  rocfft_array_type_hermitian_planar = 4,
  rocfft_array_type_unset = 5 /* real or interleaved, as the transform needs */
} rocfft_array_type;

typedef enum rocfft_comm_type_e { rocfft_comm_none = 0, rocfft_comm_mpi = 1 } rocfft_comm_type;

/* Optional, and reference counted: the first setup opens the logs, and the last cleanup closes them. */
ROCFFT_EXPORT rocfft_status rocfft_setup(void);
ROCFFT_EXPORT rocfft_status rocfft_cleanup(void);
/* "major.minor.patch.tweak"; 30 bytes are enough. */
ROCFFT_EXPORT rocfft_status rocfft_get_version_string(char *text, size_t bytes);

/* Plans for the current device. A real transform takes the real side's lengths. `description` is copied, and may be
 * null. On failure *plan is null. */
ROCFFT_EXPORT rocfft_status rocfft_plan_create(rocfft_plan *plan, rocfft_result_placement placement,
                                               rocfft_transform_type transform_type, rocfft_precision precision,
                                               size_t dimensions, const size_t *lengths, size_t batch,
                                               rocfft_plan_description description);
ROCFFT_EXPORT rocfft_status rocfft_plan_destroy(rocfft_plan plan);
/* The size on the current device, which is zero on any device but the plan's. */
ROCFFT_EXPORT rocfft_status rocfft_plan_get_work_buffer_size(rocfft_plan plan, size_t *bytes);
/* Prints the plan's parameters to standard output. */
ROCFFT_EXPORT rocfft_status rocfft_plan_get_print(rocfft_plan plan);

/* Puts the transform on the stream. A planar side has two pointers, real parts first; any other has one. In place,
 * `output` is ignored. `info` may be null. */
ROCFFT_EXPORT rocfft_status rocfft_execute(rocfft_plan plan, void *input[], void *output[], rocfft_execution_info info);

ROCFFT_EXPORT rocfft_status rocfft_plan_description_create(rocfft_plan_description *description);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_destroy(rocfft_plan_description description);
/* Multiplies the output, before any store callback. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_scale_factor(rocfft_plan_description description, double scale);
/* A planar side has two offsets, any other one. A null array or a zero distance keeps the earlier setting. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_data_layout(
    rocfft_plan_description description, rocfft_array_type input_type, rocfft_array_type output_type,
    const size_t *input_offsets, const size_t *output_offsets, size_t input_stride_count, const size_t *input_strides,
    size_t input_distance, size_t output_stride_count, const size_t *output_strides, size_t output_distance);

ROCFFT_EXPORT rocfft_status rocfft_execution_info_create(rocfft_execution_info *info);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_destroy(rocfft_execution_info info);
/* Sets the buffer for the current device. Without one for the plan's device, executions use stream-ordered memory. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_work_buffer(rocfft_execution_info info, void *work, size_t bytes);
/* `stream` is the hipStream_t itself. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_stream(rocfft_execution_info info, void *stream);
/* functions[0] is a device function, with T the side's element type, and data[0] its third or fourth argument:
 *   T load(T *base, size_t offset, void *data, void *unused);
 *   void store(T *base, size_t offset, T value, void *data, void *unused);
 * Null `functions` removes the callback. `shared_bytes` must be zero. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_load_callback(rocfft_execution_info info, void **functions,
                                                                    void **data, size_t shared_bytes);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_store_callback(rocfft_execution_info info, void **functions,
                                                                     void **data, size_t shared_bytes);

/* JIT callbacks: `code` is SPIR-V for amdgcnspirv that defines such a function with C linkage. The name and the code
 * are copied; if either is null, or `code_bytes` is zero, the callback is removed. It receives data[0] of the info. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_load_callback(rocfft_plan_description description,
                                                                      const char *symbol_name, const void *code,
                                                                      size_t code_bytes, size_t shared_bytes);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_store_callback(rocfft_plan_description description,
                                                                       const char *symbol_name, const void *code,
                                                                       size_t code_bytes, size_t shared_bytes);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_load_callback_data(rocfft_execution_info info, void **data,
                                                                         size_t count);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_store_callback_data(rocfft_execution_info info, void **data,
                                                                          size_t count);

/* Transforms over several devices and processes. A brick has the dimensions of the transform and then the batch, which
 * may be omitted if the batch is 1. */
ROCFFT_EXPORT rocfft_status rocfft_brick_create(rocfft_brick *brick, const size_t *lower, const size_t *upper,
                                                const size_t *strides, size_t dimensions, int device);
ROCFFT_EXPORT rocfft_status rocfft_brick_destroy(rocfft_brick brick);
ROCFFT_EXPORT rocfft_status rocfft_field_create(rocfft_field *field);
ROCFFT_EXPORT rocfft_status rocfft_field_destroy(rocfft_field field);
ROCFFT_EXPORT rocfft_status rocfft_field_add_brick(rocfft_field field, rocfft_brick brick);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_add_infield(rocfft_plan_description description,
                                                                rocfft_field field);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_add_outfield(rocfft_plan_description description,
                                                                 rocfft_field field);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_comm(rocfft_plan_description description, rocfft_comm_type type,
                                                             void *communicator);

/* The buffers have treefft's own format: those of AMD's library are refused. */
ROCFFT_EXPORT rocfft_status rocfft_cache_serialize(void **buffer, size_t *bytes);
ROCFFT_EXPORT rocfft_status rocfft_cache_deserialize(const void *buffer, size_t bytes);
ROCFFT_EXPORT rocfft_status rocfft_cache_buffer_free(void *buffer);

/* Not part of rocFFT: the message of the calling thread's last failed call to this interface. */
ROCFFT_EXPORT const char *treefft_rocfft_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
