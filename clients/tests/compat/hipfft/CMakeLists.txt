# The tests are written for hipFFT. A copy of its headers with cuFFT's names and handle runs them on the cuFFT frontend.
set(headers ${PROJECT_SOURCE_DIR}/library/compat/hipfft/include)
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${headers} ${headers}/hipfft/*.h)
foreach(name ${names})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/${name})
  file(READ ${headers}/${name} text)
  string(REPLACE "struct hipfftHandle_t *hipfftHandle" "int hipfftHandle" text "${text}")
  string(REGEX REPLACE "(HIPFFT_EXPORT hipfftResult )hipfft([A-Za-z0-9]+)" "#define hipfft\\2 cufft\\2\n\\0" text "${text}")
  file(CONFIGURE OUTPUT renamed/${name} CONTENT "${text}" @ONLY)
endforeach()
add_library(test_cufft_headers INTERFACE)
target_include_directories(test_cufft_headers SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/renamed)
target_compile_definitions(test_cufft_headers INTERFACE FRONTEND_CUFFT treefft_hipfft_last_error=treefft_cufft_last_error)
add_library(test_hipfft_headers INTERFACE)
target_include_directories(test_hipfft_headers INTERFACE ${headers})

foreach(frontend hipfft cufft)
  treefft_test(${frontend}_statuses statuses.c USES ${frontend} test_${frontend}_headers)
  treefft_test(${frontend}_layouts layouts.c USES ${frontend} test_${frontend}_headers m)
  treefft_test(${frontend}_features features.c USES ${frontend} test_${frontend}_headers treefft m)
  treefft_test(${frontend}_descriptors descriptors.c USES ${frontend} test_${frontend}_headers treefft m)
  treefft_test(${frontend}_threads threads.c USES ${frontend} test_${frontend}_headers Threads::Threads LABELS address thread)
  add_hip_mock_test(${frontend}_jit_callbacks jit_callbacks.c USES ${frontend} test_${frontend}_headers treefft m)

  # The linker can wrap only the calls of a drop-in that is linked statically.
  set(objects $<TARGET_OBJECTS:treefft_${frontend}> $<TARGET_OBJECTS:treefft_handles>)
  treefft_test(${frontend}_allocations allocations.c ${objects}
               USES treefft_api treefft_compat test_${frontend}_headers failing_allocator)
  target_link_options(test_${frontend}_allocations PRIVATE LINKER:--wrap=pthread_create,--wrap=treefft_plan_create)
  treefft_test(${frontend}_vendor vendor.c ${objects} USES treefft_compat treefft test_${frontend}_headers vendor_spy)
  treefft_test(${frontend}_work_area work_area.c ${objects} USES treefft_compat treefft test_${frontend}_headers)
  target_link_options(test_${frontend}_work_area PRIVATE LINKER:--wrap=treefft_execute,--wrap=treefft_allocate)
endforeach()

# CUDA's toolkits are optional even in CI. A library with a sanitizer cannot be preloaded.
find_library(TREEFFT_NVIDIA_CUFFT libcufft.so.12 HINTS ${TREEFFT_CUDA_INCLUDE_DIR}/../lib64)
find_library(TREEFFT_NVIDIA_CUFFT11 libcufft.so.11 HINTS ${TREEFFT_CUDA_INCLUDE_DIR}/../lib64)

# add_toolkit_test(DROP_IN ORIGINAL MAJOR): the program uses only declarations that both versions' headers share.
function(add_toolkit_test drop_in original major)
  set(name ${drop_in}_toolkit)
  if(TREEFFT_SANITIZE OR NOT original OR NOT EXISTS ${TREEFFT_CUDA_INCLUDE_DIR}/cufftXt.h)
    treefft_missing_test(${name} "NVIDIA's libcufft.so.${major}, and a build without sanitizers" OPTIONAL)
    return()
  endif()
  add_executable(test_${name} toolkit.c)
  target_compile_definitions(test_${name} PRIVATE EXPECTED_MAJOR=${major})
  target_include_directories(test_${name} SYSTEM PRIVATE ${TREEFFT_CUDA_INCLUDE_DIR})
  target_link_libraries(test_${name} PRIVATE ${original})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} -DDROP_IN=$<TARGET_FILE:${drop_in}> -DORIGINAL=${original} -DNM=${CMAKE_NM}
                   -DPROGRAM=$<TARGET_FILE:test_${name}> -P ${CMAKE_CURRENT_SOURCE_DIR}/toolkit.cmake)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" LABELS plain)
endfunction()
add_toolkit_test(cufft ${TREEFFT_NVIDIA_CUFFT} 12)
add_toolkit_test(cufft11 ${TREEFFT_NVIDIA_CUFFT11} 11)
