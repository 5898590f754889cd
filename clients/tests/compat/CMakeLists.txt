# The linker options that vendor_spy.h needs.
add_library(vendor_spy INTERFACE)
foreach(name device_get device_set allocate free plan_create work_bytes execute)
  target_link_options(vendor_spy INTERFACE LINKER:--wrap=treefft_${name})
endforeach()

# add_hip_mock_test(NAME SOURCE... USES TARGET...): as treefft_test, but on the mock of the HIP runtime.
function(add_hip_mock_test name)
  if(NOT TARGET hip_mock)
    treefft_missing_test(${name} "ROCm's headers and Clang 15 or later")
    return()
  endif()
  treefft_test(${name} ${ARGN} hip_mock)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TREEFFT_BACKEND=hip TREEFFT_CACHE_PATH=:memory:)
endfunction()

add_subdirectory(rocfft)
add_subdirectory(hipfft)
add_subdirectory(fftw)
add_subdirectory(run)
