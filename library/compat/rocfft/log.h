/* The logging layers that ROCFFT_LAYER enables. */
#pragma once

#include <stdio.h>

/* In the order of ROCFFT_LAYER's bits. */
enum log_layer {
  LAYER_TRACE,
  LAYER_BENCH,
  LAYER_PROFILE,
  LAYER_PLAN,
  LAYER_KERNELIO,
  LAYER_RTC,
  LAYER_TUNING,
  LAYER_GRAPH,
  LAYER_COUNT
};

/* Reference counted: the first log_acquire() reads the environment, and the last log_release() closes the files. A
 * program that calls neither gets its logs opened on first use. log_release() is false if there is nothing to release.
 */
void log_acquire(void);
bool log_release(void);

/* Locks the file, so that other threads cannot interleave their output, and switches this thread to the C locale.
 * Records cannot be nested. */
void record_begin(FILE *file);
void record_end(FILE *file);

bool log_is_enabled(enum log_layer layer);
/* Begins a record in the layer's log, or returns null if the layer is disabled. */
FILE *log_begin_record(enum log_layer layer);
void log_end_record(FILE *file);
/* A whole record, with a newline added. */
[[gnu::format(printf, 2, 3)]] void log_write_line(enum log_layer layer, const char *format, ...);

/* Logs the calling function's name and its arguments, as "key,value" pairs. */
#define TRACE_CALL(format, ...)                                                                                        \
  (log_is_enabled(LAYER_TRACE) ? log_write_line(LAYER_TRACE, "%s," format, __func__, __VA_ARGS__) : (void)0)
