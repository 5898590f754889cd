// Limits on the freedom of AMD's compiler, for a kernel that has spilled. They generate no instructions.
#ifdef __AMDGCN__
// The value is computed here, and is not sunk towards its uses, which would keep its operands live.
#define COMPUTE_HERE(value) asm volatile("" :: "v"(value))
// The compiler cannot merge two results, nor so the indices that derive from them.
INLINE int get_opaque_thread_index() {
  int index = THREAD_INDEX;
  asm volatile("" : "+v"(index));
  __builtin_assume((unsigned)index < THREADS);
  return index;
}
#else
#define COMPUTE_HERE(value)
#define get_opaque_thread_index() THREAD_INDEX
#endif

// The instruction scheduler moves nothing across this.
#if defined(__AMDGCN__) && __has_builtin(__builtin_amdgcn_sched_barrier)
#define SCHEDULING_BARRIER __builtin_amdgcn_sched_barrier(0)
#else
#define SCHEDULING_BARRIER
#endif
