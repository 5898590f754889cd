treefft_test(tuner_verification verification.c USES treefft_api)

# The library is linked statically, with the tuner's timings and launches replaced by the mocks in support.c.
function(add_mocked_tuner_test name)
  treefft_test(tuner_${name} ${name}.c support.c ../store/support.c USES treefft_api ${ARGN})
  target_compile_definitions(test_tuner_${name} PRIVATE SOURCE_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_options(test_tuner_${name} PRIVATE LINKER:--wrap=tuning_buffers_time,--wrap=executable_run)
endfunction()

add_mocked_tuner_test(serialized_plans)
add_mocked_tuner_test(tuning LABELS address thread)
add_mocked_tuner_test(wisdom_files)
add_mocked_tuner_test(allocations failing_allocator)
add_mocked_tuner_test(calibration)
target_sources(test_tuner_calibration PRIVATE ${PROJECT_SOURCE_DIR}/clients/calibrate/random_problem.c)

foreach(name tune calibrate)
  add_test(NAME ${name}_program
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:treefft-${name}> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}_program.cmake)
  set_tests_properties(${name}_program PROPERTIES LABELS plain ENVIRONMENT "${test_environment}")
endforeach()
