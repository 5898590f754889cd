/* treefft: fast Fourier transforms on AMD and NVIDIA GPUs, and on the CPU.
 *
 * Shapes are row-major, as in C and NumPy. In every struct zero means default, so initialise them with `= {...}`.
 * The `reserved` members let the structs grow and must stay zero. Every function may be called from any thread.
 * Planning neither depends on nor changes the calling thread's floating-point environment. */
#ifndef TREEFFT_TREEFFT_H
#define TREEFFT_TREEFFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TREEFFT_API __attribute__((visibility("default")))

#define TREEFFT_VERSION_MAJOR 0
#define TREEFFT_VERSION_MINOR 2
#define TREEFFT_VERSION_PATCH 0

#define TREEFFT_MAX_RANK 8
#define TREEFFT_WORK_ALIGNMENT 16 /* bytes */

typedef enum treefft_status {
  TREEFFT_SUCCESS = 0,
  TREEFFT_INVALID_ARGUMENT = 1,
  TREEFFT_UNSUPPORTED = 2,   /* valid, but not on this back end or with the forced scheme */
  TREEFFT_OUT_OF_MEMORY = 3, /* on the host or on the device */
  TREEFFT_SHORT_WORK = 4,    /* the work buffer is smaller than treefft_plan_work_bytes() */
  TREEFFT_NO_DEVICE = 5,     /* the back end, its device or its compiler is missing */
  TREEFFT_DEVICE_ERROR = 6,  /* the driver or the compiler failed, or the checked mode found an invalid access */
  TREEFFT_INTERNAL_ERROR = 7,
  TREEFFT_STORAGE_ERROR = 8 /* the cache or the wisdom cannot be accessed. Planning never returns it */
} treefft_status;

/* Forward is exp(-2 pi i jk / n), inverse has the plus sign, and neither normalises. */
typedef enum treefft_kind {
  TREEFFT_C2C_FORWARD = 0,
  TREEFFT_C2C_INVERSE = 1,
  TREEFFT_R2C = 2, /* forward; the output's last transformed axis has n / 2 + 1 elements */
  TREEFFT_C2R = 3, /* inverse; the input's last transformed axis has n / 2 + 1 elements */
  TREEFFT_R2R = 4, /* real to real, with a cosine or sine transform of its own type along each transformed axis */
  /* The circular convolution of complex or of real data with the execution's filter. It is normalised. */
  TREEFFT_CONVOLVE = 5,
  TREEFFT_CONVOLVE_REAL = 6
} treefft_kind;

/* Half is IEEE binary16 in memory. Its arithmetic, and that of bfloat16, is in single precision. */
typedef enum treefft_precision {
  TREEFFT_SINGLE = 0,
  TREEFFT_DOUBLE = 1,
  TREEFFT_HALF = 2,
  TREEFFT_BFLOAT16 = 3
} treefft_precision;

/* As FFTW's REDFT10, REDFT01, REDFT00, REDFT11, and the same four of RODFT. */
typedef enum treefft_r2r_type {
  TREEFFT_DCT2 = 0,
  TREEFFT_DCT3 = 1,
  TREEFFT_DCT1 = 2,
  TREEFFT_DCT4 = 3,
  TREEFFT_DST2 = 4,
  TREEFFT_DST3 = 5,
  TREEFFT_DST1 = 6,
  TREEFFT_DST4 = 7
} treefft_r2r_type;

/* NumPy's `norm`. A real-to-real transform counts as forward, and n is FFTW's logical length. TREEFFT_NORM_ORTHO also
 * weights its boundary elements so that it is orthogonal, as SciPy's norm="ortho" does. */
typedef enum treefft_norm {
  TREEFFT_NORM_NONE = 0,
  TREEFFT_NORM_BACKWARD = 1, /* an inverse transform is divided by n */
  TREEFFT_NORM_ORTHO = 2,    /* either is divided by sqrt(n) */
  TREEFFT_NORM_FORWARD = 3   /* a forward transform is divided by n */
} treefft_norm;

