// IR_STREAMING: non-temporal accesses, for data that is not reused.
#ifdef __HIP__
#define LOAD_STREAMING __builtin_nontemporal_load
#define STORE_STREAMING(p, ...) __builtin_nontemporal_store(__VA_ARGS__, p)
#else
#define LOAD_STREAMING __ldcs
#define STORE_STREAMING __stcs
#endif
