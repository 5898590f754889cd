/* The queries on a caller's streams and graphs that treefft's interface lacks. HIP and the CUDA driver have the same
 * signatures and constants for them. Each function returns 0 on success. */
#pragma once

struct vendor_runtime {
  int (*get_device)(int *index);
  int (*synchronize_device)(void);
  int (*get_capture_info)(void *stream, int *status, unsigned long long *capture_id, void **graph, void *dependencies,
                          void *dependency_count);
  int (*exchange_capture_mode)(int *mode);
  /* Older runtimes lack these, which are then null. */
  int (*get_stream_id)(void *stream, unsigned long long *stream_id);
  int (*create_user_object)(void **object, void *data, void (*destroy)(void *data), unsigned count, unsigned flags);
  int (*retain_user_object)(void *graph, void *object, unsigned count, unsigned flags);
};

enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };
enum { CAPTURE_MODE_RELAXED = 2, USER_OBJECT_NO_DESTRUCTOR_SYNC = 1, USER_OBJECT_MOVE = 1 };

/* Null until the first plan on a GPU. */
extern const struct vendor_runtime *_Atomic vendor_runtime;

/* Sets vendor_runtime from the library that treefft has loaded for `backend`, which is "hip" or "cuda". */
void vendor_runtime_bind(const char *backend);
