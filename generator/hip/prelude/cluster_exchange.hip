// IR_CLUSTER_BARRIER, and stores to the local memory of another workgroup in the cluster.
//
// A cluster-scope release would wait for a round trip to the L2 cache. Instead, each store is asynchronous and adds its
// byte count to an mbarrier object in the last 8 bytes of the destination's local memory. Each exchange is one phase of
// that object, and `exchange_count` counts those that have ended.
#ifdef __HIP__
#error clusters need an NVIDIA GPU of sm_90 or later
#else
#define LOCAL_ADDRESS(p) ((unsigned)__cvta_generic_to_shared(p))
#define MBARRIER_ADDRESS (LOCAL_ADDRESS(local_memory) + LOCAL_BYTES - 8)

INLINE void cluster_begin_exchange(int exchange_count) {
  if (exchange_count == 0 && THREAD_INDEX == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(MBARRIER_ADDRESS));
  asm volatile("fence.acq_rel.cta; fence.mbarrier_init.release.cluster;"
    "barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;"
    ::: "memory");
}

INLINE unsigned get_remote_base(int rank) {
  unsigned base;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(base) : "r"(LOCAL_ADDRESS(local_memory)), "r"(rank));
  return base;
}

// Stores x, or {x, y}, in workgroup `rank`, at the offset that `pointer` has in this workgroup's local memory.
#define STORE_REMOTE(type, values, ...) \
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes." type " [%0], " values ", [%1];" \
    :: "r"(get_remote_base(rank) + (LOCAL_ADDRESS(pointer) - LOCAL_ADDRESS(local_memory))), \
    "r"(get_remote_base(rank) + LOCAL_BYTES - 8), __VA_ARGS__)
#define DEFINE_CLUSTER_STORE(real, type, constraint) \
INLINE void cluster_store(real *pointer, int rank, real x) { STORE_REMOTE(type, "%2", constraint(x)); } \
INLINE void cluster_store(real *pointer, int rank, real x, real y) { \
  STORE_REMOTE("v2." type, "{%2, %3}", constraint(x), constraint(y)); \
}
DEFINE_CLUSTER_STORE(float, "f32", "f")
DEFINE_CLUSTER_STORE(double, "f64", "d")

// Waits until this workgroup has received `byte_count` bytes.
INLINE void cluster_end_exchange(int &exchange_count, int byte_count) {
  if (THREAD_INDEX == 0)
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
      :: "r"(MBARRIER_ADDRESS), "r"(byte_count) : "memory");
  asm volatile("{ .reg .pred done; again:"
    "mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
    :: "r"(MBARRIER_ADDRESS), "r"(exchange_count++ & 1) : "memory");
}
#endif
