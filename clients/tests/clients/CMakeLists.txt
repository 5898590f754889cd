treefft_test(token token.c USES treefft_shared)

# The other tests run the clients as a user does.
add_library(test_command STATIC command.c)
target_link_libraries(test_command PUBLIC PkgConfig::CMOCKA)
target_compile_definitions(test_command PRIVATE CLIENT_DIRECTORY="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

treefft_test(samples samples.c USES test_command)
add_dependencies(test_samples treefft-demo treefft-minimal treefft-blur treefft-spectrogram treefft-walls
                 treefft-ewald treefft-fir-filter treefft-plane-wave treefft-stft treefft-turbulence)

if(NOT TARGET treefft-test)
  treefft_missing_test(clients "FFTW and SQLite")
  return()
endif()

treefft_test(bench bench.c USES test_command m)
treefft_test(client_failures failures.c USES test_command)
add_dependencies(test_client_failures treefft-bench treefft-test treefft-tune treefft-precompile treefft-bench-plans
                 treefft-demo treefft-minimal)
treefft_test(sweep sweep.c USES test_command m)
treefft_test(plot plot.c USES test_command m)
treefft_test(suite_file suite_file.c USES test_command treefft_clients)
target_compile_definitions(test_suite_file PRIVATE SUITE="${PROJECT_SOURCE_DIR}/clients/bench/suite.tsv")
file(GLOB baseline_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/clients/bench/baseline/*.c)
treefft_test(baseline_pipeline baseline_pipeline.c ${baseline_sources} USES treefft_clients)
target_compile_definitions(test_baseline_pipeline PRIVATE FEATURES="${PROJECT_SOURCE_DIR}/clients/bench/features.tsv")
treefft_test(reference reference.c USES treefft_clients)
treefft_test(accuracy_client accuracy.c USES test_command PkgConfig::SQLITE)

# The label `plain` excludes sanitizers, whose runtime must be loaded before any preloaded library.
add_library(faulty_execute MODULE faulty_execute.c)
target_link_libraries(faulty_execute PRIVATE PkgConfig::FFTW ${CMAKE_DL_LIBS})
set_target_properties(faulty_execute PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
treefft_test(fault_detection fault_detection.c USES test_command LABELS plain)
target_compile_definitions(test_fault_detection PRIVATE FAULTY_EXECUTE="$<TARGET_FILE:faulty_execute>")
add_dependencies(test_fault_detection faulty_execute treefft-bench treefft-test)
foreach(test bench sweep plot)
  add_dependencies(test_${test} treefft-bench)
endforeach()
add_dependencies(test_accuracy_client treefft-test)

# treefft_accuracy_test(NAME LABEL FLAG...): a run of treefft-test on the CPU back end.
function(treefft_accuracy_test name label)
  add_test(NAME accuracy_${name} COMMAND treefft-test ${ARGN})
  set_tests_properties(accuracy_${name} PROPERTIES ENVIRONMENT "${test_environment}" LABELS ${label})
endfunction()

treefft_accuracy_test(smoke plain --smoketest --max-elements 65536)
treefft_accuracy_test(short_lengths plain --lengths 1-128)
treefft_accuracy_test(lengths plain --lengths 129-10000 --test_prob 0.003)
treefft_accuracy_test(random plain --nrand 800)
foreach(kind dct1 dct2 dct3 dct4 dst1 dst2 dst3 dst4 convolve convolve-real)
  treefft_accuracy_test(lengths_${kind} plain --kind ${kind} --lengths 1-128)
endforeach()
treefft_accuracy_test(few_random address --nrand 100 --seed 2 --max-elements 8192)
treefft_accuracy_test(operators plain --operators 600 --max-elements 16384 --profile sm_90 --checked)
treefft_accuracy_test(large_operators plain --operators 20 --seed 2 --min-elements 20000 --max-elements 100000
                      --profile gfx90a)
treefft_accuracy_test(unfused_operators plain --operators 100 --seed 3 --max-elements 16384 --scheme UNFUSED)
treefft_accuracy_test(few_operators address --operators 100 --seed 4 --max-elements 4096)
set(seed 3)
foreach(profile gfx90a gfx1100 sm_90)
  treefft_accuracy_test(checked_${profile} plain --profile ${profile} --checked --seed ${seed} --nrand 300
                        --max-elements 65536 --lengths 1-10000 --test_prob 0.0005)
  math(EXPR seed "${seed} + 1")
endforeach()
foreach(scheme PIPELINE CLUSTER)
  treefft_accuracy_test(${scheme} plain --profile sm_90 --checked --scheme ${scheme} --plain --nrand 100 --min-elements 256
                        --max-elements 8192)
endforeach()
