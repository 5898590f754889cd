/* Random problems through every planner, compared with FFTW in long double. The test is compiled against FFTW's own
 * header, so it also checks that the drop-in has FFTW's constants and signatures. */
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

#include "clients/common/random.h"
#include "clients/tests/assertions.h"
#include "treefft/treefft.h"

#ifdef TEST_SINGLE_PRECISION
#define API(name) fftwf_##name
typedef float real_number;
static const double TOLERANCE = 2e-6;
#else
#define API(name) fftw_##name
typedef double real_number;
static const double TOLERANCE = 4e-15;
#endif
#define REFERENCE(name) fftwl_##name

#ifdef TEST_STAGING
/* Presents the CPU as a GPU, so that the drop-in stages every array. */
/* NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker requires these names. */
treefft_status __real_treefft_device_get(treefft_device_info *), __wrap_treefft_device_get(treefft_device_info *);
treefft_status __wrap_treefft_device_get(treefft_device_info *info) {
  const treefft_status status = __real_treefft_device_get(info);
  info->backend = "hip";
  return status;
}
/* NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage) */
#endif

enum { TRIAL_COUNT = 600, MAX_RANK = 3, MAX_LOOP_RANK = 2, MAX_AXES = MAX_RANK + MAX_LOOP_RANK };
enum transform_kind { KIND_C2C, KIND_R2C, KIND_C2R, KIND_R2R };
enum planner_kind { PLANNER_FIXED_RANK, PLANNER_BASIC, PLANNER_ADVANCED, PLANNER_GURU, PLANNER_GURU64 };
enum { INPUT, OUTPUT };

/* The transformed axes come first, and then the loops. */
struct trial {
  enum transform_kind kind;
  enum planner_kind planner;
  bool is_in_place, has_embed[2];
  int sign, rank, loop_rank, n[MAX_AXES];
  int extents[2][MAX_AXES], strides[2][MAX_AXES], embeds[2][MAX_RANK], element_strides[2];
  fftw_r2r_kind r2r_kinds[MAX_RANK];
};

static uint64_t seed, draw_count;
static int draw_below(int limit) { return (int)(random_bits(seed, draw_count++) % (uint64_t)limit); }

static int get_scalar_count(const struct trial *trial, int side) {
  return trial->kind == KIND_R2R || trial->kind == (side == INPUT ? KIND_R2C : KIND_C2R) ? 1 : 2;
}

/* Nests the axes in a random order, with gaps and negative strides. An input may also overlap itself. */
static void draw_guru_strides(struct trial *trial, int side) {
  const int axis_count = trial->rank + trial->loop_rank;
  int order[MAX_AXES] = {}, span = 1;
  for (int i = 0; i < axis_count; i++) {
    const int j = draw_below(i + 1);
    order[i] = order[j];
    order[j] = i;
  }
  for (int i = 0; i < axis_count; i++) {
    span += draw_below(4) == 0;
    const int stride = side == INPUT && draw_below(8) == 0 ? draw_below(2) : span;
    trial->strides[side][order[i]] = draw_below(4) ? stride : -stride;
    span *= trial->extents[side][order[i]];
  }
}

/* Draws the advanced interface's arguments, and derives the strides that they mean. */
static void draw_row_major_strides(struct trial *trial, int side) {
  const bool is_advanced = trial->planner == PLANNER_ADVANCED;
  const bool is_padded = trial->is_in_place && trial->kind != KIND_R2R && get_scalar_count(trial, side) == 1;
  const bool is_variable = is_advanced && !trial->is_in_place;
  int span = trial->element_strides[side] = is_variable ? (int[]){1, 1, 2, -1, -3}[draw_below(5)] : 1;
  trial->has_embed[side] = is_variable && draw_below(2);
  for (int axis = trial->rank - 1; axis >= 0; axis--) {
    trial->strides[side][axis] = span;
    trial->embeds[side][axis] = trial->extents[side][axis] + (trial->has_embed[side] ? draw_below(3) : 0);
    span *= is_padded && axis == trial->rank - 1 ? 2 * (trial->n[axis] / 2 + 1) : trial->embeds[side][axis];
  }
  trial->strides[side][trial->rank] = is_padded && !trial->rank ? 2 : span;
}

