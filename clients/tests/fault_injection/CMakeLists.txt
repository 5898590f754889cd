# A test that uses this must link the library statically, or the linker cannot redirect its allocations.
add_library(failing_allocator STATIC allocator.c)
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup free)
  target_link_options(failing_allocator INTERFACE LINKER:--wrap=${name})
endforeach()
target_link_libraries(failing_allocator PRIVATE PkgConfig::SQLITE)
