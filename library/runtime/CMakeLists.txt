treefft_layer(runtime . compile resources tables USES treefft_planner treefft_backend treefft_store)

# The cache keys hold a hash of every layer that can shape a plan, a kernel binary or a cache entry. Whole directories
# are hashed recursively, so that a new or moved file cannot be missed.
set(hashed_sources generator/* kernels/* shared/* library/backend/* library/planner/* library/runtime/*)
list(TRANSFORM hashed_sources PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE hashed_sources CONFIGURE_DEPENDS ${hashed_sources})
add_custom_command(
  OUTPUT source_hash.c
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${hashed_sources}" -DOUTPUT=source_hash.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/compile/source_hash.cmake
  DEPENDS ${hashed_sources}
  VERBATIM)
target_sources(treefft_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/source_hash.c)
