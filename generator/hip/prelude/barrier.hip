// IR_BARRIER: synchronizes the workgroup's threads and orders their memory accesses.
#ifdef __HIP__
INLINE void workgroup_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define workgroup_barrier __syncthreads
#endif
