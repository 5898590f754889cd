# These need no cmocka. They run on the CPU here, and can be run manually on any back end.
function(add_rocfft_program name)
  add_executable(test_rocfft_${name} ${name}.c)
  target_link_libraries(test_rocfft_${name} PRIVATE rocfft ${ARGN})
  set_target_properties(test_rocfft_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME rocfft_${name} COMMAND test_rocfft_${name})
  set_tests_properties(rocfft_${name} PROPERTIES ENVIRONMENT "${test_environment}" LABELS address)
endfunction()

add_rocfft_program(exit treefft)
if(TARGET treefft_clients)
  add_rocfft_program(layouts treefft_clients)
  target_compile_definitions(test_rocfft_layouts PRIVATE LAYOUTS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/layouts.tsv")
endif()

add_test(NAME rocfft_install
         COMMAND ${CMAKE_COMMAND} -DLIBRARY_BUILD=${PROJECT_BINARY_DIR}/library -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
                 -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/install -DCOMPILER=${CMAKE_C_COMPILER} -DNM=${CMAKE_NM}
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
set_tests_properties(rocfft_install PROPERTIES ENVIRONMENT "${test_environment}" LABELS plain)

treefft_test(rocfft_statuses statuses.c support.c USES rocfft treefft)
treefft_test(rocfft_features features.c support.c USES rocfft treefft m)
treefft_test(rocfft_fields fields.c support.c USES rocfft treefft m ${CMAKE_DL_LIBS})
add_hip_mock_test(rocfft_jit_callbacks jit_callbacks.c USES rocfft treefft m)
treefft_test(rocfft_threads threads.c support.c USES rocfft treefft m Threads::Threads LABELS address thread)

treefft_test(rocfft_work_buffers work_buffers.c support.c USES rocfft treefft Threads::Threads LABELS address thread)

treefft_test(rocfft_vendor vendor.c support.c USES treefft_rocfft treefft_compat treefft vendor_spy)
treefft_test(rocfft_allocations allocations.c support.c USES treefft_rocfft treefft_compat treefft_api failing_allocator)

# localedef warns of the categories that the locale omits. If it produces nothing, the locale test is skipped.
treefft_test(rocfft_logging logging.c support.c USES rocfft treefft)
target_compile_definitions(test_rocfft_logging PRIVATE LOCALE_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}")
execute_process(COMMAND localedef --force --inputfile=${CMAKE_CURRENT_SOURCE_DIR}/comma.locale
                        ${CMAKE_CURRENT_BINARY_DIR}/comma OUTPUT_QUIET ERROR_QUIET)
