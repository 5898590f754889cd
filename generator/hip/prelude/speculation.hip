// Keeps a predicated block as a branch. AMD's compiler would load a constant address of local memory in every thread and
// discard the value where the predicate is false. That is harmless, but a race detector reports it.
#if defined(__AMDGCN__) && !defined(__SPIRV__)
#define PREVENT_SPECULATION asm volatile("")
#else
#define PREVENT_SPECULATION
#endif
