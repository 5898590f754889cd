/* The logging layers that ROCFFT_LAYER enables: their files, and the mutex that keeps records contiguous.
 *
 * Every record is flushed and nothing happens at exit, so logging works from exit handlers too. */
#include "library/compat/rocfft/log.h"

#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALL_LAYERS = (1 << LAYER_COUNT) - 1, NOT_READ_YET = 1 << LAYER_COUNT };

static const char *const path_variables[LAYER_COUNT] = {
    "ROCFFT_LOG_TRACE_PATH",    "ROCFFT_LOG_BENCH_PATH", "ROCFFT_LOG_PROFILE_PATH", "ROCFFT_LOG_PLAN_PATH",
    "ROCFFT_LOG_KERNELIO_PATH", "ROCFFT_LOG_RTC_PATH",   "ROCFFT_LOG_TUNING_PATH",  "ROCFFT_LOG_GRAPH_PATH"};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint enabled_layers = NOT_READ_YET; /* written under the mutex, read without it */
static FILE *files[LAYER_COUNT];
static size_t setup_count;

static locale_t c_locale;
static thread_local locale_t previous_locale; /* during a record */

static void create_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

static FILE *open_file(const char *path) {
  /* Appending lets several layers share a path. */
  const int descriptor = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666) : -1;
  if (descriptor < 0)
    return stderr;
  FILE *file = fdopen(descriptor, "a");
  if (!file)
    close(descriptor);
  return file ? file : stderr;
}

static void close_files(void) {
  enabled_layers = 0;
  for (int layer = 0; layer < LAYER_COUNT; layer++) {
    if (files[layer] && files[layer] != stderr)
      (void)fclose(files[layer]);
    files[layer] = nullptr;
  }
}

static void open_files(void) {
  const char *text = secure_getenv("ROCFFT_LAYER");
  const unsigned mask = text ? strtoul(text, nullptr, 0) & ALL_LAYERS : 0;
  for (int layer = 0; layer < LAYER_COUNT; layer++)
    if (mask >> layer & 1)
      files[layer] = open_file(secure_getenv(path_variables[layer]));
  enabled_layers = mask;
}

void log_acquire(void) {
  pthread_mutex_lock(&mutex);
  if (setup_count++ == 0) {
    close_files();
    open_files();
  }
  pthread_mutex_unlock(&mutex);
}

bool log_release(void) {
  pthread_mutex_lock(&mutex);
  const bool is_acquired = setup_count > 0;
  if (is_acquired && --setup_count == 0)
    close_files();
  pthread_mutex_unlock(&mutex);
  return is_acquired;
}

bool log_is_enabled(enum log_layer layer) {
  if (enabled_layers == NOT_READ_YET) {
    pthread_mutex_lock(&mutex);
    if (enabled_layers == NOT_READ_YET)
      open_files();
    pthread_mutex_unlock(&mutex);
  }
  return enabled_layers >> layer & 1;
}

void record_begin(FILE *file) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_c_locale);
  flockfile(file);
  previous_locale = uselocale(c_locale);
}

void record_end(FILE *file) {
  uselocale(previous_locale);
  (void)fflush(file);
  funlockfile(file);
}

FILE *log_begin_record(enum log_layer layer) {
  if (!log_is_enabled(layer))
    return nullptr;
  pthread_mutex_lock(&mutex);
  FILE *const file = files[layer];
  if (file)
    record_begin(file);
  else
    pthread_mutex_unlock(&mutex);
  return file;
}

void log_end_record(FILE *file) {
  record_end(file);
  pthread_mutex_unlock(&mutex);
}

void log_write_line(enum log_layer layer, const char *format, ...) {
  FILE *const file = log_begin_record(layer);
  if (!file)
    return;
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(file, format, arguments);
  va_end(arguments);
  (void)fputc('\n', file);
  log_end_record(file);
}