/* The scalars of an input. Integers are converted as they are, with no scaling. */
typedef enum treefft_sample {
  TREEFFT_SAMPLE_FLOAT = 0, /* of the problem's precision */
  TREEFFT_SAMPLE_INT8 = 1,
  TREEFFT_SAMPLE_UINT8 = 2,
  TREEFFT_SAMPLE_INT16 = 3,
  TREEFFT_SAMPLE_UINT16 = 4
} treefft_sample;

/* A spectrum is what an unscaled forward transform of the filter gives: in natural order, and for real data with
 * n / 2 + 1 elements on the last transformed axis. */
typedef enum treefft_filter_form {
  TREEFFT_FILTER_DATA = 0, /* like the input, real or complex. An execution transforms it: see reuses_filter */
  TREEFFT_FILTER_SPECTRUM = 1,
  TREEFFT_FILTER_REAL_SPECTRUM = 2
} treefft_filter_form;

/* Which m of the positions of a complex axis an array holds, and in what order. Position -k is position n - k. */
typedef enum treefft_range {
  TREEFFT_LEADING = 0,      /* 0, 1, ..., m - 1 */
  TREEFFT_LOW_MODES = 1,    /* 0, 1, ..., (m - 1) / 2, -(m / 2), ..., -1 */
  TREEFFT_CENTRED_MODES = 2 /* -(m / 2), ..., (m - 1) / 2 */
} treefft_range;

#define TREEFFT_MAX_SOURCE_BYTES 4096
#define TREEFFT_MAX_SYMBOL_BYTES 1024
#define TREEFFT_MAX_CODE_BYTES (64 << 20)

/* A callback as compiled code, which is linked into the kernels: SPIR-V for AMD GPUs, LTO-IR for NVIDIA GPUs. */
typedef struct treefft_linked_callback {
  const char *symbol; /* the function's name, an identifier */
  const void *code;
  size_t code_bytes;
} treefft_linked_callback;

/* The memory layout of the input, the output or the filter, in units of that array's elements (real or complex). */
typedef struct treefft_layout {
  /* All zero means packed. The real array of an in-place transform is then padded to 2 (n / 2 + 1). */
  int64_t strides[TREEFFT_MAX_RANK];
  int64_t batch_stride; /* zero means the largest extent times |stride|, with that padding */
  int64_t offset;       /* of the first element from the pointer */
  /* How many elements are stored along a transformed axis; zero means all. The rest of an input counts as zeros, and
   * the rest of an output is dropped. */
  size_t shape[TREEFFT_MAX_RANK];
  bool planar;   /* the real and imaginary parts of complex data are in separate arrays */
  bool callback; /* every element goes through the callback that each execution supplies */
  /* GPU back ends: the callback as HIP source, which is compiled into the kernel. It is the body of treefft_callback's
   * function, or just an expression in `value`, such as "value * 2". Each execution supplies only the data. */
  const char *source;
  /* All back ends: statements of the pointwise language that change each element, such as "value *= exp(-k0^2)". */
  const char *expression;
  /* GPU back ends: the callback as compiled code. Each execution supplies only the data. */
  const treefft_linked_callback *linked;
  uint64_t reserved[13];
  bool explicit_strides; /* `strides` and `batch_stride` have no defaults, so zero broadcasts an element */
  treefft_range
      range; /* which `shape` positions of each complex axis are stored. Not for convolutions or real arrays */
} treefft_layout;

typedef struct treefft_problem {
  treefft_kind kind;
  treefft_precision precision;
  int rank;                       /* the array's number of axes, 1 to TREEFFT_MAX_RANK */
  uint32_t axes;                  /* bit i set: axis i is transformed; the others are looped over. Zero means all */
  size_t shape[TREEFFT_MAX_RANK]; /* for a real transform, of the real array */
  size_t batch;                   /* a further looped axis, outside the others. Zero means 1 */
  bool in_place;
  double scale; /* multiplies the output. Zero means 1 */
  treefft_norm norm;
  treefft_layout input, output;
  treefft_r2r_type types[TREEFFT_MAX_RANK]; /* TREEFFT_R2R, by axis */

  treefft_sample sample; /* of the input */
  bool window;           /* the input is multiplied, along the last transformed axis, by the execution's window */
  /* Output element i of a transformed axis is element start + i of the result, wrapping round. */
  size_t start[TREEFFT_MAX_RANK];
  bool centred; /* starts each complex axis so that frequency zero is in the middle, as NumPy's fftshift does */
  bool power;   /* the output is real: the squared modulus of the scaled result */

  /* Convolutions. */
  treefft_filter_form filter_form;
  treefft_layout filter;
  bool filter_per_item; /* the filter has the batch and the looped axes too. Otherwise it is broadcast */
  bool correlate;       /* the result at lag k is the sum of input[j + k] conj(filter[j]) */
  /* A linear convolution of n = `shape` input elements with m = `filter.shape` filter elements, given as data. The
   * result has n + m - 1 elements, and that of a correlation begins at lag 1 - m. */
  bool linear;
  uint64_t reserved[31];
  /* `batch` has no default, and it and the looped axes may be zero. Executing such an empty problem does nothing. */
  bool explicit_batch;
} treefft_problem;

