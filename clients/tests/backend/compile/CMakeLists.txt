# Each toolchain and target has a process of its own: two versions of ROCm cannot share one.
find_library(TREEFFT_HIPRTC5_LIBRARY libamdhip64.so.5 PATHS /opt/rocm/lib)
find_library(TREEFFT_HIPRTC6_LIBRARY NAMES libhiprtc.so.6 libhiprtc.so.7 PATHS /opt/rocm-6.3/lib /opt/rocm/lib)
find_library(TREEFFT_NVRTC_LIBRARY nvrtc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
find_program(TREEFFT_HIPCC hipcc NO_CMAKE_SYSTEM_PATH)

add_executable(test_compile callbacks.c compile.c constructs.c plans.c)
target_link_libraries(test_compile PRIVATE treefft treefft_runtime PkgConfig::CMOCKA)
set_target_properties(test_compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# add_compile_tests(TOOLCHAIN TITLE PATH TARGET... [OPTIONAL]): OPTIONAL is as for treefft_missing_test.
function(add_compile_tests toolchain title path)
  set(targets ${ARGN})
  list(REMOVE_ITEM targets OPTIONAL)
  list(FILTER ARGN INCLUDE REGEX OPTIONAL)
  foreach(target ${targets})
    set(name compile_${toolchain}_${target})
    if(NOT path)
      treefft_missing_test(${name} ${title} ${ARGN})
      continue()
    endif()
    add_test(NAME ${name} COMMAND test_compile ${toolchain} ${target})
    set_tests_properties(${name} PROPERTIES COST 20 ENVIRONMENT
                         "${test_environment};TREEFFT_HIPRTC_LIBRARY=${path};TREEFFT_NVRTC_LIBRARY=${path}")
  endforeach()
endfunction()

add_compile_tests(hipcc hipcc ${TREEFFT_HIPCC} gfx90a gfx1030)
add_compile_tests(hiprtc5 "hipRTC 5" ${TREEFFT_HIPRTC5_LIBRARY} gfx90a gfx1030)
add_compile_tests(hiprtc6 "hipRTC 6 or later" ${TREEFFT_HIPRTC6_LIBRARY} gfx942 gfx1100)
add_compile_tests(nvrtc NVRTC "${TREEFFT_NVRTC_LIBRARY}" sm_90 OPTIONAL)

find_library(TREEFFT_NVJITLINK_LIBRARY nvJitLink HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
if(TREEFFT_NVRTC_LIBRARY AND TREEFFT_NVJITLINK_LIBRARY)
  treefft_test(lto_callbacks lto_callbacks.c USES treefft treefft_runtime LABELS plain)
  set_property(TEST lto_callbacks APPEND PROPERTY ENVIRONMENT TREEFFT_NVRTC_LIBRARY=${TREEFFT_NVRTC_LIBRARY})
else()
  treefft_missing_test(lto_callbacks "NVRTC and nvJitLink" OPTIONAL)
endif()