static struct trial draw_trial(void) {
  struct trial trial = {};
  trial.kind = draw_below(4);
  trial.planner = draw_below(5);
  trial.is_in_place = draw_below(2);
  trial.sign = draw_below(2) ? FFTW_FORWARD : FFTW_BACKWARD;
  trial.rank = trial.planner == PLANNER_FIXED_RANK ? 1 + draw_below(MAX_RANK) : draw_below(MAX_RANK + 1);
  trial.loop_rank = trial.planner >= PLANNER_GURU ? draw_below(MAX_LOOP_RANK + 1) : trial.planner == PLANNER_ADVANCED;
  const int max_row_length = draw_below(12) ? 40 : 20000; /* long rows take several kernels and work memory */
  for (int axis = 0; axis < trial.rank + trial.loop_rank; axis++) {
    const int length = trial.n[axis] = 1 + draw_below(axis >= trial.rank ? 3 : trial.rank == 1 ? max_row_length : 7);
    if (axis < trial.rank)
      trial.r2r_kinds[axis] = FFTW_RODFT11 - draw_below(length == 1 ? 7 : 8); /* FFTW_REDFT00 needs length 2 */
    for (int side = INPUT; side <= OUTPUT; side++) {
      const bool is_halved = axis == trial.rank - 1 && get_scalar_count(&trial, side) > get_scalar_count(&trial, !side);
      trial.extents[side][axis] = is_halved ? length / 2 + 1 : length;
    }
  }
  for (int side = INPUT; side <= OUTPUT; side++)
    (trial.planner >= PLANNER_GURU ? draw_guru_strides : draw_row_major_strides)(&trial, side);
  return trial;
}

