/* Allocation, plan queries, wisdom and threads. */
#include <math.h>
#include <string.h>

#include "library/compat/fftw/exports/precision.h"

const char API(version)[] = "fftw-3.3.10-treefft";

void *API(malloc)(size_t bytes) {
  void *memory = nullptr;
  return posix_memalign(&memory, 64, bytes ? bytes : 1) == 0 ? memory : nullptr;
}

static void *allocate_array(size_t count, size_t element_bytes) {
  return count <= PTRDIFF_MAX / element_bytes ? API(malloc)(count * element_bytes) : nullptr;
}

real_number *API(alloc_real)(size_t count) { return allocate_array(count, sizeof(real_number)); }
complex_number *API(alloc_complex)(size_t count) { return allocate_array(count, sizeof(complex_number)); }
void API(free)(void *memory) { free(memory); }
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is FFTW's. */
int API(alignment_of)(real_number *pointer) { return (int)((uintptr_t)pointer % 16); }

static const char *get_text(plan_handle plan) { return plan ? ((struct guru_plan *)plan)->text : ""; }

char *API(sprint_plan)(plan_handle plan) { return strdup(get_text(plan)); }
void API(fprint_plan)(plan_handle plan, FILE *file) { fputs(get_text(plan), file); }
void API(print_plan)(plan_handle plan) { fputs(get_text(plan), stdout); }

/* The nominal count of a radix-2 algorithm: 5 n log2(n) for each complex transform, and half of that for real data. */
double API(cost)(plan_handle plan) {
  const struct guru_plan *const self = (void *)plan;
  if (!self || self->is_empty)
    return 0;
  double element_count = 1, pass_count = 0;
  for (int axis = 0; axis < self->problem.rank; axis++) {
    element_count *= (double)self->problem.shape[axis];
    pass_count += layout_is_transformed(&self->problem, axis) ? log2((double)self->problem.shape[axis]) : 0;
  }
  return (self->problem.kind <= TREEFFT_C2C_INVERSE ? 5 : 2.5) * element_count * pass_count;
}

double API(estimate_cost)(plan_handle plan) { return API(cost)(plan); }

void API(flops)(plan_handle plan, double *additions, double *multiplications, double *fused_operations) {
  *additions = API(cost)(plan) * 3 / 5;
  *multiplications = API(cost)(plan) * 2 / 5;
  *fused_operations = 0;
}

char *API(export_wisdom_to_string)(void) {
  char *text = nullptr;
  return drop_in_forward_error(treefft_wisdom_export(&text)) == TREEFFT_SUCCESS ? text : nullptr;
}

void API(export_wisdom)(void (*write_character)(char character, void *context), void *context) {
  char *const text = API(export_wisdom_to_string)();
  for (const char *cursor = text; cursor && *cursor; cursor++)
    write_character(*cursor, context);
  free(text);
}

static void write_to_file(char character, void *file) { fputc(character, file); }
void API(export_wisdom_to_file)(FILE *file) { API(export_wisdom)(write_to_file, file); }

int API(export_wisdom_to_filename)(const char *path) {
  char *const text = API(export_wisdom_to_string)();
  FILE *const file = text ? fopen(path, "we") : nullptr;
  const bool is_written = file && fputs(text, file) >= 0;
  free(text);
  return file && fclose(file) == 0 && is_written;
}

int API(import_wisdom_from_string)(const char *text) {
  return text && drop_in_forward_error(treefft_wisdom_import(text, strlen(text))) == TREEFFT_SUCCESS;
}

int API(import_wisdom)(int (*read_character)(void *context), void *context) {
  char *text = nullptr;
  size_t bytes = 0;
  FILE *const stream = open_memstream(&text, &bytes);
  int character = 0;
  while (stream && (character = read_character(context)) > 0 && fputc(character, stream) != EOF) {
  }
  const bool is_imported = stream && fclose(stream) == 0 && API(import_wisdom_from_string)(text);
  free(text);
  return is_imported;
}

static int read_from_file(void *file) { return fgetc(file); }
int API(import_wisdom_from_file)(FILE *file) { return file && API(import_wisdom)(read_from_file, file); }

int API(import_wisdom_from_filename)(const char *path) {
  FILE *const file = fopen(path, "re");
  const int is_imported = API(import_wisdom_from_file)(file);
  if (file)
    fclose(file);
  return is_imported;
}

/* Planning always reads treefft's system wisdom. */
int API(import_system_wisdom)(void) { return 1; }
/* FFTW's wisdom belongs to one process. treefft's is stored and shared with other programs, so it is not deleted. */
void API(forget_wisdom)(void) {}
void API(cleanup)(void) { treefft_trim(); }

/* The planner is always thread-safe, and the thread count has no effect on plans. */
static _Atomic int planner_thread_count = 1;

int API(init_threads)(void) { return 1; }
void API(plan_with_nthreads)(int thread_count) { planner_thread_count = thread_count > 1 ? thread_count : 1; }
int API(planner_nthreads)(void) { return planner_thread_count; }
void API(make_planner_thread_safe)(void) {}
void API(cleanup_threads)(void) { treefft_trim(); }
