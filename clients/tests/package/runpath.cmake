# Checks that built and installed binaries record their library search path as RUNPATH, which LD_LIBRARY_PATH
# overrides, and never as RPATH, which it does not.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

function(check_search_paths binary_directory library_directory)
  file(GLOB_RECURSE binaries ${binary_directory}/* ${library_directory}/*.so)
  foreach(binary ${binaries})
    run_command(${READELF} --dynamic ${binary})
    if(output MATCHES "\\(RPATH\\)")
      message(SEND_ERROR "${binary} has an RPATH")
    elseif(output MATCHES "NEEDED[^\n]*libtreefft\\.so" AND NOT output MATCHES "\\(RUNPATH\\)")
      message(SEND_ERROR "${binary} needs libtreefft, but has no RUNPATH")
    endif()
  endforeach()

  # With LD_TRACE_LOADED_OBJECTS, the dynamic loader prints the libraries that it selects.
  file(COPY ${library_directory}/libtreefft.so.0 DESTINATION ${SCRATCH}/override FOLLOW_SYMLINK_CHAIN)
  run_command(env LD_LIBRARY_PATH=${SCRATCH}/override LD_TRACE_LOADED_OBJECTS=1 ${binary_directory}/treefft-minimal)
  if(NOT output MATCHES "/override/libtreefft\\.so")
    message(SEND_ERROR "LD_LIBRARY_PATH does not override the search path of ${binary_directory}:\n${output}")
  endif()
endfunction()

check_search_paths(${BUILD}/bin ${BUILD}/lib)
run_command(${CMAKE_COMMAND} --install ${BUILD} --prefix installed)
check_search_paths(${SCRATCH}/installed/bin ${SCRATCH}/installed/${LIBDIR})
