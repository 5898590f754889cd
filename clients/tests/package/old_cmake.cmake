# Checks that CMakeLists.txt and the scripts say what to install when CMake is too old. The old version is mocked.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

set(expected "needs CMake 4.4 or later, but .* 3.25.1. Install it with")
file(WRITE ${SCRATCH}/configure.cmake "set(CMAKE_VERSION 3.25.1)\ninclude(\"${SOURCE}/CMakeLists.txt\")\n")
expect_failure("${expected}" ${CMAKE_COMMAND} -P configure.cmake)

file(WRITE ${SCRATCH}/bin/cmake "#!/bin/sh\necho cmake version 3.25.1\n")
file(CHMOD ${SCRATCH}/bin/cmake PERMISSIONS OWNER_READ OWNER_EXECUTE)
set(ENV{PATH} "${SCRATCH}/bin:$ENV{PATH}")
expect_failure("${expected}" bash -c [[source "$0" && configure_preset default]] ${SOURCE}/scripts/common.sh)
