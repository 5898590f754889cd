# Installs both libraries, moves them, checks what they export, and builds and runs a program against the drop-in.
# Takes LIBRARY_BUILD, LIBDIR, SCRATCH, COMPILER and NM.
function(run_command)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(expect_exports library pattern)
  execute_process(COMMAND ${NM} --dynamic --defined-only ${library} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[0-9a-f]+ T (${pattern})[a-z_]+\n" "" unexpected_symbols "${symbols}")
  if(unexpected_symbols OR NOT symbols)
    message(FATAL_ERROR "${library} exports nothing, or more than its interface:\n${unexpected_symbols}")
  endif()
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
run_command(${CMAKE_COMMAND} --install ${LIBRARY_BUILD} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/moved)
set(drop_in ${SCRATCH}/moved/${LIBDIR}/treefft/rocfft)

file(GLOB shadowing ${SCRATCH}/moved/${LIBDIR}/*rocfft* ${SCRATCH}/moved/include/*rocfft*)
if(shadowing)
  message(FATAL_ERROR "These would shadow AMD's: ${shadowing}")
endif()
expect_exports(${SCRATCH}/moved/${LIBDIR}/libtreefft.so.0 "treefft_")
expect_exports(${drop_in}/lib/librocfft.so.0 "rocfft_|treefft_rocfft_")

run_command(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/build -DCMAKE_PREFIX_PATH=${drop_in}
    -DCMAKE_C_COMPILER=${COMPILER})
run_command(${CMAKE_COMMAND} --build ${SCRATCH}/build)
run_command(${SCRATCH}/build/consumer)
