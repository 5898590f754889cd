// Reserves the registers that a function called through a pointer may use. A kernel's register count covers only the
// callees in its own module, and the hardware does not check it. Naming the highest register as a clobber raises it.
//
// A device function is compiled to fit a workgroup of 1024 threads. With a unified register file it gets either 128
// vector registers, or 64 vector and 64 accumulation registers, depending on the compiler. The planner keeps these
// workgroups to 512 threads, which have room for both layouts.
#if defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
#define CALLEE_VECTOR_REGISTERS "v127", "a63"
#elif defined(__gfx908__)
#define CALLEE_VECTOR_REGISTERS "v63", "a63"
#elif defined(__gfx900__) || defined(__gfx902__) || defined(__gfx906__) || defined(__gfx909__) || defined(__gfx90c__)
#define CALLEE_VECTOR_REGISTERS "v63"
#else
#define CALLEE_VECTOR_REGISTERS "v127"
#endif

#ifdef __AMDGCN__
#define RESERVE_CALLEE_REGISTERS asm volatile("" ::: CALLEE_VECTOR_REGISTERS, "s101")
#else
#define RESERVE_CALLEE_REGISTERS
#endif
