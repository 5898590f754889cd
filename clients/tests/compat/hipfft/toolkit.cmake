# The drop-in has every symbol of NVIDIA's library, with its version, and replaces it in a program that was linked with it.
# Takes DROP_IN, ORIGINAL, PROGRAM and NM.
foreach(library DROP_IN ORIGINAL)
  execute_process(COMMAND ${NM} --dynamic --defined-only --with-symbol-versions ${${library}} OUTPUT_VARIABLE listing
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "_*cufft[A-Za-z0-9_]+@@[^\n]+" ${library}_symbols "${listing}")
  if(NOT ${library}_symbols)
    message(FATAL_ERROR "${${library}} has no versioned symbols")
  endif()
endforeach()
list(REMOVE_ITEM ORIGINAL_symbols ${DROP_IN_symbols})
if(ORIGINAL_symbols)
  message(FATAL_ERROR "The drop-in lacks ${ORIGINAL_symbols}")
endif()

cmake_path(GET DROP_IN PARENT_PATH directory)
foreach(environment LD_PRELOAD=${DROP_IN} LD_LIBRARY_PATH=${directory})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env ${environment} TREEFFT_DROP_IN_LOG=- TREEFFT_CPU_DEVICES=2 ${PROGRAM}
                  ERROR_VARIABLE log COMMAND_ERROR_IS_FATAL ANY)
  if(NOT log MATCHES "^cufft: plan [0-9]+ work_bytes [0-9]+ token real_forward_len_4_single[^\n]*\ncufft: execute")
    message(FATAL_ERROR "With ${environment} the log reads:\n${log}")
  endif()
endforeach()
