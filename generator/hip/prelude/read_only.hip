// IR_READ_ONLY: a load of memory that the launch does not write.
#ifdef __HIP__
#define LOAD_READ_ONLY(p) *p
#else
#define LOAD_READ_ONLY __ldg
#endif
