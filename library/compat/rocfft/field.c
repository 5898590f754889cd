/* Bricks and fields. Adding one copies it, and rocfft_plan_create() validates them. */
#include <stdlib.h>
#include <string.h>

#include "library/compat/rocfft/description.h"
#include "library/compat/rocfft/log.h"

rocfft_status rocfft_brick_create(rocfft_brick *brick, const size_t *lower, const size_t *upper, const size_t *strides,
                                  size_t dimensions, int device) {
  REQUIRE_NOT_NULL(brick);
  *brick = nullptr;
  REQUIRE_NOT_NULL(lower);
  REQUIRE_NOT_NULL(upper);
  REQUIRE_NOT_NULL(strides);
  ALLOCATE_HANDLE(brick);
  **brick = (struct rocfft_brick_t){.dimensions = dimensions, .device = device};
  for (size_t dimension = 0; dimension < dimensions && dimension <= MAX_DIMENSIONS; dimension++) {
    (*brick)->lower[dimension] = lower[dimension];
    (*brick)->upper[dimension] = upper[dimension];
    (*brick)->strides[dimension] = strides[dimension];
  }
  TRACE_CALL("brick,%p,dim,%zu,device,%d", (void *)*brick, dimensions, device);
  return rocfft_status_success;
}

rocfft_status rocfft_brick_destroy(rocfft_brick brick) {
  TRACE_CALL("brick,%p", (void *)brick);
  free(brick);
  return rocfft_status_success;
}

rocfft_status rocfft_field_create(rocfft_field *field) {
  REQUIRE_NOT_NULL(field);
  ALLOCATE_HANDLE(field);
  TRACE_CALL("field,%p", (void *)*field);
  return rocfft_status_success;
}

rocfft_status rocfft_field_destroy(rocfft_field field) {
  TRACE_CALL("field,%p", (void *)field);
  if (field)
    free(field->bricks);
  free(field);
  return rocfft_status_success;
}

static rocfft_status append_bricks(struct rocfft_field_t *field, const struct rocfft_brick_t *bricks, size_t count) {
  struct rocfft_brick_t *const resized = realloc(field->bricks, (field->brick_count + count) * sizeof *resized);
  if (!resized)
    return ROCFFT_FAIL(failure, "out of host memory for a field");
  memcpy(&resized[field->brick_count], bricks, count * sizeof *resized);
  *field = (struct rocfft_field_t){field->brick_count + count, resized};
  return rocfft_status_success;
}

rocfft_status rocfft_field_add_brick(rocfft_field field, rocfft_brick brick) {
  TRACE_CALL("field,%p,brick,%p", (void *)field, (void *)brick);
  REQUIRE_NOT_NULL(field);
  REQUIRE_NOT_NULL(brick);
  return append_bricks(field, brick, 1);
}

static rocfft_status add_field(rocfft_plan_description description, enum array_role role, rocfft_field field) {
  REQUIRE_NOT_NULL(description);
  REQUIRE_NOT_NULL(field);
  if (!field->brick_count)
    return ROCFFT_FAIL(invalid_arg_value, "the field has no bricks");
  struct side_description *const side = &description->sides[role];
  if (!side->field_count)
    ROCFFT_TRY(append_bricks(&side->field, field->bricks, field->brick_count));
  side->field_count++;
  return rocfft_status_success;
}

rocfft_status rocfft_plan_description_add_infield(rocfft_plan_description description, rocfft_field field) {
  TRACE_CALL("description,%p,field,%p", (void *)description, (void *)field);
  return add_field(description, ARRAY_INPUT, field);
}

rocfft_status rocfft_plan_description_add_outfield(rocfft_plan_description description, rocfft_field field) {
  TRACE_CALL("description,%p,field,%p", (void *)description, (void *)field);
  return add_field(description, ARRAY_OUTPUT, field);
}
