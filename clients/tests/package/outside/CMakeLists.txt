# A project that finds an installed treefft.
cmake_minimum_required(VERSION 3.20)
project(outside LANGUAGES C CXX)
find_package(treefft 0.1 REQUIRED)
find_package(hipfft 1.0 REQUIRED)
if(NOT EXISTS ${treefft_FORTRAN_SOURCE})
  message(FATAL_ERROR "There is no Fortran module at ${treefft_FORTRAN_SOURCE}")
endif()

# The headers' own warnings must show.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -pedantic -Werror)
add_executable(from_c ${SAMPLES}/minimal.c)
add_executable(from_cpp main.cpp)
add_executable(through_hipfft hipfft.cpp)
target_link_libraries(from_c PRIVATE treefft::treefft)
target_link_libraries(from_cpp PRIVATE treefft::treefft)
target_link_libraries(through_hipfft PRIVATE hip::hipfft)
