/* The mock's hipRTC. Its code object is the source, with the metadata against which launches are checked.
 *
 * The functions are declared here because their qualifiers differ between the versions of ROCm's header. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "clients/tests/backend/hip/mock/internal.h"

enum { RTC_OUT_OF_MEMORY = 1, NAME_HISTORY = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t state_changed = PTHREAD_COND_INITIALIZER;
static int delay_milliseconds, started_count, running_count, spilling_count;
static char kernel_names[NAME_HISTORY][sizeof((struct code_object *)nullptr)->name];

void mock_set_compile_delay(int milliseconds) {
  pthread_mutex_lock(&lock);
  delay_milliseconds = milliseconds;
  pthread_cond_broadcast(&state_changed);
  pthread_mutex_unlock(&lock);
}

void mock_set_spilling_compilations(int count) {
  pthread_mutex_lock(&lock);
  spilling_count = count;
  pthread_mutex_unlock(&lock);
}

const char *mock_wait_for_compilation(int index) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += 30;
  pthread_mutex_lock(&lock);
  while (started_count <= index && pthread_cond_clockwait(&state_changed, &lock, CLOCK_MONOTONIC, &deadline) == 0)
    continue;
  const bool has_started = started_count > index;
  pthread_mutex_unlock(&lock);
  return has_started ? kernel_names[index % NAME_HISTORY] : "";
}

static int read_counter(const int *counter) {
  pthread_mutex_lock(&lock);
  const int value = *counter;
  pthread_mutex_unlock(&lock);
  return value;
}

int mock_count_compilations(void) { return read_counter(&started_count); }
int mock_count_running_compilations(void) { return read_counter(&running_count); }

static void record_and_delay(struct code_object *program) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  pthread_mutex_lock(&lock);
  const long nanoseconds = deadline.tv_nsec + delay_milliseconds * 1'000'000L;
  deadline = (struct timespec){deadline.tv_sec + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  memcpy(kernel_names[started_count++ % NAME_HISTORY], program->name, sizeof program->name);
  static const char spill_metadata[] =
      ".vgpr_count\100.group_segment_fixed_size\0.private_segment_fixed_size\4.vgpr_spill_count\1";
  if (spilling_count > 0) {
    spilling_count--;
    memcpy(program->metadata, spill_metadata, sizeof spill_metadata);
  }
  running_count++;
  pthread_cond_broadcast(&state_changed);
  while (delay_milliseconds && pthread_cond_clockwait(&state_changed, &lock, CLOCK_MONOTONIC, &deadline) == 0)
    continue;
  running_count--;
  pthread_mutex_unlock(&lock);
}

/* NOLINTBEGIN(misc-use-internal-linkage): the library finds these with dlsym(). */
int hiprtcVersion(int *major, int *minor);
int hiprtcCreateProgram(void **program, const char *source, const char *name, int header_count, void *headers,
                        void *header_names);
int hiprtcCompileProgram(struct code_object *program, int option_count, const char **options);
int hiprtcGetProgramLogSize(void *program, size_t *bytes);
int hiprtcGetProgramLog(void *program, char *log);
int hiprtcGetCodeSize(const struct code_object *program, size_t *bytes);
int hiprtcGetCode(const struct code_object *program, char *code);
int hiprtcGetBitcodeSize(const struct code_object *program, size_t *bytes);
int hiprtcGetBitcode(const struct code_object *program, char *code);
int hiprtcDestroyProgram(void **program);
/* NOLINTEND(misc-use-internal-linkage) */

int hiprtcVersion(int *major, int *minor) {
  *major = HIP_VERSION_MAJOR;
  *minor = HIP_VERSION_MINOR;
  return 0;
}

int hiprtcCreateProgram(void **program, const char *source, const char *name, int header_count, void *headers,
                        void *header_names) {
  REQUIRE(source && name && !header_count && !headers && !header_names && !strstr(source, "#include"));
  const size_t bytes = strlen(source) + 1;
  if (object_create(MOCK_PROGRAM, sizeof(struct code_object) + bytes, program))
    return RTC_OUT_OF_MEMORY;
  struct code_object *const code = memset(*program, 0, sizeof *code);
  memcpy(code->source, source, bytes);
  return 0;
}

static const char *find_text_after(const char *text, const char *marker) {
  const char *const match = strstr(text, marker);
  return match ? match + strlen(marker) : "";
}

int hiprtcCompileProgram(struct code_object *program, int option_count, const char **options) {
  REQUIRE(object_get_bytes(MOCK_PROGRAM, program));
  bool disables_contraction = false;
  for (int i = 0; i < option_count; i++) {
    sscanf(options[i], "--gpu-architecture=%31s", program->target);
    sscanf(options[i], "--offload-arch=%31s", program->target);
    disables_contraction |= strcmp(options[i], MOCK_CUDA ? "--fmad=false" : "-ffp-contract=off") == 0;
  }
  REQUIRE(program->target[0] && disables_contraction);

  program->thread_count = (int)strtol(find_text_after(program->source, "#define THREADS "), nullptr, 10);
  program->local_bytes = (int)strtol(find_text_after(program->source, "#define LOCAL_BYTES "), nullptr, 10);
  program->is_interpreter = strstr(program->source, "#define DYNAMIC_LOCAL_MEMORY") != nullptr;
  REQUIRE(program->thread_count >= 1 && program->thread_count <= MAX_THREADS &&
          program->local_bytes <= MAX_LOCAL_BYTES);

  const char *const signature = find_text_after(program->source, "extern \"C\" KERNEL void ");
  REQUIRE(sscanf(signature, "%63[^(]", program->name) == 1);
  for (const char *next = strchr(signature, '('); *next != ')' && next[1] != ')'; next = strpbrk(next + 1, ",)")) {
    REQUIRE(program->parameter_count < MAX_PARAMETERS);
    program->is_pointer[program->parameter_count++] = strncmp(next + strspn(next, "(, "), "bytes ", 6) == 0;
  }
  if (!program->is_interpreter)
    record_and_delay(program);
  return 0;
}

int hiprtcGetProgramLogSize(void *program, size_t *bytes) {
  REQUIRE(object_get_bytes(MOCK_PROGRAM, program));
  *bytes = 1;
  return 0;
}

int hiprtcGetProgramLog(void *program, char *log) {
  REQUIRE(object_get_bytes(MOCK_PROGRAM, program));
  *log = '\0';
  return 0;
}

int hiprtcGetCodeSize(const struct code_object *program, size_t *bytes) {
  *bytes = object_get_bytes(MOCK_PROGRAM, program);
  REQUIRE(*bytes && program->name[0]);
  return 0;
}

int hiprtcGetCode(const struct code_object *program, char *code) {
  const size_t bytes = object_get_bytes(MOCK_PROGRAM, program);
  REQUIRE(bytes && program->name[0]);
  memcpy(code, program, bytes);
  return 0;
}

int hiprtcGetBitcodeSize(const struct code_object *program, size_t *bytes) {
  REQUIRE(strcmp(program->target, SPIRV_TARGET) == 0);
  return hiprtcGetCodeSize(program, bytes);
}

int hiprtcGetBitcode(const struct code_object *program, char *code) { return hiprtcGetCode(program, code); }

int hiprtcDestroyProgram(void **program) { return object_destroy(MOCK_PROGRAM, *program); }
