if(NOT TARGET treefft-test)
  treefft_missing_test(planner "FFTW")
  return()
endif()

# The library is linked statically, so that tests can call its internal functions.
set(accuracy_sources callbacks.c signals.c guarded_buffers.c random_layout.c step_groups.c groups.c)
list(TRANSFORM accuracy_sources PREPEND ${PROJECT_SOURCE_DIR}/clients/accuracy/)
add_library(planner_test_support OBJECT support.c ${accuracy_sources})
target_link_libraries(planner_test_support PUBLIC treefft_runtime treefft_clients PkgConfig::XXHASH PkgConfig::CMOCKA)

treefft_test(planner_forced_schemes forced_schemes.c USES planner_test_support treefft_api)
treefft_test(planner_inapplicable_schemes inapplicable_schemes.c USES planner_test_support treefft_api)
foreach(name fused_kernels overlap_save schedules tilings search_limits narrowing released_wisdom)
  treefft_test(planner_${name} ${name}.c USES planner_test_support treefft_api LABELS plain)
endforeach()
target_compile_definitions(test_planner_released_wisdom PRIVATE SOURCE_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
