# Makes the tarball and the .deb, unpacks each, and runs a program from it.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

# Told of a Makefile generator, CPack would start a build while other tests run.
run_command(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${SCRATCH} -D CPACK_CMAKE_GENERATOR=Ninja)
file(GLOB tarball ${SCRATCH}/treefft-*.tar.gz)
file(GLOB deb ${SCRATCH}/treefft_*.deb)
run_command(${CMAKE_COMMAND} -E tar xf ${tarball})
run_command(${TOOL} --extract ${deb} root)
string(REGEX REPLACE "\\.tar\\.gz$" "" unpacked ${tarball})
foreach(prefix ${unpacked} ${SCRATCH}/root/usr)
  run_command(${prefix}/bin/treefft-minimal)
  foreach(file include/treefft/treefft.h ${LIBDIR}/cmake/treefft/treefft-config.cmake ${LIBDIR}/pkgconfig/treefft.pc
               ${LIBDIR}/treefft/cufft/lib/libcufft.so.11 ${LIBDIR}/treefft/cufft/lib/libcufft.so.12)
    if(NOT EXISTS ${prefix}/${file})
      message(FATAL_ERROR "${prefix} lacks ${file}")
    endif()
  endforeach()
endforeach()
