# A project that builds treefft as a part of itself.
cmake_minimum_required(VERSION 4.4)
project(fetching LANGUAGES C)
include(FetchContent)
FetchContent_Declare(treefft GIT_REPOSITORY ${URL} GIT_TAG origin/fetched)
FetchContent_MakeAvailable(treefft)
if(CMAKE_BUILD_TYPE OR TARGET hipfft OR TARGET treefft-demo)
  message(FATAL_ERROR "treefft has set the build type, or added more than its library")
endif()

add_executable(from_c ${SAMPLES}/minimal.c)
target_link_libraries(from_c PRIVATE treefft::treefft)
