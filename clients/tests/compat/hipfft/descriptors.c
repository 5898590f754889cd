/* Plans on several devices, against the same transform on one device. */
#include <math.h>

#include "clients/tests/compat/hipfft/support.h"
#include "treefft/treefft.h"

enum { MAX_SCALARS = 4096 };
enum { INPUT, OUTPUT, NATURAL, SHUFFLED, INPUT_SHUFFLED_1D };

static alignas(16) double input[MAX_SCALARS], expected[MAX_SCALARS], actual[MAX_SCALARS];

struct transform {
  hipfftType type;
  int rank, lengths[3], batch;
};

static void fill_input(void) {
  for (int i = 0; i < MAX_SCALARS; i++)
    input[i] = sin(1.0 + i * i);
}

/* The devices are not in ascending order, and the first is not the current one. */
static hipfftHandle create_group_handle(int device_count) {
  hipfftHandle plan = create_handle();
  assert_success(hipfftXtSetGPUs(plan, device_count, INTS(2, 0, 3, 1)));
  return plan;
}

static hipfftHandle make_plan(hipfftHandle plan, struct transform transform) {
  assert_success(hipfftMakePlanMany(plan, transform.rank, transform.lengths, nullptr, 1, 0, nullptr, 1, 0,
                                    transform.type, transform.batch, nullptr));
  return plan;
}

static hipLibXtDesc *create_descriptor(hipfftHandle plan, int format) {
  hipLibXtDesc *descriptor = nullptr;
  assert_success(hipfftXtMalloc(plan, &descriptor, format));
  return descriptor;
}

static void assert_output_matches(struct transform transform, bool in_place) {
  const int length = transform.lengths[transform.rank - 1], padded_length = 2 * (length / 2 + 1);
  const int row_scalars = transform.type == HIPFFT_Z2Z   ? 2 * length
                          : transform.type == HIPFFT_D2Z ? padded_length
                                                         : length;
  const int row_stride = transform.type == HIPFFT_Z2D && in_place ? padded_length : row_scalars;
  int row_count = transform.batch;
  for (int axis = 0; axis < transform.rank - 1; axis++)
    row_count *= transform.lengths[axis];
  for (int row = 0; row < row_count; row++)
    for (int i = row * row_stride; i < row * row_stride + row_scalars; i++)
      assert_true(fabs(actual[i] - expected[i]) < 1e-11);
}

static void check_transform(int device_count, struct transform transform, int direction, int format,
                            int result_format) {
  const bool in_place = result_format != OUTPUT;
  fill_input();
  memcpy(expected, input, sizeof input);
  hipfftHandle plan = make_plan(create_handle(), transform);
  assert_success(hipfftXtExec(plan, in_place ? expected : input, expected, direction));
  assert_success(hipfftDestroy(plan));

  plan = make_plan(create_group_handle(device_count), transform);
  hipLibXtDesc *const source = create_descriptor(plan, format), *const result =
                                                                    in_place ? source : create_descriptor(plan, OUTPUT);
  assert_success(hipfftXtMemcpy(plan, source, input, HIPFFT_COPY_HOST_TO_DEVICE));
  assert_success(hipfftXtExecDescriptor(plan, source, result, direction));
  assert_int_equal(result->subFormat, result_format);
  memset(actual, 0, sizeof actual);
  assert_success(hipfftXtMemcpy(plan, actual, result, HIPFFT_COPY_DEVICE_TO_HOST));
  assert_output_matches(transform, in_place);
  assert_success(hipfftDestroy(plan));
  assert_success(hipfftXtFree(source));
  assert_success(hipfftXtFree(in_place ? nullptr : result));
  treefft_device_info device;
  assert_success(treefft_device_get(&device));
  assert_int_equal(device.index, 0);
}