typedef enum treefft_effort {
  TREEFFT_ESTIMATE = 0,  /* stored wisdom, or else the cost model */
  TREEFFT_MEASURE = 1,   /* times a few dozen candidates, unless the wisdom has such a measurement */
  TREEFFT_EXHAUSTIVE = 2 /* the same with up to about 200 */
} treefft_effort;

/* When a GPU plan's missing kernels are compiled. Until then an interpreter runs them, slowly but with the same
 * results. A plan that the interpreter cannot run is compiled at planning. */
typedef enum treefft_compilation {
  TREEFFT_COMPILE_EAGER = 0,    /* at planning */
  TREEFFT_COMPILE_ADAPTIVE = 1, /* eager until the process has waited a second for the compiler, and then deferred */
  TREEFFT_COMPILE_DEFERRED = 2, /* in the background, unless an interpreted execution would take over a millisecond */
  TREEFFT_COMPILE_NEVER = 3     /* for tests: interprets at any size, even if compiled kernels are cached */
} treefft_compilation;

typedef struct treefft_options {
  /* Forces the plan: the root's scheme, then optionally, after commas, names that must occur in the tree. */
  const char *scheme;
  /* CPU back end: plans as for this device ("gfx90a", "sm_90", ...). The default is TREEFFT_PROFILE. */
  const char *profile;
  /* CPU back end: checks every access and barrier, slowly. TREEFFT_CHECKED=1 also turns it on. */
  bool checked;
  /* Lets an out-of-place transform overwrite its input where that saves work memory. */
  bool may_overwrite_input;
  /* Receives the HIP source of each kernel that planning compiles, possibly from several threads at once. */
  void (*on_source)(void *context, const char *kernel_name, const char *source);
  void *context;
  /* Tuning uses arrays of its own, and adds its result to the wisdom. It skips forced schemes and callbacks. */
  treefft_effort effort;
  /* A candidate is timed `iterations` times (5): `warmup` executions (1), then `dispatches` timed ones (by size). */
  int warmup, iterations, dispatches;
  double time_limit; /* seconds, after which tuning starts no more candidates. Zero means none */
  bool no_wisdom;    /* the cost model's plan, ignoring the wisdom. `effort` must be zero */
  uint64_t reserved[27];
  treefft_compilation compilation; /* TREEFFT_COMPILATION overrides it. Distributed plans and the CPU ignore it */
} treefft_options;

/* A function on the plan's device, with T the array's element type (a scalar, or a struct of two):
 *   T load(T *base, size_t offset, void *data, void *unused);
 *   void store(T *base, size_t offset, T value, void *data, void *unused);
 * It is called once per element. `base` is the pointer given to treefft_execute(). */
typedef struct treefft_callback {
  void *function;
  void *data;
} treefft_callback;

/* One kernel of an execution. */
typedef struct treefft_pass {
  const char *scheme;
  size_t index, count;
  size_t traffic_bytes; /* read plus written */
  /* The span of device memory that the pass writes (of the real parts, if planar), and its precision. */
  const void *output;
  size_t output_bytes;
  treefft_precision output_precision;
} treefft_pass;

