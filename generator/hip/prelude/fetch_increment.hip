// IR_FETCH_INCREMENT: one atomic increment per workgroup, whose old value is broadcast to all threads.
#ifdef __HIP__
#define ATOMIC_INCREMENT(p) __hip_atomic_fetch_add(p, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define AS_UNIFORM __builtin_amdgcn_readfirstlane
#else
#define ATOMIC_INCREMENT(p) atomicAdd(p, 1)
#define AS_UNIFORM
#endif

// The tile may occupy all of local memory, so the broadcast saves, uses and restores its first word.
INLINE int fetch_increment(int *counter) {
  int *word = (int *)local_memory, saved = 0;
  workgroup_barrier();
  if (THREAD_INDEX == 0) {
    saved = *word;
    *word = ATOMIC_INCREMENT(counter);
  }
  workgroup_barrier();
  int old_value = AS_UNIFORM(*word);
  workgroup_barrier();
  if (THREAD_INDEX == 0) *word = saved;
  workgroup_barrier();
  return old_value;
}
