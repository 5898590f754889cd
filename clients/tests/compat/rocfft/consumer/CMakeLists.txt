# A project that depends only on rocFFT.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)
find_package(rocfft 1.0 REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE roc::rocfft)