typedef struct treefft_execution {
  void *stream; /* a hipStream_t or cudaStream_t */
  void *work;   /* aligned device memory with any contents. Without it, stream-ordered memory is used */
  size_t work_bytes;
  const void *input_imaginary; /* planar arrays only */
  void *output_imaginary;
  treefft_callback load, store;
  const void *filter; /* of a convolution */
  /* A real for each input element of the last transformed axis: double in double precision, otherwise float. */
  const void *window;
  /* Called before (`launched` false) and after each kernel is put on the stream. */
  void (*on_pass)(void *context, const treefft_pass *pass, bool launched);
  void *context;
  /* Nonzero promises that the filter and `work` are as this plan's previous execution left them. A filter that is data
   * is then not transformed again, because its spectrum is still in `work`. */
  uint64_t reuses_filter;
  uint64_t reserved[15];
} treefft_execution;

/* A plan is read-only: it may run on many threads and streams at once, each with its own work buffer. */
typedef struct treefft_plan treefft_plan;

/* Plans for the calling thread's current device. `options` may be null. On failure *plan is null. */
TREEFFT_API treefft_status treefft_plan_create(treefft_plan **plan, const treefft_problem *problem,
                                               const treefft_options *options);
/* Accepts null. */
TREEFFT_API void treefft_plan_destroy(treefft_plan *plan);
TREEFFT_API size_t treefft_plan_work_bytes(const treefft_plan *plan);
/* The work bytes that a plan made now would need. It compiles, loads and tunes nothing. `options` may be null. */
TREEFFT_API treefft_status treefft_work_bytes(const treefft_problem *problem, const treefft_options *options,
                                              size_t *bytes);
/* The plan's tree, a line per node. The text lives as long as the plan. */
TREEFFT_API const char *treefft_plan_text(const treefft_plan *plan);
/* Whether the plan has a kernel that is still interpreted. Its text then ends with the line "INTERPRETED". */
TREEFFT_API bool treefft_plan_is_interpreted(const treefft_plan *plan);
/* Waits until the kernels that the plan has deferred are compiled, and makes it use them. */
TREEFFT_API treefft_status treefft_plan_compile(const treefft_plan *plan);

/* Enqueues the transform on the stream and returns. In place, `output` is `input` or null. `execution` may be null.
 * Data pointers need only a scalar's alignment. A buffer that overlaps one which the plan writes is refused. */
TREEFFT_API treefft_status treefft_execute(const treefft_plan *plan, const void *input, void *output,
                                           const treefft_execution *execution);

/* The smallest fast length >= `length`, for real or complex transforms; zero if there is none below 2^48. */
TREEFFT_API size_t treefft_next_fast_length(size_t length);

/* The error message of the calling thread's last failed call. */
TREEFFT_API const char *treefft_last_error(void);
/* "major.minor.patch" of the library that is loaded. */
TREEFFT_API const char *treefft_version(void);

/* The kernel cache. It is on by default for a GPU, and for the CPU only if it is given a path. */

typedef struct treefft_cache_settings {
  /* A file, a directory (created if the path ends in a slash), or ":memory:". The default is TREEFFT_CACHE_PATH, or
   * else a directory private to the user. */
  const char *path;
  /* A cache that is only read. The default is TREEFFT_SYSTEM_CACHE_PATH, or else one beside the library. */
  const char *system_path;
  size_t limit_bytes;     /* the default is TREEFFT_CACHE_MEGABYTES, or else 512 MiB in a file and 64 MiB in memory */
  bool no_read, no_write; /* planning looks for no kernels, or adds none */
  uint64_t reserved[16];
} treefft_cache_settings;

/* Null means the defaults. It reads the environment again, and drops the kernels that are only in memory. */
TREEFFT_API treefft_status treefft_cache_configure(const treefft_cache_settings *settings);
/* The cached kernels, without the system's, in a buffer that the caller passes to free(). */
TREEFFT_API treefft_status treefft_cache_serialize(void **buffer, size_t *bytes);
/* Adds the kernels of such a buffer. They will be run, so it must come from a source that is trusted. */
TREEFFT_API treefft_status treefft_cache_deserialize(const void *buffer, size_t bytes);
/* Frees the kernels and tables that are retained from destroyed plans to speed up equal plans. */
TREEFFT_API void treefft_trim(void);

