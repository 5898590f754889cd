# Checks that configuring with a compiler that lacks C23 says what to install. TOOL is that compiler.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

expect_failure("GNU 12.* does not support. Install GCC 13 or later, or Clang 19 or later"
               ${CMAKE_COMMAND} -S ${SOURCE} -B build -DCMAKE_C_COMPILER=${TOOL})
