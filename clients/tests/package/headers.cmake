# Compiles each public header, the drop-ins' included, on its own as strict C99 and as strict C++11.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

file(GLOB include_directories ${SOURCE}/library/include ${SOURCE}/library/compat/*/include)
list(TRANSFORM include_directories APPEND /*.h OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE headers ${patterns})
foreach(expected treefft/treefft.h rocfft/rocfft.h hipfft/hipfft.h)
  if(NOT headers MATCHES "/${expected}")
    message(FATAL_ERROR "${expected} was not found in ${include_directories}")
  endif()
endforeach()

list(TRANSFORM include_directories PREPEND -I OUTPUT_VARIABLE flags)
list(APPEND flags -pedantic-errors -Wall -Wextra -Werror -fsyntax-only)
foreach(header ${headers})
  # The second include tests the guard. ISO C forbids an empty translation unit, which a header of macros would give.
  file(WRITE ${SCRATCH}/unit "#include \"${header}\"\n#include \"${header}\"\nint main(void) { return 0; }\n")
  run_command(${COMPILER} -x c -std=c99 -Wstrict-prototypes ${flags} unit)
  run_command(${TOOL} -x c++ -std=c++11 ${flags} unit)
endforeach()
