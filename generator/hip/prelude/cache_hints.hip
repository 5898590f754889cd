// IR_PREFETCH and IR_DISCARD: hints to the L2 cache. They expand to nothing where the instruction does not exist.
#ifdef __HIP__
#define PREFETCH(p)
#else
#define PREFETCH(p) asm volatile("prefetch.global.L2 [%0];" :: "l"(p))
#endif

#if __CUDA_ARCH__ >= 800
#define DISCARD(p) asm volatile("discard.global.L2 [%0], 128;" :: "l"((bytes)(p + 1) - 128) : "memory")
#else
#define DISCARD(p)
#endif
