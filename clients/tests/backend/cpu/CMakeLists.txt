add_library(cpu_test_kernel STATIC test_kernel.c)
target_link_libraries(cpu_test_kernel PUBLIC treefft_backend_cpu PkgConfig::CMOCKA)
# The expected values must be rounded exactly where the IR rounds.
target_compile_options(cpu_test_kernel PUBLIC -ffp-contract=off)

foreach(part arithmetic fusion accesses samples control loops faults cluster_exchange counters device settings)
  treefft_test(cpu_${part} ${part}.c USES cpu_test_kernel)
endforeach()
treefft_test(cpu_allocations allocations.c USES cpu_test_kernel failing_allocator)
treefft_test(cpu_fp_environment fp_environment.c USES cpu_test_kernel)
treefft_test(cpu_threads threads.c USES cpu_test_kernel LABELS address thread)
if(TREEFFT_SANITIZE MATCHES thread)
  target_compile_definitions(test_cpu_threads PRIVATE THREAD_SANITIZER)
endif()
