/* FFTW's plans for the reference: in long double for double precision, and in double for the others. */
#include "clients/common/reference/extended_array.h"

#include <fftw3.h>
#include <pthread.h>
#include <string.h>

#include "clients/common/status.h"
#include "shared/support/parallel.h"

enum { MIN_THREADED_ELEMENTS = 1 << 16 };

/* FFTW has a planner for each precision, and neither is thread-safe. */
static pthread_mutex_t planner_locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static bool is_long_double(const struct extended_array *extended) {
  return extended->array.layout.scalar_bytes != sizeof(double);
}

static void destroy_plan(struct extended_array *extended) {
  if (!extended->plan)
    return;
  const bool long_double = is_long_double(extended);
  pthread_mutex_lock(&planner_locks[long_double]);
  if (long_double)
    fftwl_destroy_plan(extended->plan);
  else
    fftw_destroy_plan(extended->plan);
  pthread_mutex_unlock(&planner_locks[long_double]);
  extended->plan = nullptr;
}

struct guru_dimensions {
  int rank, loop_count;
  fftw_iodim64 transformed[ARRAY_MAX_RANK], looped[ARRAY_MAX_RANK];
  fftw_r2r_kind kinds[ARRAY_MAX_RANK];
};

static struct guru_dimensions get_guru_dimensions(const struct extended_array *extended) {
  static const fftw_r2r_kind kinds[] = {[TREEFFT_DCT1] = FFTW_REDFT00, [TREEFFT_DCT2] = FFTW_REDFT10,
                                        [TREEFFT_DCT3] = FFTW_REDFT01, [TREEFFT_DCT4] = FFTW_REDFT11,
                                        [TREEFFT_DST1] = FFTW_RODFT00, [TREEFFT_DST2] = FFTW_RODFT10,
                                        [TREEFFT_DST3] = FFTW_RODFT01, [TREEFFT_DST4] = FFTW_RODFT11};
  const struct array_layout *layout = &extended->array.layout;
  struct guru_dimensions dimensions = {0};
  for (int axis = 0; axis < layout->rank; axis++) {
    const int64_t stride = layout->strides[axis] / layout->parts;
    const fftw_iodim64 dimension = {layout->extents[axis], stride, stride};
    if (layout->axes >> axis & 1) {
      dimensions.kinds[dimensions.rank] = kinds[extended->types[axis]];
      dimensions.transformed[dimensions.rank++] = dimension;
    } else {
      dimensions.looped[dimensions.loop_count++] = dimension;
    }
  }
  return dimensions;
}

/* FFTW has the same functions for each precision, under the prefix X. FFTW_ESTIMATE does not overwrite the data. */
#define DEFINE_PLANNER(X)                                                                                              \
  static void *plan_with_##X(const struct extended_array *extended, int threads) {                                     \
    const struct guru_dimensions guru = get_guru_dimensions(extended);                                                 \
    void *values = extended->array.data;                                                                               \
    if (!X##_init_threads())                                                                                           \
      return nullptr;                                                                                                  \
    X##_plan_with_nthreads(threads);                                                                                   \
    if (extended->array.layout.parts == 1)                                                                             \
      return X##_plan_guru64_r2r(guru.rank, guru.transformed, guru.loop_count, guru.looped, values, values,            \
                                 guru.kinds, FFTW_ESTIMATE);                                                           \
    return X##_plan_guru64_dft(guru.rank, guru.transformed, guru.loop_count, guru.looped, values, values,              \
                               FFTW_FORWARD, FFTW_ESTIMATE);                                                           \
  }
DEFINE_PLANNER(fftw)
DEFINE_PLANNER(fftwl)

treefft_status extended_array_transform(struct extended_array *extended, int threads) {
  const bool long_double = is_long_double(extended);
  if (!extended->plan) {
    threads = extended->array.layout.count < MIN_THREADED_ELEMENTS ? 1 : threads;
    pthread_mutex_lock(&planner_locks[long_double]);
    extended->plan = long_double ? plan_with_fftwl(extended, threads) : plan_with_fftw(extended, threads);
    pthread_mutex_unlock(&planner_locks[long_double]);
  }
  if (!extended->plan)
    return FAIL(TREEFFT_INTERNAL_ERROR, "FFTW could not plan the reference");
  if (long_double)
    fftwl_execute(extended->plan);
  else
    fftw_execute(extended->plan);
  return TREEFFT_SUCCESS;
}

treefft_status extended_array_reshape(struct extended_array *extended, const struct array_layout *source,
                                      const int64_t *lengths, treefft_precision precision,
                                      const treefft_r2r_type *types) {
  struct array_layout layout = {.rank = source->rank,
                                .axes = source->axes,
                                .last_axis = source->last_axis,
                                .last_length = lengths[source->last_axis],
                                .parts = types ? 1 : 2,
                                .scalar_bytes = precision == TREEFFT_DOUBLE ? sizeof(long double) : sizeof(double)};
  int axis_types[ARRAY_MAX_RANK] = {0};
  for (int axis = 0; axis < layout.rank; axis++) {
    const bool transformed = layout.axes >> axis & 1;
    layout.extents[axis] = transformed ? lengths[axis] : source->extents[axis];
    axis_types[axis] = transformed && types ? (int)types[axis - 1] : 0;
  }
  layout = array_get_packed(layout);
  const struct array_layout *previous = &extended->array.layout;
  if (previous->axes != layout.axes || previous->bytes != layout.bytes || previous->parts != layout.parts ||
      memcmp(previous->extents, layout.extents, sizeof layout.extents) != 0 ||
      memcmp(extended->types, axis_types, sizeof axis_types) != 0)
    destroy_plan(extended);
  memcpy(extended->types, axis_types, sizeof axis_types);
  TRY(buffer_reserve_host(&extended->values, layout.bytes));
  extended->array = (struct host_array){layout, extended->values.data};
  return TREEFFT_SUCCESS;
}

static void clear_range(void *context, int64_t begin, int64_t end) {
  memset((char *)context + begin, 0, (size_t)(end - begin));
}

void extended_array_clear(const struct extended_array *extended, int threads) {
  parallel_for_ranges((int64_t)extended->array.layout.bytes, threads, clear_range, extended->array.data);
}

struct host_array extended_array_get_view(const struct extended_array *extended, bool swapped) {
  struct host_array array = extended->array;
  array.layout.origin = swapped;
  array.layout.part_stride = swapped ? -1 : 1;
  return array;
}

void extended_array_free(struct extended_array *extended) {
  destroy_plan(extended);
  buffer_free(&extended->values);
}
