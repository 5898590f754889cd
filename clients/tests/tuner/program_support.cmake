# For the scripts that run PROGRAM in the empty directory SCRATCH.
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})
set(ENV{TREEFFT_CACHE_PATH} ${SCRATCH})

# Runs the program with the further arguments, and checks its exit status and its output.
function(run_program status pattern)
  execute_process(COMMAND ${PROGRAM} ${ARGN} WORKING_DIRECTORY ${SCRATCH} RESULT_VARIABLE result OUTPUT_VARIABLE output
                  ERROR_VARIABLE output)
  if(NOT result EQUAL status OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN} gave ${result} and:\n${output}")
  endif()
endfunction()