static void test_single_transforms_change_format(void **) {
  for (int count = 1; count <= 4; count++) {
    for (int rank = 1; rank <= 3; rank++) {
      const struct transform transform = {HIPFFT_Z2Z, rank, {rank == 1 ? 60 : 7, 10, 6}, 1};
      check_transform(count, transform, HIPFFT_FORWARD, NATURAL, SHUFFLED);
      check_transform(count, transform, HIPFFT_BACKWARD, rank == 1 ? INPUT_SHUFFLED_1D : SHUFFLED, NATURAL);
    }
    check_transform(count, (struct transform){HIPFFT_D2Z, 2, {7, 9}, 1}, HIPFFT_FORWARD, NATURAL, SHUFFLED);
    check_transform(count, (struct transform){HIPFFT_Z2D, 2, {7, 10}, 1}, HIPFFT_BACKWARD, SHUFFLED, NATURAL);
    for (int format = NATURAL; format <= SHUFFLED; format++) {
      check_transform(count, (struct transform){HIPFFT_D2Z, 3, {3, 5, 8}, 1}, HIPFFT_FORWARD, format,
                      NATURAL + SHUFFLED - format);
      check_transform(count, (struct transform){HIPFFT_Z2D, 3, {5, 2, 7}, 1}, HIPFFT_BACKWARD, format,
                      NATURAL + SHUFFLED - format);
    }
  }
}

static void test_batches_keep_format(void **) {
  static const hipfftType types[] = {HIPFFT_Z2Z, HIPFFT_D2Z, HIPFFT_Z2D};
  for (int type = 0; type < 3; type++)
    for (int rank = 1; rank <= 3; rank++) {
      const struct transform transform = {types[type], rank, {6, 5, 4}, 1 + 2 * rank};
      check_transform(4, transform, HIPFFT_BACKWARD, INPUT, OUTPUT);
      check_transform(4, transform, HIPFFT_FORWARD, NATURAL, NATURAL);
    }
}

/* Programs read and write the buffers in their own kernels, so their layout is part of the interface. */
static void test_buffers_have_the_vendors_layout(void **) {
  hipfftComplex array[3][5];
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 5; column++)
      array[row][column] = (hipfftComplex){(float)row, (float)column};
  hipfftHandle plan = make_plan(create_group_handle(2), (struct transform){HIPFFT_C2C, 2, {3, 5}, 1});
  hipLibXtDesc *const natural = create_descriptor(plan, NATURAL), *const shuffled = create_descriptor(plan, SHUFFLED);
  assert_int_equal(natural->descriptor->nGPUs, 2);
  assert_memory_equal(natural->descriptor->GPUs, INTS(2, 0), 2 * sizeof(int));
  assert_success(hipfftXtMemcpy(plan, shuffled, array, HIPFFT_COPY_HOST_TO_DEVICE));
  for (size_t row = 0; row < 3; row++) {
    assert_memory_equal((hipfftComplex *)shuffled->descriptor->data[0] + 3 * row, &array[row][0], 3 * sizeof **array);
    assert_memory_equal((hipfftComplex *)shuffled->descriptor->data[1] + 2 * row, &array[row][3], 2 * sizeof **array);
  }
  assert_success(hipfftXtMemcpy(plan, natural, shuffled, HIPFFT_COPY_DEVICE_TO_DEVICE));
  assert_memory_equal(natural->descriptor->data[0], array[0], 2 * sizeof *array);
  assert_memory_equal(natural->descriptor->data[1], array[2], sizeof *array);

  assert_success(hipfftXtExecDescriptorC2C(plan, natural, natural, HIPFFT_FORWARD));
  assert_success(hipfftXtExecDescriptorC2C(plan, natural, natural, HIPFFT_BACKWARD));
  assert_true(fabsf(((hipfftComplex *)natural->descriptor->data[1])[4].y - 15 * 4) < 1e-3F);
  assert_success(hipfftXtFree(natural));
  assert_success(hipfftXtFree(shuffled));
  assert_success(hipfftDestroy(plan));
}

static void test_real_plans_share_a_descriptor(void **) {
  float array[4][6] = {[3][2] = 1};
  hipfftHandle forward = make_plan(create_group_handle(3), (struct transform){HIPFFT_R2C, 2, {4, 4}, 1});
  hipfftHandle inverse = make_plan(create_group_handle(3), (struct transform){HIPFFT_C2R, 2, {4, 4}, 1});
  hipLibXtDesc *const data = create_descriptor(forward, NATURAL);
  assert_success(hipfftXtMemcpy(forward, data, array, HIPFFT_COPY_HOST_TO_DEVICE));
  assert_error(hipfftXtExecDescriptorC2R(inverse, data, data), HIPFFT_NOT_SUPPORTED, "rows of the real output");
  assert_success(hipfftXtExecDescriptorR2C(forward, data, data));
  assert_success(hipfftXtExecDescriptorC2R(inverse, data, data));
  assert_success(hipfftXtMemcpy(inverse, array, data, HIPFFT_COPY_DEVICE_TO_HOST));
  assert_true(array[3][2] == 16 && array[3][1] == 0);
  assert_success(hipfftXtFree(data));
  assert_success(hipfftDestroy(forward));
  assert_success(hipfftDestroy(inverse));
}

