// IR_SIGNAL: increments a counter once per workgroup. A release fence waits for the workgroup's stores, which a signal
// that only reports completed reads does not need.
#ifdef __HIP__
#define SIGNAL_RELEASE(p) __hip_atomic_fetch_add(p, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT)
#define SIGNAL_READ_DONE SIGNAL_RELEASE
#else
#define REDUCE_INCREMENT(p, order) asm volatile("red." order ".gpu.global.add.s32 [%0], 1;" :: "l"(p) : "memory")
#define SIGNAL_RELEASE(p) REDUCE_INCREMENT(p, "release")
#define SIGNAL_READ_DONE(p) REDUCE_INCREMENT(p, "relaxed")
#endif

INLINE void signal_counter(int *counter, bool publishes_data) {
  workgroup_barrier();
  if (THREAD_INDEX == 0 && publishes_data) SIGNAL_RELEASE(counter);
  if (THREAD_INDEX == 0 && !publishes_data) SIGNAL_READ_DONE(counter);
}
