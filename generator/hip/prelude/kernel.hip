// Definitions that every kernel uses. The emitter defines THREADS, LOCAL_BYTES, CLUSTER_WORKGROUPS and
// RESIDENT_WORKGROUPS before this file, and IS_RELAXED if the kernel has spilled within its planned registers.
//
// hipcc declares almost nothing without a header, so AMD code in the prelude uses only Clang's attributes and builtins.
#ifdef __HIP__
// The IR states every fused multiply-add. CUDA has no such pragma, so NVRTC gets --fmad=false instead.
#pragma clang fp contract(off)
// The four SIMDs of a compute unit, or of a workgroup processor, share its waves. Their number limits the registers.
#ifdef IS_RELAXED
#define WAVES 1
#elif defined(__GFX9__)
#define WAVES ((THREADS + 63) / 64)
#else
#define WAVES ((THREADS + 31) / 32)
#endif
#define KERNEL __attribute__((global, amdgpu_flat_work_group_size(1, THREADS), \
  amdgpu_waves_per_eu((WAVES * RESIDENT_WORKGROUPS + 3) / 4)))
#define INLINE static inline __attribute__((device, always_inline))
#define THREAD_INDEX __builtin_amdgcn_workitem_id_x()
#define WORKGROUP_INDEX __builtin_amdgcn_workgroup_id_x()
#define DEFINE_VECTOR(name, scalar, cuda_prefix, width) typedef scalar name __attribute__((ext_vector_type(width)))
#else
#if CLUSTER_WORKGROUPS > 1
#define KERNEL __global__ __launch_bounds__(THREADS, RESIDENT_WORKGROUPS) __cluster_dims__(CLUSTER_WORKGROUPS, 1, 1)
#else
#define KERNEL __global__ __launch_bounds__(THREADS, RESIDENT_WORKGROUPS)
#endif
#define INLINE static __device__ __forceinline__
#define THREAD_INDEX threadIdx.x
#define WORKGROUP_INDEX blockIdx.x
#define DEFINE_VECTOR(name, scalar, cuda_prefix, width) typedef cuda_prefix##width name
#endif

// Programmatic dependent launch: from sm_90 on, a kernel starts when the previous kernel's workgroups have exited, and
// waits here for their stores. That hides most of the launch latency. An earlier trigger would distribute the
// workgroups unevenly, over only the multiprocessors that are free at that time.
#if __CUDA_ARCH__ >= 900
#define WAIT_FOR_PREVIOUS_KERNEL asm volatile("griddepcontrol.wait;" ::: "memory")
#else
#define WAIT_FOR_PREVIOUS_KERNEL
#endif

typedef char *bytes;
