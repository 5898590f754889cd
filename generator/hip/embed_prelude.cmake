# cmake -DSOURCES=FILE.hip;... -DOUTPUT=FILE.c -P embed_prelude.cmake: defines prelude_sources, declared in prelude.h.
# It removes // comments and empty lines, which the run-time compiler would otherwise parse for every kernel.
set(entries "")
foreach(source IN LISTS SOURCES)
  file(READ ${source} text)
  string(REGEX REPLACE " *//[^\n]*" "" text "${text}")
  string(REGEX REPLACE "\n+" "\n" text "${text}")
  string(STRIP "${text}" text)
  string(REGEX REPLACE [[([\"])]] [[\\\1]] text "${text}")
  string(REPLACE "\n" "\\n\"\n    \"" text "${text}")
  cmake_path(GET source STEM name)
  string(TOUPPER ${name} name)
  string(APPEND entries "  [PRELUDE_${name}] =\n    \"${text}\\n\",\n")
endforeach()
list(LENGTH SOURCES file_count)
file(WRITE ${OUTPUT} "#include \"generator/hip/prelude.h\"
static_assert(PRELUDE_PART_COUNT == ${file_count}, \"each prelude_part needs one file in generator/hip/prelude\");
const char *const prelude_sources[PRELUDE_PART_COUNT] = {\n${entries}};\n")
