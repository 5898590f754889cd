// IR_COHERENT: accesses to data that workgroups of one launch exchange. Plain accesses suffice on AMD, where the fences
// in signal_counter() and wait_for_counter() write back and invalidate the caches that are not coherent.
#ifdef __HIP__
#define LOAD_COHERENT(p) *p
#define STORE_COHERENT(p, ...) *p = __VA_ARGS__
#else
#define LOAD_COHERENT __ldcg
#define STORE_COHERENT __stcg
#endif
