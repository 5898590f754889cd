# Helpers for the test scripts. Each script takes SOURCE, BUILD, SCRATCH, LIBDIR, COMPILER, NM, READELF and TOOL, and
# starts with SCRATCH empty.
cmake_minimum_required(VERSION 4.4)
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})

# run_command(COMMAND...): the command must succeed. Its standard output is returned in `output`.
function(run_command)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} OUTPUT_VARIABLE text RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} exited with ${status}:\n${text}")
  endif()
  set(output "${text}" PARENT_SCOPE)
endfunction()

# expect_failure(PATTERN COMMAND...): the command must fail, with output that matches PATTERN once lines are joined.
function(expect_failure pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${SCRATCH} OUTPUT_VARIABLE text ERROR_VARIABLE text
                  RESULT_VARIABLE status)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  if(status EQUAL 0 OR NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "Expected ${ARGN} to fail with \"${pattern}\", but it exited with ${status}:\n${text}")
  endif()
endfunction()

# build_project(DIRECTORY [CMAKE_OPTION...]): into SCRATCH/build.
function(build_project directory)
  run_command(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${directory} -B build -DCMAKE_C_COMPILER=${COMPILER}
      -DSAMPLES=${SOURCE}/clients/samples ${ARGN})
  run_command(${CMAKE_COMMAND} --build build --parallel 2)
endfunction()

# create_repository([PATH...]): SCRATCH/repository, a git repository of the library's sources and those paths. TOOL is git.
function(create_repository)
  foreach(part CMakeLists.txt cmake generator kernels library shared ${ARGN})
    file(COPY ${SOURCE}/${part} DESTINATION ${SCRATCH}/repository PATTERN __pycache__ EXCLUDE)
  endforeach()
  # Under a hook these would point git at the user's own repository.
  unset(ENV{GIT_DIR})
  unset(ENV{GIT_INDEX_FILE})
  unset(ENV{GIT_WORK_TREE})
  set(git ${TOOL} -C repository -c user.name=test -c user.email= -c commit.gpgsign=false)
  run_command(${git} init --quiet)
  run_command(${git} add .)
  run_command(${git} commit --quiet --message=Sources)
  run_command(${git} branch fetched)
endfunction()
