# treefft-run belongs to the drop-ins, so it is built even without the other clients.
add_executable(treefft-run main.c)
target_link_libraries(treefft-run PRIVATE treefft ${CMAKE_DL_LIBS})
add_dependencies(treefft-run rocfft hipfft hipfftw cufft cufft11 cufftw cufftw11)
file(RELATIVE_PATH library_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(treefft-run PROPERTIES INSTALL_RPATH $ORIGIN/${library_directory})
install(TARGETS treefft-run)
