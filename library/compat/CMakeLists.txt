if(NOT TREEFFT_DROP_INS AND NOT TREEFFT_CLIENTS)
  return()
endif()

treefft_layer(compat . USES treefft_shared ${CMAKE_DL_LIBS})

# treefft_drop_in(NAME VERSION OBJECTS...): libNAME.so. It has a prefix of its own, installed and built, so that it shadows
# the vendor's library only for a program that opts in.
function(treefft_drop_in name version)
  string(REGEX MATCH "^[0-9]+" major ${version})
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE ${ARGN} treefft)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${name} PROPERTIES VERSION ${version} SOVERSION ${major} INSTALL_RPATH $ORIGIN/../../..
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/treefft/${name}/lib)
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/treefft/${name}/lib)
endfunction()

# treefft_drop_in_package(NAME NAMESPACE HEADER PATTERN [PUBLIC_LIBRARY...]): installs include/, and what
# find_package(NAME) needs. The package's version is that of the vendor's interface, from the header's macros that match
# the pattern.
function(treefft_drop_in_package name namespace header pattern)
  set(prefix ${CMAKE_INSTALL_LIBDIR}/treefft/${name})
  file(STRINGS ${header} version REGEX "define ${pattern}")
  list(TRANSFORM version REPLACE ".* " "")
  list(JOIN version . version)
  write_basic_package_version_file(${name}-config-version.cmake VERSION ${version} COMPATIBILITY SameMajorVersion)
  string(TOUPPER ${name} upper_name)
  set(public_libraries ${ARGN})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/drop-in-config.cmake.in ${name}-config.cmake @ONLY)
  install(DIRECTORY include DESTINATION ${prefix})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/${name}-config-version.cmake
          DESTINATION ${prefix}/lib/cmake/${name})
endfunction()

include(CMakePackageConfigHelpers)
add_subdirectory(rocfft)
add_subdirectory(hipfft)
add_subdirectory(fftw)
