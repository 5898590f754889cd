set(objects $<TARGET_OBJECTS:treefft_fftw> $<TARGET_OBJECTS:treefft_fftw_single> $<TARGET_OBJECTS:treefft_fftw_double>
            ${PROJECT_SOURCE_DIR}/library/compat/fftw/vendor.c)

# add_static_fftw_test(NAME VENDOR FUNCTION SOURCE): links the drop-in statically, so that the test can wrap FUNCTION.
function(add_static_fftw_test name vendor wrapped_function source)
  treefft_test(${name} ${source} ${objects} USES treefft_compat treefft ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/library/compat/fftw/include)
  target_compile_definitions(test_${name} PRIVATE DROP_IN_VENDOR=TREEFFT_VENDOR_${vendor})
  target_link_options(test_${name} PRIVATE LINKER:--wrap=${wrapped_function})
endfunction()

add_static_fftw_test(hipfftw_interface AMD treefft_plan_create interface.c)
add_static_fftw_test(cufftw_interface NVIDIA treefft_plan_create interface.c)

# The reference is FFTW in long double, whose symbols do not collide with the drop-ins'.
pkg_check_modules(FFTW_LONG IMPORTED_TARGET fftw3l)
if(FFTW_LONG_FOUND)
  treefft_test(hipfftw_properties properties.c USES hipfftw PkgConfig::FFTW_LONG m)
  treefft_test(cufftw_properties properties.c USES cufftw PkgConfig::FFTW_LONG m)
  target_compile_definitions(test_cufftw_properties PRIVATE TEST_SINGLE_PRECISION)
  add_static_fftw_test(hipfftw_staged_properties AMD treefft_device_get properties.c PkgConfig::FFTW_LONG)
  target_compile_definitions(test_hipfftw_staged_properties PRIVATE TEST_STAGING)
else()
  treefft_missing_test(hipfftw_properties "FFTW in long double")
endif()

if(TARGET hip_mock)
  add_library(hip_pointer_mock SHARED pointer_mock.c)
  target_include_directories(hip_pointer_mock SYSTEM PRIVATE ${TREEFFT_HIP_INCLUDE_DIR})
  target_compile_definitions(hip_pointer_mock PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(hip_pointer_mock PRIVATE hip_mock)
  set_target_properties(hip_pointer_mock PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  treefft_test(hipfftw_device device.c USES hipfftw treefft hip_mock Threads::Threads m)
  add_dependencies(test_hipfftw_device hip_pointer_mock)
  set(mock_file $<TARGET_FILE:hip_pointer_mock>)
  set_property(TEST hipfftw_device APPEND PROPERTY ENVIRONMENT TREEFFT_BACKEND=hip TREEFFT_HIP_LIBRARY=${mock_file}
               TREEFFT_HIPRTC_LIBRARY=${mock_file} TREEFFT_CACHE_PATH=:memory:)
else()
  treefft_missing_test(hipfftw_device "ROCm's headers and Clang 15 or later")
endif()

# An outside program cannot link a library that has a sanitizer.
if(NOT TREEFFT_SANITIZE)
  find_library(TREEFFT_NVIDIA_CUFFTW libcufftw.so.12 HINTS ${TREEFFT_CUDA_INCLUDE_DIR}/../lib64)
  add_test(NAME fftw_installed
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/installed -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
                   -DCOMPILER=${CMAKE_C_COMPILER} -DNM=${CMAKE_NM} -DNVIDIA_CUFFTW=${TREEFFT_NVIDIA_CUFFTW}
                   -DCUDA_INCLUDE_DIR=${TREEFFT_CUDA_INCLUDE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
  set_tests_properties(fftw_installed PROPERTIES ENVIRONMENT "${test_environment}" LABELS plain)
endif()