/* Wisdom: the results of tuning. It is stored next to the kernel cache, and later plans use it automatically. */

/* The wisdom of all devices, without the system's, as JSON that the caller passes to free(). */
TREEFFT_API treefft_status treefft_wisdom_export(char **json);
/* Adds all of the entries of such a text, or refuses it and adds none. */
TREEFFT_API treefft_status treefft_wisdom_import(const char *json, size_t bytes);
/* Deletes all wisdom except the system's. Live plans are not affected. */
TREEFFT_API treefft_status treefft_wisdom_forget(void);

/* The resource usage of a compiled kernel. */
typedef struct treefft_kernel_info {
  const char *name;
  bool compiled; /* as opposed to found in the cache */
  int threads;
  int registers, spilled_registers; /* of each thread */
  size_t scratch_bytes;             /* of each thread */
  size_t local_bytes;               /* of each workgroup */
  size_t code_bytes;
} treefft_kernel_info;

/* A GPU that need not be present. */
typedef struct treefft_target {
  const char *name; /* "gfx90a", "sm_90", ... */
  /* Plans depend on the number of compute units and the size of the cache. Zero means the target's default. */
  int units;
  size_t cache_bytes;
  bool hipcc; /* compiles with the hipcc on the PATH instead of hipRTC */
  void (*on_kernel)(void *context, const treefft_kernel_info *kernel);
  void *context;
  /* The clock and the peak bandwidth of memory, which matter if either is over a fifth from the target's default. */
  int megahertz, gigabytes_per_second;
  uint64_t reserved[15];
} treefft_target;

/* Puts into the cache the kernels that a plan would need on the target, and fails if they cannot be written there.
 * `options` may be null; its `on_source` gets every kernel, cached or not. */
TREEFFT_API treefft_status treefft_precompile(const treefft_problem *problem, const treefft_options *options,
                                              const treefft_target *target);

/* Helpers that let one program run on every back end. Pointers and streams from HIP or CUDA work just as well. */

typedef struct treefft_device_info {
  const char *backend; /* "hip", "cuda" or "cpu" */
  const char *name;
  const char *profile;
  int index, count;
  size_t free_bytes, total_bytes;
  uint64_t reserved[16];
} treefft_device_info;

TREEFFT_API treefft_status treefft_device_get(treefft_device_info *info);
TREEFFT_API treefft_status treefft_device_set(int index);

typedef enum treefft_vendor {
  TREEFFT_VENDOR_ANY = 0,
  TREEFFT_VENDOR_AMD = 1,
  TREEFFT_VENDOR_NVIDIA = 2,
  TREEFFT_VENDOR_HOST = 3 /* the CPU back end, regardless of the GPUs and of TREEFFT_BACKEND */
} treefft_vendor;
/* Where both vendors' GPUs are present, makes the calling thread use this vendor's, and returns the previous
 * preference. TREEFFT_BACKEND overrides it. The default, like any unknown value, tries AMD first. */
TREEFFT_API treefft_vendor treefft_prefer_vendor(treefft_vendor vendor);

/* Zero bytes give null. */
TREEFFT_API treefft_status treefft_allocate(void **memory, size_t bytes);
/* Accepts null. */
TREEFFT_API void treefft_free(void *memory);
/* Copies between any two of host and device memory, after the default stream's work, and waits for the copy. */
TREEFFT_API treefft_status treefft_copy(void *to, const void *from, size_t bytes);

TREEFFT_API treefft_status treefft_stream_create(void **stream);
TREEFFT_API void treefft_stream_destroy(void *stream);
/* Waits for a stream; null is the default one. */
TREEFFT_API treefft_status treefft_synchronize(void *stream);

/* Measures the device's time between two points of a stream. */
typedef struct treefft_timer treefft_timer;
TREEFFT_API treefft_status treefft_timer_create(treefft_timer **timer);
TREEFFT_API void treefft_timer_destroy(treefft_timer *timer);
TREEFFT_API treefft_status treefft_timer_start(treefft_timer *timer, void *stream);
/* Waits for the stream. */
TREEFFT_API treefft_status treefft_timer_stop(treefft_timer *timer, void *stream, double *seconds);

#ifdef __cplusplus
}
#endif

#endif
