# The GPU back ends against mocks of the vendors' libraries. The mocks are built against the vendors' headers, and run
# the generated kernels on the host through a Clang that has _Float16.
find_program(TREEFFT_HOST_CLANG NAMES clang-22 clang-21 clang-20 clang-19 clang-18 clang-17 clang-16 clang-15 amdclang
             PATHS /opt/rocm/bin)
if(NOT TREEFFT_HIP OR NOT TREEFFT_HIP_INCLUDE_DIR OR NOT TREEFFT_HOST_CLANG)
  treefft_missing_test(hip_backend "ROCm's headers and Clang 15 or later")
  return()
endif()

# add_mock_library(TARGET FILE_NAME IS_CUDA). Symbols bind locally, so that one process can load both mocks.
function(add_mock_library target file_name is_cuda)
  add_library(${target} SHARED mock/capture.c mock/compiler.c mock/host_launch.c mock/linker.c mock/object_table.c
              mock/runtime.c)
  target_include_directories(${target} SYSTEM PRIVATE ${TREEFFT_HIP_INCLUDE_DIR})
  target_compile_definitions(${target} PUBLIC MOCK_CUDA=${is_cuda}
                             PRIVATE __HIP_PLATFORM_AMD__ HOST_CLANG="${TREEFFT_HOST_CLANG}"
                                     HOST_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/mock/host_prelude.hpp")
  target_link_libraries(${target} PRIVATE Threads::Threads PkgConfig::XXHASH ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# libamdhip64.so is the last name that the back end searches for, so the mock is chosen only because it is loaded.
add_mock_library(hip_mock amdhip64 0)

treefft_test(hip_backend backend.c support.c USES treefft_backend hip_mock)
treefft_test(hip_plans plans.c support.c USES treefft treefft_shared hip_mock)
treefft_test(hip_source_callbacks source_callbacks.c support.c USES treefft m hip_mock)
treefft_test(hip_linked_callbacks linked_callbacks.c support.c USES treefft treefft_shared m hip_mock)
treefft_test(hip_lifetimes lifetimes.c support.c USES treefft m Threads::Threads hip_mock)
treefft_test(hip_interpreter interpreter.c support.c USES treefft_backend hip_mock)
treefft_test(hip_tiers tiers.c support.c USES treefft treefft_shared hipfft hip_mock LABELS address thread)

treefft_test(hip_discovery discovery.c USES treefft_backend)
target_link_options(test_hip_discovery PRIVATE LINKER:--wrap=glob,--wrap=dlopen)
target_compile_definitions(test_hip_discovery PRIVATE HIP_MOCK="$<TARGET_FILE:hip_mock>")
add_dependencies(test_hip_discovery hip_mock)
foreach(architecture 70 120)
  set(target nvrtc_mock_${architecture})
  add_library(${target} MODULE mock/single_target_nvrtc.c)
  target_compile_definitions(${target} PRIVATE MOCK_ARCHITECTURE=${architecture})
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(test_hip_discovery PRIVATE NVRTC_MOCK_${architecture}="$<TARGET_FILE:${target}>")
  add_dependencies(test_hip_discovery ${target})
endforeach()

set(mock_file $<TARGET_FILE:hip_mock>)
set(mock_environment ${test_environment} TREEFFT_BACKEND=hip TREEFFT_HIP_LIBRARY=${mock_file}
                     TREEFFT_HIPRTC_LIBRARY=${mock_file} TREEFFT_CACHE_PATH=:memory:)

if(TARGET treefft-test)
  add_test(NAME hip_random_tiers COMMAND treefft-test --tiers --nrand 16 --max-elements 1500)
  set_tests_properties(hip_random_tiers PROPERTIES LABELS plain ENVIRONMENT "${mock_environment}"
                       PASS_REGULAR_EXPRESSION "\n16 passed, 0 failed\n")
endif()

# Bricks on the mock's two devices: it rejects a stream, an event or memory that belongs to the other device.
if(TARGET treefft-test-bricks)
  add_test(NAME hip_bricks COMMAND treefft-test-bricks --trials 5 --most 6)
  set_tests_properties(hip_bricks PROPERTIES LABELS plain ENVIRONMENT "${mock_environment}")
endif()

if(NOT TREEFFT_CUDA OR NOT TREEFFT_CUDA_INCLUDE_DIR)
  treefft_missing_test(cuda_lifetimes "CUDA's headers" OPTIONAL)
  return()
endif()
add_mock_library(cuda_mock cuda_mock 1)
target_sources(cuda_mock PRIVATE mock/cuda_driver.c)
target_include_directories(cuda_mock SYSTEM PRIVATE ${TREEFFT_CUDA_INCLUDE_DIR})
set(aliases
    cuDeviceGet=hipDeviceGet cuDeviceGetCount=hipGetDeviceCount cuDeviceGetName=hipDeviceGetName
    cuCtxSynchronize=hipDeviceSynchronize cuPointerGetAttribute=hipPointerGetAttribute
    cuMemGetInfo_v2=hipMemGetInfo cuMemAlloc_v2=hipMalloc cuMemFree_v2=hipFree
    cuMemHostAlloc=hipHostMalloc cuMemFreeHost=hipHostFree
    cuMemPoolCreate=hipMemPoolCreate cuMemPoolDestroy=hipMemPoolDestroy cuMemPoolSetAttribute=hipMemPoolSetAttribute
    cuMemPoolTrimTo=hipMemPoolTrimTo cuMemAllocFromPoolAsync=hipMallocFromPoolAsync cuMemFreeAsync=hipFreeAsync
    cuStreamCreate=hipStreamCreateWithFlags cuStreamDestroy_v2=hipStreamDestroy
    cuStreamSynchronize=hipStreamSynchronize cuStreamWaitEvent=hipStreamWaitEvent
    cuStreamIsCapturing=hipStreamIsCapturing cuThreadExchangeStreamCaptureMode=hipThreadExchangeStreamCaptureMode
    cuEventCreate=hipEventCreateWithFlags cuEventDestroy_v2=hipEventDestroy cuEventRecord=hipEventRecord
    cuEventSynchronize=hipEventSynchronize cuEventElapsedTime=hipEventElapsedTime
    cuModuleLoadData=hipModuleLoadData cuModuleUnload=hipModuleUnload cuModuleGetFunction=hipModuleGetFunction
    cuLaunchKernel=hipModuleLaunchKernel
    nvrtcVersion=hiprtcVersion nvrtcCreateProgram=hiprtcCreateProgram nvrtcCompileProgram=hiprtcCompileProgram
    nvrtcGetProgramLogSize=hiprtcGetProgramLogSize nvrtcGetProgramLog=hiprtcGetProgramLog
    nvrtcGetCUBINSize=hiprtcGetCodeSize nvrtcGetCUBIN=hiprtcGetCode nvrtcDestroyProgram=hiprtcDestroyProgram)
list(TRANSFORM aliases PREPEND LINKER:--defsym=)
target_link_options(cuda_mock PRIVATE ${aliases})

treefft_test(cuda_lifetimes lifetimes.c support.c USES treefft m Threads::Threads cuda_mock)
treefft_test(cuda_tiers tiers.c support.c USES treefft treefft_shared cuda_mock LABELS plain)
foreach(test test_cuda_lifetimes test_cuda_tiers test_hip_discovery)
  target_compile_definitions(${test} PRIVATE CUDA_MOCK="$<TARGET_FILE:cuda_mock>")
  add_dependencies(${test} cuda_mock)
endforeach()
