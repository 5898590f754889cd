/* FFTW's interface, as treefft's libhipfftw and libcufftw provide it. The constants have FFTW's values.
 * Names that start with fftw_ are in double precision, and those with fftwf_ in single precision. */
#ifndef HIPFFTW_H_
#define HIPFFTW_H_

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD 1
#define FFTW_NO_TIMELIMIT (-1.0)

#define FFTW_MEASURE 0x0U
#define FFTW_DESTROY_INPUT 0x1U
#define FFTW_UNALIGNED 0x2U
#define FFTW_CONSERVE_MEMORY 0x4U
#define FFTW_EXHAUSTIVE 0x8U
#define FFTW_PRESERVE_INPUT 0x10U
#define FFTW_PATIENT 0x20U
#define FFTW_ESTIMATE 0x40U
#define FFTW_WISDOM_ONLY 0x200000U

typedef enum hipfftw_r2r_kind {
  FFTW_R2HC,    /* unsupported */
  FFTW_HC2R,    /* unsupported */
  FFTW_DHT,     /* unsupported */
  FFTW_REDFT00, /* DCT-I */
  FFTW_REDFT01, /* DCT-III */
  FFTW_REDFT10, /* DCT-II */
  FFTW_REDFT11, /* DCT-IV */
  FFTW_RODFT00, /* DST-I */
  FFTW_RODFT01, /* DST-III */
  FFTW_RODFT10, /* DST-II */
  FFTW_RODFT11  /* DST-IV */
} fftw_r2r_kind,
    fftwf_r2r_kind;

/* One dimension: its length, and its strides in input elements and in output elements. */
typedef struct {
  int n, is, os;
} hipfftw_iodim, fftw_iodim, fftwf_iodim;
typedef struct {
  ptrdiff_t n, is, os;
} hipfftw_iodim64, fftw_iodim64, fftwf_iodim64;

#if !defined(__cplusplus) && !defined(FFTW_NO_Complex) && defined(_Complex_I) && defined(complex)
typedef double _Complex fftw_complex;
typedef float _Complex fftwf_complex;
#else
typedef double fftw_complex[2];
typedef float fftwf_complex[2];
#endif

typedef struct fftw_plan_s *fftw_plan;
typedef struct fftwf_plan_s *fftwf_plan;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* The functions of one kind of transform, for any rank. The variable arguments are the planners' last parameters. */
#define HIPFFTW_DECLARE_KIND(P, name, Input, Output, ...)                                                              \
  P##plan P##plan_##name(int rank, const int *n, Input *in, Output *out, __VA_ARGS__);                                 \
  P##plan P##plan_many_##name(int rank, const int *n, int howmany, Input *in, const int *inembed, int istride,         \
                              int idist, Output *out, const int *onembed, int ostride, int odist, __VA_ARGS__);        \
  P##plan P##plan_guru_##name(int rank, const fftw_iodim *dims, int loop_rank, const fftw_iodim *loops, Input *in,     \
                              Output *out, __VA_ARGS__);                                                               \
  P##plan P##plan_guru64_##name(int rank, const fftw_iodim64 *dims, int loop_rank, const fftw_iodim64 *loops,          \
                                Input *in, Output *out, __VA_ARGS__);                                                  \
  void P##execute_##name(P##plan plan, Input *in, Output *out);

#define HIPFFTW_DECLARE_DFT(P, name, Input, Output, ...)                                                               \
  HIPFFTW_DECLARE_KIND(P, name, Input, Output, __VA_ARGS__)                                                            \
  P##plan P##plan_##name##_1d(int n0, Input *in, Output *out, __VA_ARGS__);                                            \
  P##plan P##plan_##name##_2d(int n0, int n1, Input *in, Output *out, __VA_ARGS__);                                    \
  P##plan P##plan_##name##_3d(int n0, int n1, int n2, Input *in, Output *out, __VA_ARGS__);

#define HIPFFTW_DECLARE_PRECISION(P, Real, Complex)                                                                    \
  HIPFFTW_DECLARE_DFT(P, dft, Complex, Complex, int sign, unsigned flags)                                              \
  HIPFFTW_DECLARE_DFT(P, dft_r2c, Real, Complex, unsigned flags)                                                       \
  HIPFFTW_DECLARE_DFT(P, dft_c2r, Complex, Real, unsigned flags)                                                       \
  HIPFFTW_DECLARE_KIND(P, r2r, Real, Real, const fftw_r2r_kind *kinds, unsigned flags)                                 \
  P##plan P##plan_r2r_1d(int n0, Real *in, Real *out, fftw_r2r_kind kind0, unsigned flags);                            \
  P##plan P##plan_r2r_2d(int n0, int n1, Real *in, Real *out, fftw_r2r_kind kind0, fftw_r2r_kind kind1,                \
                         unsigned flags);                                                                              \
  P##plan P##plan_r2r_3d(int n0, int n1, int n2, Real *in, Real *out, fftw_r2r_kind kind0, fftw_r2r_kind kind1,        \
                         fftw_r2r_kind kind2, unsigned flags);                                                         \
  void P##execute(P##plan plan);                                                                                       \
  void P##destroy_plan(P##plan plan);                                                                                  \
  void P##set_timelimit(double seconds);                                                                               \
  void P##cleanup(void);                                                                                               \
                                                                                                                       \
  void *P##malloc(size_t bytes);                                                                                       \
  Real *P##alloc_real(size_t count);                                                                                   \
  Complex *P##alloc_complex(size_t count);                                                                             \
  void P##free(void *memory);                                                                                          \
  int P##alignment_of(Real *pointer);                                                                                  \
                                                                                                                       \
  char *P##sprint_plan(P##plan plan);                                                                                  \
  void P##fprint_plan(P##plan plan, FILE *file);                                                                       \
  void P##print_plan(P##plan plan);                                                                                    \
  void P##flops(P##plan plan, double *additions, double *multiplications, double *fused_operations);                   \
  double P##cost(P##plan plan);                                                                                        \
  double P##estimate_cost(P##plan plan);                                                                               \
                                                                                                                       \
  char *P##export_wisdom_to_string(void);                                                                              \
  void P##export_wisdom(void (*write_character)(char character, void *context), void *context);                        \
  void P##export_wisdom_to_file(FILE *file);                                                                           \
  int P##export_wisdom_to_filename(const char *path);                                                                  \
  int P##import_wisdom_from_string(const char *text);                                                                  \
  int P##import_wisdom(int (*read_character)(void *context), void *context);                                           \
  int P##import_wisdom_from_file(FILE *file);                                                                          \
  int P##import_wisdom_from_filename(const char *path);                                                                \
  int P##import_system_wisdom(void);                                                                                   \
  void P##forget_wisdom(void);                                                                                         \
                                                                                                                       \
  int P##init_threads(void);                                                                                           \
  void P##plan_with_nthreads(int thread_count);                                                                        \
  int P##planner_nthreads(void);                                                                                       \
  void P##make_planner_thread_safe(void);                                                                              \
  void P##cleanup_threads(void);                                                                                       \
  extern const char P##version[];

/* NOLINTEND(bugprone-macro-parentheses) */

#pragma GCC visibility push(default)
HIPFFTW_DECLARE_PRECISION(fftw_, double, fftw_complex)
HIPFFTW_DECLARE_PRECISION(fftwf_, float, fftwf_complex)

/* treefft's extension: the error message of the calling thread's last failed call. */
const char *treefft_fftw_last_error(void);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
