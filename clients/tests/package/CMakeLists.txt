# These test treefft as other projects use it. Each is a script that runs in a scratch directory of its own.
function(add_package_test name)
  add_test(NAME package_${name}
           COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
                   -DCOMPILER=${CMAKE_C_COMPILER} -DNM=${CMAKE_NM} -DREADELF=${CMAKE_READELF} ${ARGN}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
  set_tests_properties(package_${name} PROPERTIES ENVIRONMENT "${test_environment}" LABELS plain)
endfunction()

# add_package_test_with_tool(NAME PROGRAM [OPTIONAL] [DEFINITION...]): the script gets the program's path as TOOL.
function(add_package_test_with_tool name program)
  cmake_parse_arguments(TEST OPTIONAL "" "" ${ARGN})
  find_program(TREEFFT_${program} ${program})
  if(TREEFFT_${program})
    add_package_test(${name} -DTOOL=${TREEFFT_${program}} ${TEST_UNPARSED_ARGUMENTS})
  else()
    treefft_missing_test(package_${name} ${program} ${ARGN})
  endif()
endfunction()

# An outside program cannot link a library that has a sanitizer.
if(TREEFFT_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
add_package_test_with_tool(installed c++ -DPKG_CONFIG=${PKG_CONFIG_EXECUTABLE})
add_package_test_with_tool(archives dpkg-deb)
add_package_test_with_tool(fetched git)
if(HAS_PYTHON_TESTS)
  add_package_test_with_tool(python git -DPYTHON=${python_environment}/bin/python)
endif()
add_package_test_with_tool(fortran gfortran)
add_package_test_with_tool(headers c++)
add_package_test_with_tool(old_compiler gcc-12 OPTIONAL)
add_package_test(old_cmake)
add_package_test(runpath)
add_package_test(layer_check)
# Installing and packing both write the build's install manifest.
foreach(name installed archives runpath)
  set_property(TEST package_${name} PROPERTY RESOURCE_LOCK install_manifest)
endforeach()
