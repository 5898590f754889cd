# The library is linked statically, so that the tests can also reach the store itself.
function(store_test name)
  treefft_test(store_${name} ${name}.c support.c USES treefft_api ${ARGN})
  target_compile_definitions(test_store_${name} PRIVATE SOURCE_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

store_test(hits)
store_test(sharing LABELS address thread)
store_test(faults)
store_test(processes)
store_test(formats)
store_test(locations)
target_link_options(test_store_locations PRIVATE LINKER:--wrap=statfs)
store_test(allocations failing_allocator)

add_executable(store_other_build other_build.c)
target_link_libraries(store_other_build PRIVATE treefft_api)
add_dependencies(test_store_hits store_other_build)
target_compile_definitions(test_store_hits PRIVATE OTHER_BUILD="$<TARGET_FILE:store_other_build>")

treefft_test(store_drop_in drop_in.c support.c USES rocfft treefft m)

# It runs on a copy of the shared library, so that it can create a system cache next to it.
treefft_test(store_system system.c support.c USES treefft m)
target_compile_definitions(test_store_system PRIVATE LIBRARY="$<TARGET_FILE:treefft>"
                           SONAME="$<TARGET_SONAME_FILE_NAME:treefft>")

if(NOT TARGET hip_mock)
  treefft_missing_test(store_device "ROCm's headers and Clang 15 or later")
  return()
endif()
add_library(hip_resettable SHARED resettable.c)
target_link_libraries(hip_resettable PRIVATE hip_mock)
set_target_properties(hip_resettable PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
store_test(device hip_resettable hip_mock)
target_compile_definitions(test_store_device PRIVATE RUNTIME="$<TARGET_FILE:hip_resettable>")

# The program itself, with a real compiler.
if(NOT TREEFFT_HIPRTC5_LIBRARY)
  treefft_missing_test(store_precompile "hipRTC 5")
  return()
endif()
add_test(NAME store_precompile
         COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:treefft-precompile> -DHIPCC=${TREEFFT_HIPCC}
                 -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/precompile -P ${CMAKE_CURRENT_SOURCE_DIR}/precompile.cmake)
set_tests_properties(store_precompile PROPERTIES LABELS plain ENVIRONMENT
                     "${test_environment};TREEFFT_HIPRTC_LIBRARY=${TREEFFT_HIPRTC5_LIBRARY}")
