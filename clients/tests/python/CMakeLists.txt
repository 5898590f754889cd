if(TREEFFT_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
if(NOT HAS_PYTHON_TESTS)
  treefft_missing_test(python_package "Python 3.11 with its headers, and the environment that scripts/test creates")
  return()
endif()

set(pytest ${python_environment}/bin/pytest)
add_test(NAME python_package COMMAND ${pytest} --quiet ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME python_scipy_suite
         COMMAND ${pytest} --quiet --config-file=/dev/null -p no:cacheprovider -p scipy_backend --pyargs scipy.fft.tests)
set_tests_properties(python_package python_scipy_suite PROPERTIES LABELS plain ENVIRONMENT
                     "${test_environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}")
if(TARGET hip_mock)
  set_property(TEST python_package APPEND PROPERTY ENVIRONMENT TREEFFT_MOCK_HIP=$<TARGET_FILE:hip_mock>)
endif()
