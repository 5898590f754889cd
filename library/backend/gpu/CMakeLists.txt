# Only the vendors' headers are needed to build: their libraries are opened at run time.
option(TREEFFT_HIP "Build the hip back end if ROCm's headers are found" ON)
option(TREEFFT_CUDA "Build the cuda back end if CUDA's headers are found" ON)
file(GLOB rocm_packages /opt/rocm/core-*)
list(SORT rocm_packages COMPARE NATURAL ORDER DESCENDING)
find_path(TREEFFT_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH ENV ROCM_HOME
          PATHS /opt/rocm ${rocm_packages} PATH_SUFFIXES include)
find_path(TREEFFT_CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
          PATH_SUFFIXES include nvidia/cu13/include)

add_library(treefft_backend_gpu STATIC library_loader.c
            compiler/hipcc.c compiler/kernel_report.c compiler/linker.c compiler/rtc.c compiler/spill_limit.c compiler/target.c
            driver/device_guard.c driver/driver.c driver/operations.c driver/reset_sentinel.c driver/work_allocator.c)
target_link_libraries(treefft_backend_gpu PUBLIC treefft_generator ${CMAKE_DL_LIBS})

foreach(vendor hip cuda)
  string(TOUPPER ${vendor} VENDOR)
  if(TREEFFT_${VENDOR} AND TREEFFT_${VENDOR}_INCLUDE_DIR)
    message(STATUS "The ${vendor} back end uses the headers in ${TREEFFT_${VENDOR}_INCLUDE_DIR}")
    target_sources(treefft_backend_gpu PRIVATE driver/${vendor}.c)
    target_include_directories(treefft_backend_gpu SYSTEM PRIVATE ${TREEFFT_${VENDOR}_INCLUDE_DIR})
    target_compile_definitions(treefft_backend_gpu INTERFACE "${VENDOR}_DRIVER=(&${vendor}_driver)")
  else()
    message(STATUS "The ${vendor} back end is disabled")
    target_compile_definitions(treefft_backend_gpu INTERFACE ${VENDOR}_DRIVER=nullptr)
  endif()
endforeach()
set_source_files_properties(driver/hip.c PROPERTIES COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
