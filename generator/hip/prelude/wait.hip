// IR_WAIT: blocks the workgroup until a counter reaches a target. An acquire load invalidates the L1 cache, which other
// workgroups share, so the spin loop uses relaxed loads.
#ifdef __HIP__
#define LOAD_RELAXED(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define LOAD_ACQUIRE(p) __hip_atomic_load(p, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)
#define LOAD_READ_DONE LOAD_ACQUIRE
#define SPIN_PAUSE() __builtin_amdgcn_s_sleep(1)
#else
#define LOAD_RELAXED(p) *(volatile int *)p
INLINE int LOAD_ACQUIRE(int *p) {
  int value;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(p) : "memory");
  return value;
}
#define LOAD_READ_DONE LOAD_RELAXED
#define SPIN_PAUSE() __nanosleep(50)
#endif

INLINE void wait_for_counter(int *counter, int target, bool acquires_data) {
  if (THREAD_INDEX == 0)
    while ((acquires_data ? LOAD_ACQUIRE(counter) : LOAD_READ_DONE(counter)) < target)
      while (LOAD_RELAXED(counter) < target) SPIN_PAUSE();
  workgroup_barrier();
}
