file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(treefft_handles OBJECT ${sources})
target_include_directories(treefft_handles PUBLIC include)
target_link_libraries(treefft_handles PUBLIC treefft_compat)

# Object libraries, so that tests can also link a frontend statically.
foreach(frontend hipfft cufft cufft11)
  string(REGEX MATCH "^[a-z]+" vendor_name ${frontend})
  add_library(treefft_${frontend} OBJECT frontends/common.c frontends/descriptors.c frontends/planning.c
              frontends/${vendor_name}.c)
  target_link_libraries(treefft_${frontend} PUBLIC treefft_handles)
endforeach()
target_sources(treefft_hipfft PRIVATE frontends/processes.c)

treefft_drop_in(hipfft 0.1 treefft_hipfft treefft_handles)
target_include_directories(hipfft INTERFACE include)
treefft_drop_in_package(hipfft hip include/hipfft/hipfft-version.h "hipfftVersion(Major|Minor|Patch)"
                        $<TARGET_NAME_IF_EXISTS:hip::host>)

# Programs for cuFFT are built with the toolkit's own headers. CUDA 13 has cuFFT 12, and CUDA 12 has cuFFT 11. Both are
# in one directory, where libcufft.so names the newer.
treefft_drop_in(cufft 12.0 treefft_cufft treefft_handles)
add_library(cufft11 SHARED)
target_link_libraries(cufft11 PRIVATE treefft_cufft11 treefft_handles treefft)
get_target_property(directory cufft LIBRARY_OUTPUT_DIRECTORY)
get_target_property(runpath cufft INSTALL_RPATH)
set_target_properties(cufft11 PROPERTIES OUTPUT_NAME cufft SUFFIX .so.11 LIBRARY_OUTPUT_DIRECTORY ${directory}
                      INSTALL_RPATH ${runpath})
install(TARGETS cufft11 DESTINATION ${CMAKE_INSTALL_LIBDIR}/treefft/cufft/lib)

set(cufft_targets cufft11 cufft)
set(cufft_majors 11 12)
foreach(target major IN ZIP_LISTS cufft_targets cufft_majors)
  target_compile_definitions(treefft_${target} PUBLIC FRONTEND_CUFFT PRIVATE CUFFT_MAJOR=${major})
  configure_file(frontends/cufft.map.in ${target}.map @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
endforeach()
