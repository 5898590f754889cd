// The workgroup's local memory. It has at least 4 bytes, which fetch_increment() needs.
//
// AMD's compiler derives its register budget from the static size. NVIDIA allows more than 48 KiB only as dynamic
// shared memory. The interpreter's size is set by each launch.
#if defined(DYNAMIC_LOCAL_MEMORY) && defined(__HIP__)
extern __attribute__((shared, aligned(16))) char dynamic_local_memory[];
#define local_memory dynamic_local_memory
#elif defined(__HIP__)
static __attribute__((shared, aligned(16))) char local_memory[LOCAL_BYTES + 4 * !LOCAL_BYTES];
#elif defined(DYNAMIC_LOCAL_MEMORY) || LOCAL_BYTES
extern __shared__ __align__(16) char local_memory[];
#else
static __shared__ __align__(16) char local_memory[4];
#endif
