if(TREEFFT_SANITIZE)
  treefft_missing_test(run "a build without sanitizers, whose libraries can be preloaded" OPTIONAL)
  return()
endif()

# For each cuFFT soname, a mock of NVIDIA's library, and a program that finds it through an RPATH.
treefft_test(run run.c USES test_command LABELS plain)
foreach(major 11 12)
  add_library(cufft${major}_mock SHARED mock_cufft.c)
  configure_file(${PROJECT_SOURCE_DIR}/library/compat/hipfft/frontends/cufft.map.in cufft${major}.map @ONLY)
  target_link_options(cufft${major}_mock PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/cufft${major}.map)
  set_target_properties(cufft${major}_mock PROPERTIES OUTPUT_NAME cufft SUFFIX .so.${major}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_executable(cufft${major}_program cufft_program.c)
  target_link_libraries(cufft${major}_program PRIVATE cufft${major}_mock)
  target_link_options(cufft${major}_program PRIVATE LINKER:--disable-new-dtags)
endforeach()
add_executable(amd_program amd_program.c)
target_link_libraries(amd_program PRIVATE rocfft hipfft hipfftw)

set(programs cufft11_program cufft12_program amd_program)
set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(test_run PRIVATE PROGRAM_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/")
add_dependencies(test_run treefft-run ${programs})
