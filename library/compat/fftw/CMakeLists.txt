add_library(treefft_fftw OBJECT plan.c plan_arguments.c staging.c)
target_include_directories(treefft_fftw PUBLIC include)
target_link_libraries(treefft_fftw PUBLIC treefft_compat)
foreach(precision single double)
  add_library(treefft_fftw_${precision} OBJECT exports/planners.c exports/utilities.c)
  target_compile_definitions(treefft_fftw_${precision} PRIVATE IS_SINGLE_PRECISION=$<STREQUAL:${precision},single>)
  target_link_libraries(treefft_fftw_${precision} PUBLIC treefft_fftw)
endforeach()

# add_fftw_library(TARGET VENDOR PREFIX PROPERTY...): like the vendors' own, it lies beside libhipfft or libcufft.
function(add_fftw_library target vendor prefix)
  add_library(${target} SHARED vendor.c)
  target_compile_definitions(${target} PRIVATE DROP_IN_VENDOR=TREEFFT_VENDOR_${vendor})
  target_link_libraries(${target} PRIVATE treefft_fftw treefft_fftw_single treefft_fftw_double treefft)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${prefix}w INSTALL_RPATH $ORIGIN/../../.. ${ARGN}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/treefft/${prefix}/lib)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/treefft/${prefix}/lib)
endfunction()

add_fftw_library(hipfftw AMD hipfft VERSION 0.1 SOVERSION 0)
target_include_directories(hipfftw INTERFACE include)
install(DIRECTORY include DESTINATION ${CMAKE_INSTALL_LIBDIR}/treefft/hipfft)
# find_package(hipfft) defines hip::hipfftw too.
install(FILES hipfftw-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/treefft/hipfft/lib/cmake/hipfft)
file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/../hipfft/hipfft-config.cmake
     "include(\"\${CMAKE_CURRENT_LIST_DIR}/hipfftw-targets.cmake\")\n")

# CUDA 13's and CUDA 12's. A program that was linked with NVIDIA's library requires the soname as each symbol's version.
add_fftw_library(cufftw NVIDIA cufft VERSION 12.0 SOVERSION 12)
add_fftw_library(cufftw11 NVIDIA cufft SUFFIX .so.11)
foreach(target cufftw cufftw11)
  target_link_options(${target} PRIVATE LINKER:--default-symver)
endforeach()