static void test_work_sizes_are_arrays(void **) {
  size_t sizes[3][4] = {{1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}};
  hipfftHandle plan = create_group_handle(3);
  assert_success(hipfftSetAutoAllocation(plan, false));
  assert_success(hipfftGetSize2d(plan, 8, 8, HIPFFT_C2C, sizes[0]));
  assert_success(hipfftMakePlan2d(plan, 8, 8, HIPFFT_C2C, sizes[1]));
  assert_success(hipfftGetSize(plan, sizes[2]));
  for (int i = 0; i < 3; i++)
    assert_memory_equal(sizes[i], ((size_t[]){0, 0, 0, 1}), sizeof *sizes);
  assert_success(hipfftXtSetWorkArea(plan, (void *[3]){}));
  assert_error(hipfftXtSetWorkArea(plan, nullptr), HIPFFT_INVALID_VALUE, "NULL");
  assert_success(hipfftDestroy(plan));
}

static void test_group_of_one_device_also_takes_pointers(void **) {
  hipfftComplex data[4] = {{3, 0}};
  hipfftHandle plan = make_plan(create_group_handle(1), (struct transform){HIPFFT_C2C, 1, {4}, 1});
  assert_success(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
  assert_true(data[3].x == 3);
  assert_success(hipfftDestroy(plan));
}

static void test_planning_rejects_invalid_groups(void **) {
  hipLibXtDesc *descriptor = nullptr;
  hipfftHandle plan = create_handle();
  assert_error(hipfftXtSetGPUs(plan, 0, INTS(0)), HIPFFT_INVALID_VALUE, "count is 0");
  assert_error(hipfftXtSetGPUs(plan, 65, INTS(0)), HIPFFT_INVALID_VALUE, "count is 65");
  assert_error(hipfftXtSetGPUs(plan, 2, nullptr), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftXtSetGPUs(plan, 2, INTS(1, 1)), HIPFFT_INVALID_VALUE, "both 1");
  assert_error(hipfftXtSetGPUs(plan, 2, INTS(0, 4)), HIPFFT_INVALID_DEVICE, "devices[1] is 4");
  assert_success(hipfftMakePlan2d(plan, 8, 8, HIPFFT_C2C, nullptr));
  assert_error(hipfftXtSetGPUs(plan, 2, INTS(0, 1)), HIPFFT_INVALID_PLAN, "before MakePlan");
  assert_error(hipfftXtMalloc(plan, &descriptor, HIPFFT_XT_FORMAT_INPLACE), HIPFFT_INVALID_PLAN, "without XtSetGPUs");
  assert_success(hipfftDestroy(plan));

  plan = create_group_handle(2);
  assert_error(hipfftXtMalloc(plan, &descriptor, HIPFFT_XT_FORMAT_INPLACE), HIPFFT_INVALID_PLAN, "has no plan");
  assert_error(hipfftMakePlan1d(plan, 64, HIPFFT_R2C, 1, nullptr), HIPFFT_NOT_SUPPORTED, "real 1D");
  assert_error(hipfftMakePlanMany(plan, 4, INTS(2, 2, 2, 2), nullptr, 1, 0, nullptr, 1, 0, HIPFFT_C2C, 2, nullptr),
               HIPFFT_NOT_SUPPORTED, "rank is 4");
  assert_error(hipfftMakePlanMany(plan, 1, INTS(8), INTS(8), 2, 16, INTS(8), 1, 8, HIPFFT_C2C, 2, nullptr),
               HIPFFT_NOT_SUPPORTED, "stride of 16");
  /* These embeds describe rows without padding. */
  assert_success(hipfftMakePlanMany(plan, 1, INTS(8), INTS(8), 1, 8, INTS(5), 1, 5, HIPFFT_R2C, 2, nullptr));
  assert_error(hipfftXtMalloc(plan, &descriptor, HIPFFT_XT_FORMAT_INPLACE), HIPFFT_NOT_SUPPORTED, "default of 10");
  assert_error(hipfftXtMalloc(plan, &descriptor, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED), HIPFFT_NOT_SUPPORTED,
               "format is 3");
  assert_error(hipfftXtClearCallback(plan, HIPFFT_CB_LD_REAL), HIPFFT_NOT_SUPPORTED, "callback");
  hipLibXtDesc *const real = create_descriptor(plan, INPUT), *const spectrum = create_descriptor(plan, OUTPUT);
  assert_error(hipfftXtMemcpy(plan, spectrum, real, HIPFFT_COPY_DEVICE_TO_DEVICE), HIPFFT_INVALID_VALUE,
               "holds 64 bytes");
  assert_error(hipfftXtExecDescriptorR2C(plan, spectrum, spectrum), HIPFFT_INVALID_VALUE, "different descriptors");
  assert_success(hipfftXtFree(real));
  assert_success(hipfftXtFree(spectrum));
  assert_success(hipfftDestroy(plan));
}

static void test_execution_rejects_invalid_descriptors(void **) {
  hipfftHandle plan = make_plan(create_group_handle(2), (struct transform){HIPFFT_Z2Z, 2, {8, 8}, 1});
  hipLibXtDesc *const data = create_descriptor(plan, NATURAL), *const other = create_descriptor(plan, NATURAL);
  assert_error(hipfftXtExec(plan, input, input, -1), HIPFFT_INVALID_PLAN, "XtExecDescriptor");
  assert_error(hipfftXtExecDescriptorZ2Z(plan, data, nullptr, -1), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftXtExecDescriptorZ2Z(plan, data, data, 0), HIPFFT_INVALID_VALUE, "direction");
  assert_error(hipfftXtExecDescriptorD2Z(plan, data, data), BY_FRONTEND(HIPFFT_INVALID_PLAN, HIPFFT_INVALID_VALUE),
               "type");
  assert_error(hipfftXtExecDescriptorZ2Z(plan, data, other, -1), HIPFFT_INVALID_VALUE, "the same descriptor");
  assert_error(hipfftXtMemcpy(plan, data, nullptr, HIPFFT_COPY_HOST_TO_DEVICE), HIPFFT_INVALID_VALUE, "NULL");
  assert_error(hipfftXtMemcpy(plan, data, input, HIPFFT_COPY_UNDEFINED), HIPFFT_INVALID_VALUE, "copy type");
  hipXtDesc buffers = *data->descriptor;
  hipLibXtDesc copy = {.descriptor = &buffers, .subFormat = NATURAL};
  buffers.size[1]--;
  assert_error(hipfftXtExecDescriptorZ2Z(plan, &copy, &copy, -1), HIPFFT_INVALID_VALUE, "has 511 bytes");
  buffers.GPUs[0] = 1;
  assert_error(hipfftXtMemcpy(plan, &copy, input, HIPFFT_COPY_HOST_TO_DEVICE), HIPFFT_INVALID_VALUE, "on device 1");
  buffers.nGPUs = 1;
  assert_error(hipfftXtMemcpy(plan, actual, &copy, HIPFFT_COPY_DEVICE_TO_HOST), HIPFFT_INVALID_VALUE, "has 1 devices");
  assert_int_equal(data->subFormat, NATURAL);
  assert_success(hipfftXtFree(data));
  assert_success(hipfftXtFree(other));
  assert_success(hipfftDestroy(plan));
}

int main(void) {
  setenv("TREEFFT_CPU_DEVICES", "4", true);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_single_transforms_change_format),
                                     cmocka_unit_test(test_batches_keep_format),
                                     cmocka_unit_test(test_buffers_have_the_vendors_layout),
                                     cmocka_unit_test(test_real_plans_share_a_descriptor),
                                     cmocka_unit_test(test_work_sizes_are_arrays),
                                     cmocka_unit_test(test_group_of_one_device_also_takes_pointers),
                                     cmocka_unit_test(test_planning_rejects_invalid_groups),
                                     cmocka_unit_test(test_execution_rejects_invalid_descriptors)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
