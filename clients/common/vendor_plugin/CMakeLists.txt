# The vendors' compilers are called directly, so that neither becomes a language that the project depends on.
option(TREEFFT_GLUE "Build the clients' CUDA and HIP plugins where their compilers are found" ON)
set(TREEFFT_GLUE_CUDA_FLAGS -arch=compute_75 -code=compute_75,sm_80,sm_90 CACHE STRING "nvcc's targets for the vendor plugin")
# Given no target, hipcc compiles for the GPUs that are present.
set(hip_targets)
if(NOT EXISTS /dev/kfd)
  set(hip_targets --offload-arch=gfx90a --offload-arch=gfx1030)
endif()
set(TREEFFT_GLUE_HIP_FLAGS "${hip_targets}" CACHE STRING "hipcc's targets for the vendor plugin")
if(NOT TREEFFT_GLUE)
  return()
endif()

file(GLOB headers CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.h ${CMAKE_CURRENT_SOURCE_DIR}/../*.h
     ${CMAKE_CURRENT_SOURCE_DIR}/steps/*)

# add_vendor_plugin(BACKEND COMPILER SOURCES FILE... FLAGS FLAG...): libtreefft-glue-BACKEND.so, beside the library.
function(add_vendor_plugin backend compiler)
  cmake_parse_arguments(PLUGIN "" "" "SOURCES;FLAGS" ${ARGN})
  list(TRANSFORM PLUGIN_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libtreefft-glue-${backend}.so)
  add_custom_command(
    OUTPUT ${module}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
    COMMAND ${compiler} -O2 -std=c++17 -shared -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/library/include
            -o ${module} ${PLUGIN_SOURCES} ${PLUGIN_FLAGS}
    DEPENDS ${PLUGIN_SOURCES} ${headers}
    VERBATIM)
  add_custom_target(treefft-glue-${backend} ALL DEPENDS ${module})
  install(FILES ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# A validator for find_program(). An empty `host_compiler` tests nvcc's default.
function(check_nvcc_host_compiler result host_compiler)
  list(TRANSFORM host_compiler PREPEND -ccbin=)
  execute_process(COMMAND ${TREEFFT_NVCC} ${TREEFFT_GLUE_CUDA_FLAGS} ${host_compiler} -M -x cu /dev/null
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(TREEFFT_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
# nvcc refuses a GCC that is newer than its toolkit supports, as CUDA 13.0 refuses GCC 16.
set(accepts_default_host_compiler TRUE)
if(TREEFFT_NVCC)
  check_nvcc_host_compiler(accepts_default_host_compiler "")
endif()
if(NOT accepts_default_host_compiler)
  find_program(TREEFFT_NVCC_HOST_COMPILER NAMES $ENV{CUDAHOSTCXX} g++ g++-15 g++-14 g++-13 g++-12 clang++
               VALIDATOR check_nvcc_host_compiler)
endif()
if(NOT accepts_default_host_compiler AND NOT TREEFFT_NVCC_HOST_COMPILER)
  message(STATUS "${TREEFFT_NVCC} accepts no installed C++ compiler with TREEFFT_GLUE_CUDA_FLAGS, so the clients' CUDA "
                 "plugin is not built. Set TREEFFT_NVCC_HOST_COMPILER to an older g++")
elseif(TREEFFT_NVCC)
  set(sources device.cu steps.cu operator_steps.cu)
  set(flags ${TREEFFT_GLUE_CUDA_FLAGS} -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra)
  if(TREEFFT_NVCC_HOST_COMPILER)
    list(APPEND flags -ccbin=${TREEFFT_NVCC_HOST_COMPILER})
  endif()
  cmake_path(GET TREEFFT_NVCC PARENT_PATH directory)
  find_library(TREEFFT_CUFFT cufft HINTS ${directory}/../lib64)
  if(TREEFFT_CUFFT)
    cmake_path(GET TREEFFT_CUFFT PARENT_PATH directory)
    list(APPEND sources cufft.cu)
    list(APPEND flags -L${directory} -lcufft -Xlinker=-rpath,${directory})
  else()
    message(STATUS "cuFFT was not found: treefft-bench cannot compare with it")
  endif()
  add_vendor_plugin(cuda ${TREEFFT_NVCC} SOURCES ${sources} FLAGS ${flags})
else()
  message(STATUS "nvcc was not found: the clients' CUDA plugin is not built")
endif()

find_program(TREEFFT_HIPCC hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
if(TREEFFT_HIPCC)
  set(sources device.cu steps.cu operator_steps.cu)
  set(flags ${TREEFFT_GLUE_HIP_FLAGS} -fPIC -fvisibility=hidden -Wall -Wextra)
  cmake_path(GET TREEFFT_HIPCC PARENT_PATH directory)
  find_path(TREEFFT_ROCFFT_INCLUDE rocfft/rocfft.h HINTS ${directory}/../include)
  find_library(TREEFFT_ROCFFT rocfft HINTS ${directory}/../lib)
  if(TREEFFT_ROCFFT AND TREEFFT_ROCFFT_INCLUDE)
    cmake_path(GET TREEFFT_ROCFFT PARENT_PATH directory)
    list(APPEND sources rocfft.cu)
    list(APPEND flags -I${TREEFFT_ROCFFT_INCLUDE} -L${directory} -lrocfft -Wl,-rpath,${directory})
  else()
    message(STATUS "rocFFT was not found: treefft-bench cannot compare with it")
  endif()
  add_vendor_plugin(hip ${TREEFFT_HIPCC} SOURCES ${sources} FLAGS ${flags})
else()
  message(STATUS "hipcc was not found: the clients' HIP plugin is not built")
endif()
