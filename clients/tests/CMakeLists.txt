pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka was not found: the tests are left out")
  return()
endif()

# No test may touch the user's kernel cache.
set(test_environment TREEFFT_BACKEND=cpu TREEFFT_CACHE_PATH= ROCFFT_RTC_CACHE_PATH=
                     XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache TMPDIR=${CMAKE_CURRENT_BINARY_DIR})

# Few tests have the label `thread`, so this builds just those.
add_custom_target(thread_tests)

# treefft_test(NAME SOURCE... USES TARGET... [LABELS LABEL...]): a cmocka program that ctest runs on the CPU back end.
# CI runs the tests labelled `address` (the default) again under AddressSanitizer and UBSan, and those labelled `thread`
# under ThreadSanitizer. Any other label, such as `plain`, keeps a test out of both.
function(treefft_test name)
  cmake_parse_arguments(TEST "" "" "USES;LABELS" ${ARGN})
  if(NOT TEST_LABELS)
    set(TEST_LABELS address)
  endif()
  add_executable(test_${name} ${TEST_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE ${TEST_USES} PkgConfig::CMOCKA)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" LABELS "${TEST_LABELS}")
  if(thread IN_LIST TEST_LABELS)
    add_dependencies(thread_tests test_${name})
  endif()
endfunction()

# treefft_missing_test(NAME REQUIREMENT [OPTIONAL]): a placeholder for a test whose REQUIREMENT is not installed. ctest
# lists it as skipped. If the environment variable CI is set, it fails instead, unless it is OPTIONAL.
function(treefft_missing_test name requirement)
  cmake_parse_arguments(TEST OPTIONAL "" "" ${ARGN})
  set(script [[echo "This test needs $0."; test "$1" = TRUE -o -z "$CI" && exit 77]])
  add_test(NAME ${name} COMMAND sh -c "${script}" "${requirement}" ${TEST_OPTIONAL})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# scripts/test creates this environment.
set(python_environment ${PROJECT_BINARY_DIR}/python-environment)
if(TARGET treefft_python AND EXISTS ${python_environment}/bin/pytest)
  set(HAS_PYTHON_TESTS TRUE)
endif()

# Each subdirectory tests one part.
file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${list_files})
  cmake_path(GET list_file PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
