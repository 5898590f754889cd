treefft_test(distributed_planner planner.c USES treefft_distributed)
list(APPEND test_environment TREEFFT_CPU_DEVICES=3)
treefft_test(distributed_arguments arguments.c USES treefft m Threads::Threads ${CMAKE_DL_LIBS})
if(NOT TARGET treefft_bricks)
  treefft_missing_test(distributed_bricks FFTW)
  return()
endif()

add_test(NAME distributed_bricks COMMAND treefft-test-bricks --trials 300)
set_tests_properties(distributed_bricks PROPERTIES ENVIRONMENT "${test_environment}" LABELS address)
add_test(NAME distributed_checked COMMAND treefft-test-bricks --trials 500 --most 24 --seed 2)
set_tests_properties(distributed_checked PROPERTIES LABELS plain
                     ENVIRONMENT "${test_environment};TREEFFT_PROFILE=gfx90a;TREEFFT_CHECKED=1")
# For arrays this large the alignment allowance is negligible, so many plans need rounds to stay within the bound.
set(too_few_trials "of [0-9] trials where it is guaranteed")
add_test(NAME distributed_bounded COMMAND treefft-test-bricks --trials 200 --most 64 --seed 3)
set_tests_properties(distributed_bounded PROPERTIES ENVIRONMENT "${test_environment}" LABELS address
                     FAIL_REGULAR_EXPRESSION "${too_few_trials}")

set(helpers ${PROJECT_SOURCE_DIR}/clients/distributed)
set(generator ${PROJECT_SOURCE_DIR}/clients/accuracy)
add_library(distributed_operator_test OBJECT operators.c ${generator}/random_layout.c ${generator}/operators/random_array.c
            ${generator}/operators/random_operator.c ${generator}/operators/operator_reference.c)
target_link_libraries(distributed_operator_test PUBLIC treefft_clients)
treefft_test(distributed_operators ${helpers}/process_group_single.c USES distributed_operator_test)
set_property(TEST distributed_operators APPEND PROPERTY ENVIRONMENT TREEFFT_CPU_DEVICES=12 TREEFFT_PROFILE=sm_90
             TREEFFT_CHECKED=1)
if(NOT TARGET treefft_mpi)
  treefft_missing_test(distributed_mpi "Open MPI")
  return()
endif()

# add_mpi_test(NAME RANKS DEVICES TARGET ARGUMENT...): the ranks share this machine's cores, and use shared memory.
function(add_mpi_test name ranks devices target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set(environment ${test_environment} TREEFFT_CPU_DEVICES=${devices} TREEFFT_THREADS=1 TMPDIR=/tmp
                  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
                  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
                  OMPI_MCA_oob_tcp_if_include=lo)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS plain TIMEOUT 300)
endfunction()

add_executable(test_distributed_operators_mpi ${helpers}/process_group_mpi.c)
target_link_libraries(test_distributed_operators_mpi PRIVATE distributed_operator_test treefft_mpi)
set_target_properties(test_distributed_operators_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(ranks RANGE 1 6)
  math(EXPR devices "1 + ${ranks} % 2")
  add_mpi_test(distributed_mpi_${ranks} ${ranks} ${devices} treefft-test-mpi --trials 150 --seed 1${ranks})
  add_mpi_test(distributed_operators_mpi_${ranks} ${ranks} ${devices} test_distributed_operators_mpi)
endforeach()
# The bound is checked per rank, so one device per rank makes the check exact.
foreach(ranks 2 5)
  add_mpi_test(distributed_mpi_bounded_${ranks} ${ranks} 1 treefft-test-mpi --trials 150 --most 72 --seed 2${ranks})
  set_tests_properties(distributed_mpi_bounded_${ranks} PROPERTIES FAIL_REGULAR_EXPRESSION "${too_few_trials}")
endforeach()

# add_mpi_test_program(NAME SOURCE TARGET...)
function(add_mpi_test_program name source)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE treefft_mpi ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_mpi_test(${name} 4 1 test_${name})
endfunction()

add_mpi_test_program(distributed_ranks "mpi_ranks.c;${helpers}/work_bound.c;${helpers}/process_group_mpi.c"
                     treefft_bricks)
add_mpi_test_program(rocfft_mpi ../compat/rocfft/mpi.c rocfft m)
add_mpi_test_program(hipfft_mpi ../compat/hipfft/mpi.c hipfft m)

add_mpi_test(distributed_bench 4 1 treefft-bench-mpi --length 30 28 26 -t 3 --verify --print-plan
             -N 2 --chunk-bytes 999)
set_tests_properties(distributed_bench PROPERTIES PASS_REGULAR_EXPRESSION "EXCHANGE.*Verified.*Execution gflops")
add_mpi_test(distributed_sample 3 1 treefft-sample-mpi)
set_tests_properties(distributed_sample PROPERTIES PASS_REGULAR_EXPRESSION "Rank 2 has a peak of 0.5000 at .3, 40, 5.")
add_mpi_test(distributed_turbulence 3 1 treefft-turbulence-mpi)
set_tests_properties(distributed_turbulence PROPERTIES PASS_REGULAR_EXPRESSION "EXCHANGE.*\\(right\\)"
                     FAIL_REGULAR_EXPRESSION WRONG)
