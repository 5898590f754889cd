# The Python package. pip builds it through pyproject.toml, and any other build puts it in python/ for the tests.
if(SKBUILD)
  set(required REQUIRED)
elseif(NOT TREEFFT_CLIENTS OR TREEFFT_SANITIZE)
  return()
endif()
find_package(Python 3.11 ${required} COMPONENTS Interpreter Development.SABIModule GLOBAL)
if(NOT Python_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
Python_add_library(treefft_python MODULE ${sources} USE_SABI 3.11 WITH_SOABI)
target_link_libraries(treefft_python PRIVATE treefft)
set(package_directory ${PROJECT_BINARY_DIR}/python/treefft)
set_target_properties(treefft_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory}
                      INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  install(TARGETS treefft_python DESTINATION treefft COMPONENT python)
  # A wheel cannot hold symbolic links, so the library is installed under its soname.
  install(PROGRAMS $<TARGET_FILE:treefft> RENAME $<TARGET_SONAME_FILE_NAME:treefft> DESTINATION treefft COMPONENT python)
  return()
endif()
file(MAKE_DIRECTORY ${package_directory})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/treefft treefft/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/treefft/${module} ${package_directory}/${module} SYMBOLIC)
endforeach()
