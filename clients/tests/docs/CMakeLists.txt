set(has_mpi OFF)
set(mpi_include_directories)
if(TARGET MPI::MPI_C)
  set(has_mpi ON)
  set(mpi_include_directories $<TARGET_PROPERTY:MPI::MPI_C,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  treefft_missing_test(manual_mpi "Open MPI")
endif()

add_test(NAME manual COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_C_COMPILER}
                             -DHAS_MPI=${has_mpi} "-DMPI_INCLUDE_DIRECTORIES=${mpi_include_directories}"
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/examples.cmake)
set_tests_properties(manual PROPERTIES LABELS plain)
