# Builds a project that gets treefft with FetchContent, from a git repository that holds a copy of these sources.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

create_repository()

build_project(fetching -DURL=file://${SCRATCH}/repository)
run_command(build/from_c)
