# Installs the library directory, checks the FFTW drop-ins' exports, and runs an outside program with them.
include(${SOURCE}/clients/tests/package/support.cmake)

run_command(${CMAKE_COMMAND} --install ${BUILD}/library --prefix ${SCRATCH}/prefix)
set(drop_ins ${SCRATCH}/prefix/${LIBDIR}/treefft)

function(expect_exports library version)
  run_command(${NM} --dynamic --defined-only ${drop_ins}/${library})
  string(REGEX REPLACE "[0-9a-f]+ ([TR] (fftwf?|treefft_fftw)_[a-z0-9_]+${version}|A libcufftw[^\n]+)\n" "" others
         "${output}")
  if(others OR NOT output)
    message(FATAL_ERROR "${library} exports nothing, or more than its interface:\n${others}")
  endif()
  set(exports "${output}" PARENT_SCOPE)
endfunction()

expect_exports(hipfft/lib/libhipfftw.so.0 "")
expect_exports(cufft/lib/libcufftw.so.11 @@libcufftw.so.11)
expect_exports(cufft/lib/libcufftw.so.12 @@libcufftw.so.12)

build_project(../compat/fftw/consumer -Dhipfft_ROOT=${drop_ins}/hipfft)
run_command(build/consumer)

# CUDA's toolkit is optional even in CI.
if(NVIDIA_CUFFTW AND EXISTS ${CUDA_INCLUDE_DIR}/cufftw.h)
  run_command(${NM} --dynamic --defined-only ${NVIDIA_CUFFTW})
  string(REGEX MATCHALL " fftw[^\n]+" expected_symbols "${output}")
  foreach(symbol ${expected_symbols})
    if(NOT exports MATCHES "${symbol}\n")
      message(SEND_ERROR "libcufftw.so.12 lacks${symbol}")
    endif()
  endforeach()
  run_command(${COMPILER} -DUSE_CUFFTW -isystem ${CUDA_INCLUDE_DIR} ${CMAKE_CURRENT_LIST_DIR}/consumer/main.c
              ${NVIDIA_CUFFTW} -Wl,--allow-shlib-undefined -o with_cufftw)
  run_command(env LD_LIBRARY_PATH=${drop_ins}/cufft/lib ./with_cufftw)
endif()
