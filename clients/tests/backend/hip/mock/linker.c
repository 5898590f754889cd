/* The mock's HIP linker. It appends the text of each callback to the kernel's source. As in the real one, all inputs
 * must be SPIR-V, the output is for the current device, and the link state owns the output. */
#include <stdio.h>
#include <string.h>

#include "clients/tests/backend/hip/mock/internal.h"

enum { INPUT_SPIRV = 103, MAX_LINKED_BYTES = 1 << 20 };

/* Only newer headers declare these functions, with types of their own, so the mock defines them by symbol. */
/* NOLINTBEGIN(misc-use-internal-linkage) */
int create_link_state(unsigned option_count, int *options, void **values, void **state) __asm__("hipLinkCreate");
int add_link_input(struct code_object *state, int type, const void *data, size_t bytes, const char *name,
                   unsigned option_count, int *options, void **values) __asm__("hipLinkAddData");
int complete_link(struct code_object *state, void **image, size_t *bytes) __asm__("hipLinkComplete");
int destroy_link_state(void *state) __asm__("hipLinkDestroy");
/* NOLINTEND(misc-use-internal-linkage) */

int create_link_state(unsigned option_count, int *, void **, void **state) {
  REQUIRE(!option_count);
  const hipError_t error = object_create(MOCK_LINK_STATE, MAX_LINKED_BYTES, state);
  if (!error)
    memset(*state, 0, MAX_LINKED_BYTES);
  return error;
}

/* The kernel must be the first input. */
int add_link_input(struct code_object *state, int type, const void *data, size_t bytes, const char *name,
                   unsigned option_count, int *, void **) {
  REQUIRE(object_get_bytes(MOCK_LINK_STATE, state) && type == INPUT_SPIRV && data && bytes && name && !option_count);
  REQUIRE(sizeof *state + strlen(state->source) + bytes < MAX_LINKED_BYTES);
  if (!state->name[0]) {
    REQUIRE(bytes > sizeof *state && strcmp(((const struct code_object *)data)->target, SPIRV_TARGET) == 0);
    memcpy(state, data, bytes);
    return hipSuccess;
  }
  if (strnlen(data, bytes) != bytes - 1 || strncmp(data, MOCK_SPIRV_HEADER, strlen(MOCK_SPIRV_HEADER)) != 0)
    return set_last_error(hipErrorInvalidConfiguration);
  memcpy(strchr(state->source, '\0'), data, bytes);
  return hipSuccess;
}

/* Whether the callbacks' text has the symbol that the kernel quotes after `marker`, if it has that marker. */
static bool is_symbol_defined(const char *source, const char *marker) {
  const char *const use = strstr(source, marker), *const callbacks = strstr(source, MOCK_SPIRV_HEADER);
  char symbol[64];
  return !use || (callbacks && sscanf(use, "%*[^\"]\"%63[^\"]", symbol) == 1 && strstr(callbacks, symbol));
}

int complete_link(struct code_object *state, void **image, size_t *bytes) {
  REQUIRE(object_get_bytes(MOCK_LINK_STATE, state) && state->name[0]);
  if (!is_symbol_defined(state->source, "\nLINKED_LOAD(") || !is_symbol_defined(state->source, "\nLINKED_STORE("))
    return set_last_error(hipErrorInvalidConfiguration);
  snprintf(state->target, sizeof state->target, "%s", get_current_target());
  *image = state;
  *bytes = sizeof *state + strlen(state->source) + 1;
  return hipSuccess;
}

int destroy_link_state(void *state) { return object_destroy(MOCK_LINK_STATE, state); }
