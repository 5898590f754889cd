if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "treefft needs CMake 4.4 or later, but this is CMake ${CMAKE_VERSION}. Install it with "
                      "`pipx install cmake`, from conda-forge, or from https://cmake.org/download/.")
endif()
cmake_minimum_required(VERSION 4.4)
project(treefft VERSION 0.2.0 DESCRIPTION "Fast Fourier transforms on GPUs" LANGUAGES C)

# Within another project, only the library is built unless more is asked for.
option(TREEFFT_WERROR "Treat warnings as errors" OFF)
option(TREEFFT_CLIENTS "Build the clients, samples and tests whose dependencies are found" ${PROJECT_IS_TOP_LEVEL})
option(TREEFFT_DROP_INS "Build the rocFFT, hipFFT and cuFFT drop-ins, as TREEFFT_CLIENTS does too" ${PROJECT_IS_TOP_LEVEL})
set(TREEFFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
include(cmake/check_compiler.cmake)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla;-Wformat=2>"
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${TREEFFT_WERROR}>>:-Werror>")
# RUNPATH, unlike RPATH, can be overridden with LD_LIBRARY_PATH.
add_link_options(LINKER:--enable-new-dtags)
if(TREEFFT_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-fsanitize=${TREEFFT_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer;-g1>")
  add_link_options(-fsanitize=${TREEFFT_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/library/include)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# treefft_layer(NAME DIRECTORY... [USES TARGET...]): the static library treefft_NAME, from every source in the
# directories. A layer links only the layers below it.
function(treefft_layer name)
  cmake_parse_arguments(LAYER "" "" USES ${ARGN})
  list(TRANSFORM LAYER_UNPARSED_ARGUMENTS APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS ${LAYER_UNPARSED_ARGUMENTS})
  add_library(treefft_${name} STATIC ${sources})
  target_link_libraries(treefft_${name} PUBLIC ${LAYER_USES})
endfunction()

treefft_layer(shared shared/* USES m Threads::Threads PkgConfig::XXHASH)
add_subdirectory(generator)
add_subdirectory(kernels)
add_subdirectory(library)
if(TARGET treefft_compat)
  add_subdirectory(clients/run)
endif()
include(cmake/package.cmake)

if(TREEFFT_CLIENTS)
  enable_testing()
  add_subdirectory(clients)
endif()
