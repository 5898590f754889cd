# Stops with installation advice unless the C compiler has the C23 features that the source uses. Accepting -std=c2x is
# not enough: GCC 9 and Clang 9 do.
include(CheckSourceCompiles)
if(c_std_23 IN_LIST CMAKE_C_COMPILE_FEATURES)
  set(CMAKE_REQUIRED_QUIET ON)
  check_source_compiles(C [[
    enum small : unsigned char { ZERO };
    static constexpr bool is_small = sizeof(enum small) == 1;
    static_assert(is_small);
    int main(int, char **arguments) { return arguments == nullptr; }
  ]] TREEFFT_HAS_C23)
  unset(CMAKE_REQUIRED_QUIET)
endif()
if(NOT TREEFFT_HAS_C23)
  unset(TREEFFT_HAS_C23 CACHE)
  message(FATAL_ERROR
    "treefft is written in C23, which ${CMAKE_C_COMPILER} (${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}) does "
    "not support. Install GCC 13 or later, or Clang 19 or later (on Debian 12: apt-get install clang-22). Then delete "
    "${CMAKE_BINARY_DIR}/CMakeCache.txt, and configure again with the environment variable CC set to that compiler.")
endif()
