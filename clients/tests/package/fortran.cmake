# Checks the Fortran module against the C headers, and builds and runs its sample. gfortran prints the module's types as
# C structs, so a C compiler can compare their members with the headers'.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

set(module ${SOURCE}/library/include/treefft/treefft.f90)
run_command(${TOOL} -fsyntax-only -fc-prototypes ${module})
string(REPLACE ";" "," prototypes "${output}") # a semicolon would split a list
string(REGEX MATCHALL "typedef struct [a-z_]+ {[^}]*}" structs "${prototypes}")
set(text "#include <treefft/mpi.h>\n#include <treefft/operator.h>\n#define SAME(a, b) _Static_assert((a) == (b), #a)\n")
string(APPEND text "#define SIZE(type, member) sizeof(((struct type *)0)->member)\n")
foreach(struct ${structs})
  string(REGEX MATCH "treefft_[a-z_]+" c_name "${struct}")
  string(REPLACE treefft_ fortran_ name ${c_name})
  string(REPLACE ${c_name} ${name} struct "${struct}")
  string(REPLACE "," ";" declaration "${struct}")
  string(APPEND text "${declaration} ${name};\nSAME(sizeof(${name}), sizeof(${c_name}));\n")
  string(REGEX MATCHALL "[a-z_]+(\\[[0-9]+\\]|\\)\\(\\))?," members "${struct}")
  list(TRANSFORM members REPLACE "[^a-z_].*" "")
  foreach(member ${members})
    string(APPEND text "SAME(offsetof(${name}, ${member}), offsetof(${c_name}, ${member}));\n"
                       "SAME(SIZE(${name}, ${member}), SIZE(${c_name}, ${member}));\n")
  endforeach()
endforeach()
if(NOT text MATCHES "offsetof.fortran_problem, shape")
  message(FATAL_ERROR "The module's types were not found in:\n${output}")
endif()

file(READ ${module} source)
string(REGEX MATCHALL "TREEFFT_[A-Z0-9_]+ = [0-9]+" constants "${source}")
foreach(constant ${constants})
  string(REPLACE " =" "," constant "${constant}")
  string(APPEND text "SAME(${constant});\n")
endforeach()
file(WRITE ${SCRATCH}/compare.c "${text}")
run_command(${COMPILER} -fsyntax-only -I${SOURCE}/library/include compare.c)

foreach(header treefft operator distributed mpi)
  file(READ ${SOURCE}/library/include/treefft/${header}.h header_text)
  string(REGEX MATCHALL "TREEFFT_[A-Z0-9_]+ = |treefft_[a-z_]+\\(" header_names "${header_text}")
  list(APPEND names ${header_names})
endforeach()
foreach(name ${names})
  string(FIND "${source}" "${name}" position)
  if(position LESS 0)
    message(FATAL_ERROR "The module lacks ${name}")
  endif()
endforeach()

run_command(${TOOL} -std=f2008 -Wall -Werror ${module} ${SOURCE}/clients/samples/spectrum.f90 -L${BUILD}/lib -ltreefft
    -Wl,-rpath,${BUILD}/lib -o spectrum)
run_command(./spectrum)
run_command(${TOOL} -std=f2008 -Wall -Werror ${module} ${CMAKE_CURRENT_LIST_DIR}/distributed.f90 -L${BUILD}/lib -ltreefft
    -Wl,-rpath,${BUILD}/lib -o distributed)
run_command(${CMAKE_COMMAND} -E env TREEFFT_CPU_DEVICES=2 ./distributed)
