/* The exported planning functions: Plan, MakePlan, Estimate and GetSize for each argument list. */
#include "library/compat/hipfft/frontends/frontend.h"

static hipfftResult make_plan(frontend_handle handle, const struct hipfft_plan_arguments *arguments,
                              size_t *work_bytes) {
  FIND_HANDLE(state, handle);
  HIPFFT_TRY(handle_make_plan(state, arguments));
  if (work_bytes)
    handle_get_work_sizes(state, work_bytes);
  return HIPFFT_SUCCESS;
}

static hipfftResult create_and_make_plan(frontend_handle *handle, const struct hipfft_plan_arguments *arguments) {
  REQUIRE_NOT_NULL(handle);
  *handle = FRONTEND_NULL_HANDLE;
  frontend_handle created = FRONTEND_NULL_HANDLE;
  HIPFFT_TRY(frontend_create_handle(&created));
  const hipfftResult status = make_plan(created, arguments, nullptr);
  if (status == HIPFFT_SUCCESS)
    *handle = created;
  else
    frontend_destroy_handle(created);
  return status;
}

/* The vendors' signatures have no const, and a type cannot be parenthesised. */
/* NOLINTBEGIN(readability-non-const-parameter,bugprone-macro-parentheses) */
#define PACKED_ARGUMENTS(count, ...)                                                                                   \
  &(struct hipfft_plan_arguments){.rank = sizeof(int[]){__VA_ARGS__} / sizeof(int),                                    \
                                  .lengths.ints = (int[]){__VA_ARGS__},                                                \
                                  .batch = count,                                                                      \
                                  .type = type}
#define EMBEDDED_ARGUMENTS(array_member, ...)                                                                          \
  &(struct hipfft_plan_arguments){.rank = rank,                                                                        \
                                  .lengths.array_member = n,                                                           \
                                  .input = {{.array_member = inembed}, istride, idist},                                \
                                  .output = {{.array_member = onembed}, ostride, odist},                               \
                                  .batch = batch,                                                                      \
                                  __VA_ARGS__}
#define MANY_PARAMETERS(size)                                                                                          \
  int rank, size *n, size *inembed, size istride, size idist, size *onembed, size ostride, size odist,                 \
      hipfftType type, size batch
#define XT_MANY_PARAMETERS                                                                                             \
  int rank, long long *n, long long *inembed, long long istride, long long idist, hipDataType input_type,              \
      long long *onembed, long long ostride, long long odist, hipDataType output_type, long long batch,                \
      size_t *work_bytes, hipDataType execution_type
#define XT_MANY_ARGUMENTS                                                                                              \
  EMBEDDED_ARGUMENTS(longs, .data_types = (hipDataType[]){input_type, output_type, execution_type})

#define EXPORT_MAKE_AND_GET_SIZE(suffix, arguments, ...)                                                               \
  EXPORT_FUNCTION(MakePlan##suffix, frontend_handle plan, __VA_ARGS__, size_t *work_bytes) {                           \
    return make_plan(plan, arguments, work_bytes);                                                                     \
  }                                                                                                                    \
  EXPORT_FUNCTION(GetSize##suffix, frontend_handle plan, __VA_ARGS__, size_t *work_bytes) {                            \
    return estimate_work_sizes(frontend_find_handle(plan), arguments, work_bytes);                                     \
  }
#define EXPORT_PLAN_AND_ESTIMATE(suffix, arguments, ...)                                                               \
  EXPORT_FUNCTION(Plan##suffix, frontend_handle *plan, __VA_ARGS__) { return create_and_make_plan(plan, arguments); }  \
  EXPORT_FUNCTION(Estimate##suffix, __VA_ARGS__, size_t *work_bytes) {                                                 \
    return estimate_work_sizes(nullptr, arguments, work_bytes);                                                        \
  }
#define EXPORT_PLANNING_FUNCTIONS(suffix, arguments, ...)                                                              \
  EXPORT_MAKE_AND_GET_SIZE(suffix, (arguments), __VA_ARGS__) EXPORT_PLAN_AND_ESTIMATE(suffix, (arguments), __VA_ARGS__)

EXPORT_PLANNING_FUNCTIONS(1d, PACKED_ARGUMENTS(batch, nx), int nx, hipfftType type, int batch)
EXPORT_PLANNING_FUNCTIONS(2d, PACKED_ARGUMENTS(1, nx, ny), int nx, int ny, hipfftType type)
EXPORT_PLANNING_FUNCTIONS(3d, PACKED_ARGUMENTS(1, nx, ny, nz), int nx, int ny, int nz, hipfftType type)
EXPORT_PLANNING_FUNCTIONS(Many, EMBEDDED_ARGUMENTS(ints, .type = type), MANY_PARAMETERS(int))
EXPORT_MAKE_AND_GET_SIZE(Many64, EMBEDDED_ARGUMENTS(longs, .type = type), MANY_PARAMETERS(long long))

EXPORT_FUNCTION(XtMakePlanMany, frontend_handle plan, XT_MANY_PARAMETERS) {
  return make_plan(plan, XT_MANY_ARGUMENTS, work_bytes);
}
EXPORT_FUNCTION(XtGetSizeMany, frontend_handle plan, XT_MANY_PARAMETERS) {
  return estimate_work_sizes(frontend_find_handle(plan), XT_MANY_ARGUMENTS, work_bytes);
}
/* NOLINTEND(readability-non-const-parameter,bugprone-macro-parentheses) */
