# The CPU back end. interpreter/simd/ is compiled once per instruction set, and module.c selects one at run time.
treefft_layer(backend_cpu . lowering interpreter sanitizer USES treefft_generator)

# Frames are raw bytes that hold values of any type, and only IR_FMA may be fused.
set(interpreter_options -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math)
target_compile_options(treefft_backend_cpu PRIVATE ${interpreter_options})
# The pool's threads sleep in this code until the process ends, so dlclose() must leave it mapped.
target_link_options(treefft_backend_cpu INTERFACE LINKER:-z,nodelete)

function(treefft_instruction_set name)
  add_library(treefft_cpu_${name} OBJECT interpreter/simd/dispatch.c interpreter/simd/integers.c
                                         interpreter/simd/memory.c)
  target_compile_definitions(treefft_cpu_${name} PRIVATE INSTRUCTION_SET=${name})
  target_compile_options(treefft_cpu_${name} PRIVATE ${interpreter_options} ${ARGN})
  target_sources(treefft_backend_cpu PRIVATE $<TARGET_OBJECTS:treefft_cpu_${name}>)
endfunction()

treefft_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_compile_definitions(treefft_backend_cpu PRIVATE HAS_X86_INSTRUCTION_SETS)
  # UBSan makes the unrolled wide vectors slow to compile. The baseline variant instruments the same source.
  if(TREEFFT_SANITIZE)
    list(APPEND interpreter_options -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
  endif()
  treefft_instruction_set(avx2 -mavx2 -mfma -mf16c)
  treefft_instruction_set(avx512 -mfma -mf16c -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512)
endif()