#define CALL_PLANNER(P, name, ...)                                                                                     \
  (trial->planner == PLANNER_GURU64                                                                                    \
       ? P(plan_guru64_##name)(rank, dims64, trial->loop_rank, dims64 + rank, in, out, __VA_ARGS__)                    \
   : trial->planner == PLANNER_GURU                                                                                    \
       ? P(plan_guru_##name)(rank, dims, trial->loop_rank, dims + rank, in, out, __VA_ARGS__)                          \
   : trial->planner == PLANNER_ADVANCED                                                                                \
       ? P(plan_many_##name)(rank, n, n[rank], in, trial->has_embed[INPUT] ? trial->embeds[INPUT] : nullptr,           \
                             trial->element_strides[INPUT], dims[rank].is, out,                                        \
                             trial->has_embed[OUTPUT] ? trial->embeds[OUTPUT] : nullptr,                               \
                             trial->element_strides[OUTPUT], dims[rank].os, __VA_ARGS__)                               \
       : P(plan_##name)(rank, n, in, out, __VA_ARGS__))

#define CALL_DFT_PLANNER(P, name, ...)                                                                                 \
  (trial->planner != PLANNER_FIXED_RANK ? CALL_PLANNER(P, name, __VA_ARGS__)                                           \
   : rank == 1                          ? P(plan_##name##_1d)(n[0], in, out, __VA_ARGS__)                              \
   : rank == 2                          ? P(plan_##name##_2d)(n[0], n[1], in, out, __VA_ARGS__)                        \
                                        : P(plan_##name##_3d)(n[0], n[1], n[2], in, out, __VA_ARGS__))

#define DEFINE_CREATE_PLAN(function, P)                                                                                \
  static P(plan) function(const struct trial *trial, void *in, void *out, unsigned flags) {                            \
    const int rank = trial->rank, *const n = trial->n;                                                                 \
    const fftw_r2r_kind *const kinds = trial->r2r_kinds;                                                               \
    fftw_iodim dims[MAX_AXES];                                                                                         \
    fftw_iodim64 dims64[MAX_AXES];                                                                                     \
    for (int axis = 0; axis < MAX_AXES; axis++) {                                                                      \
      dims[axis] = (fftw_iodim){n[axis], trial->strides[INPUT][axis], trial->strides[OUTPUT][axis]};                   \
      dims64[axis] = (fftw_iodim64){n[axis], dims[axis].is, dims[axis].os};                                            \
    }                                                                                                                  \
    return trial->kind == KIND_C2C                ? CALL_DFT_PLANNER(P, dft, trial->sign, flags)                       \
           : trial->kind == KIND_R2C              ? CALL_DFT_PLANNER(P, dft_r2c, flags)                                \
           : trial->kind == KIND_C2R              ? CALL_DFT_PLANNER(P, dft_c2r, flags)                                \
           : trial->planner != PLANNER_FIXED_RANK ? CALL_PLANNER(P, r2r, kinds, flags)                                 \
           : rank == 1                            ? P(plan_r2r_1d)(n[0], in, out, kinds[0], flags)                     \
           : rank == 2 ? P(plan_r2r_2d)(n[0], n[1], in, out, kinds[0], kinds[1], flags)                                \
                       : P(plan_r2r_3d)(n[0], n[1], n[2], in, out, kinds[0], kinds[1], kinds[2], flags);               \
  }

DEFINE_CREATE_PLAN(create_plan, API)
DEFINE_CREATE_PLAN(create_reference_plan, REFERENCE)

static void execute_on_new_arrays(const struct trial *trial, API(plan) plan, void *in, void *out) {
  if (trial->kind == KIND_C2C)
    API(execute_dft)(plan, in, out);
  else if (trial->kind == KIND_R2C)
    API(execute_dft_r2c)(plan, in, out);
  else if (trial->kind == KIND_C2R)
    API(execute_dft_c2r)(plan, in, out);
  else
    API(execute_r2r)(plan, in, out);
}

static int count_elements(const struct trial *trial, int side) {
  int count = 1;
  for (int axis = 0; axis < trial->rank + trial->loop_rank; axis++)
    count *= trial->extents[side][axis];
  return count;
}

/* The distance from the array's pointer to one of its scalars, in scalars. */
static int get_scalar_offset(const struct trial *trial, int side, int scalar_index) {
  const int scalar_count = get_scalar_count(trial, side);
  int index = scalar_index / scalar_count, offset = 0;
  for (int axis = 0; axis < trial->rank + trial->loop_rank; axis++) {
    offset += index % trial->extents[side][axis] * trial->strides[side][axis];
    index /= trial->extents[side][axis];
  }
  return offset * scalar_count + scalar_index % scalar_count;
}

/* FFTW refuses many guru layouts in place, and its planner overflows the stack on a few others, so it gets guru
 * problems packed and out of place. The other planners get the same arguments as the drop-in. */
static struct trial make_reference_trial(const struct trial *trial) {
  struct trial reference = *trial;
  if (trial->planner < PLANNER_GURU)
    return reference;
  reference.is_in_place = false;
  for (int side = INPUT; side <= OUTPUT; side++)
    for (int axis = trial->rank + trial->loop_rank - 1, stride = 1; axis >= 0; axis--) {
      reference.strides[side][axis] = stride;
      stride *= trial->extents[side][axis];
    }
  return reference;
}

static void run_trial(const struct trial *trial) {
  int scalar_counts[2], radius = 2;
  for (int side = INPUT; side <= OUTPUT; side++) {
    scalar_counts[side] = count_elements(trial, side) * get_scalar_count(trial, side);
    radius = (int)fmax(radius, scalar_counts[side]);
    for (int i = 0; i < scalar_counts[side]; i++)
      radius = (int)fmax(radius, abs(get_scalar_offset(trial, side, i)) + 2);
  }
  /* One buffer holds both arrays. An odd radius gives complex arrays that are aligned only to a scalar. */
  const int length = 4 * radius, input = radius, output = trial->is_in_place ? radius : 3 * radius;
  real_number *const data = API(alloc_real)((size_t)length), *const original = API(alloc_real)((size_t)length);
  long double *const reference_data = REFERENCE(alloc_real)((size_t)length);
  for (int i = 0; i < length; i++)
    data[i] = original[i] = (real_number)(random_unit(seed, draw_count++) - 0.5);

  const struct trial reference = make_reference_trial(trial);
  long double *const reference_input = reference_data + input, *const reference_output =
                                                                   reference_data +
                                                                   (reference.is_in_place ? input : 3 * radius);
  for (int i = 0; i < scalar_counts[INPUT]; i++)
    reference_input[get_scalar_offset(&reference, INPUT, i)] = data[input + get_scalar_offset(trial, INPUT, i)];
  fftwl_plan reference_plan = create_reference_plan(&reference, reference_input, reference_output, FFTW_ESTIMATE);
  assert_non_null(reference_plan);
  fftwl_execute(reference_plan);
  fftwl_destroy_plan(reference_plan);

  const bool uses_new_arrays = draw_below(2);
  real_number *const planned = uses_new_arrays ? original : data;
  const unsigned flags = (unsigned[]){FFTW_MEASURE, FFTW_ESTIMATE, FFTW_PRESERVE_INPUT}[draw_below(3)];
  API(plan) plan = create_plan(trial, planned + input, planned + output, flags);
  if (!plan)
    fail_msg("seed %d: the plan is NULL", (int)seed);
  assert_memory_equal(data, original, (size_t)length * sizeof *data);
  if (uses_new_arrays)
    execute_on_new_arrays(trial, plan, data + input, data + output);
  else
    API(execute)(plan);
  API(destroy_plan)(plan);

  long double squared_error = 0, squared_norm = scalar_counts[OUTPUT] / 12.0;
  for (int i = 0; i < scalar_counts[OUTPUT]; i++) {
    const int offset = get_scalar_offset(trial, OUTPUT, i);
    const long double expected = reference_output[get_scalar_offset(&reference, OUTPUT, i)];
    squared_error += powl(data[output + offset] - expected, 2);
    squared_norm += expected * expected;
    data[output + offset] = original[output + offset];
  }
  if (!(sqrtl(squared_error / squared_norm) <= TOLERANCE))
    fail_msg("seed %d: the relative error is %Lg", (int)seed, sqrtl(squared_error / squared_norm));
  for (int i = 0; trial->is_in_place && i < scalar_counts[INPUT]; i++)
    data[input + get_scalar_offset(trial, INPUT, i)] = original[input + get_scalar_offset(trial, INPUT, i)];
  for (int i = 0; i < length; i++)
    if (data[i] != original[i])
      fail_msg("seed %d: scalar %d, which is outside the output, was overwritten", (int)seed, i);
  API(free)(data);
  API(free)(original);
  fftwl_free(reference_data);
}

static void test_plans_match_fftw(void **) {
  for (seed = 1; seed <= TRIAL_COUNT; seed++) {
    draw_count = 0;
    const struct trial trial = draw_trial();
    run_trial(&trial);
  }
  fftwl_cleanup();
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_plans_match_fftw)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
