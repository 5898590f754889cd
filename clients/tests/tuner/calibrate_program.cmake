# Runs treefft-calibrate as a user would. The times are real, so nothing here depends on their values.
include(${CMAKE_CURRENT_LIST_DIR}/program_support.cmake)

run_program(0 "fitted to [1-9][0-9]* timings; on [1-9][0-9]* others" --max-problems 6 --max-bytes 20000
            --write-timings timings.tsv --header first.inc --export wisdom.json)
run_program(0 "built-in +[0-9.]+% +[0-9.]+%\nfitted" --max-problems 0 --read-timings timings.tsv --header second.inc)
file(STRINGS ${SCRATCH}/second.inc initializers REGEX "^\\.[][a-z_.01]+ = [-+0-9.e]+,$")
list(LENGTH initializers initializer_count)
if(initializer_count LESS 50)
  message(FATAL_ERROR "The header has only ${initializer_count} initializers")
endif()

file(WRITE ${SCRATCH}/short.tsv "complex_forward_len_8_single_ip_batch_1\t1e-6\n")
run_program(2 "short.tsv, line 1: .*2 cells" --read-timings short.tsv)
run_program(2 "would overwrite" --read-timings timings.tsv --write-timings timings.tsv)
run_program(2 "--tokens" --length 8)
run_program(1 "at least 5 problems" --max-problems 2 --max-bytes 20000)
