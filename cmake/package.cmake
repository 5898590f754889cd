# The CMake and pkg-config files of an installed treefft, and the archives that CPack makes. All paths are relative to
# the file that holds them, so an installation may be moved.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/treefft)

install(EXPORT treefft-targets NAMESPACE treefft:: DESTINATION ${package_directory})
configure_package_config_file(cmake/treefft-config.cmake.in treefft-config.cmake
                              INSTALL_DESTINATION ${package_directory} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(treefft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/treefft-config.cmake ${PROJECT_BINARY_DIR}/treefft-config-version.cmake
        DESTINATION ${package_directory})

# treefft_pkg_config(NAME LIBRARY DESCRIPTION [REQUIRES])
function(treefft_pkg_config name library description)
  set(requires ${ARGN})
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/treefft.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
treefft_pkg_config(treefft treefft ${PROJECT_DESCRIPTION})

# An export of its own, so that only the projects that ask for it need MPI.
if(TARGET treefft_mpi)
  set_target_properties(treefft_mpi PROPERTIES EXPORT_NAME mpi)
  install(TARGETS treefft_mpi EXPORT treefft-mpi-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT treefft-mpi-targets NAMESPACE treefft:: DESTINATION ${package_directory})
  treefft_pkg_config(treefft-mpi treefft_mpi "treefft over MPI" treefft)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_VENDOR treefft)
set(CPACK_PACKAGE_CONTACT treefft CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_FILE_NAME treefft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION "A library for AMD and NVIDIA GPUs, with drop-ins for rocFFT, hipFFT and cuFFT.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
# Listed here, as dpkg-shlibdeps would also demand what only optional modules link: the vendors' libraries and MPI.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libsqlite3-0 (>= 3.31), libxxhash0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libfftw3-single3, libfftw3-double3, libfftw3-long3")
include(CPack)
