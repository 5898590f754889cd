file(RELATIVE_PATH library_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# treefft_client(NAME PATTERN... [USES TARGET...]): an installed program that uses the public interface.
function(treefft_client name)
  cmake_parse_arguments(CLIENT "" "" USES ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${CLIENT_UNPARSED_ARGUMENTS})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${CLIENT_USES} treefft)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/${library_directory})
  install(TARGETS ${name})
endfunction()

treefft_client(treefft-demo samples/poisson.c USES m)
treefft_client(treefft-minimal samples/minimal.c)
foreach(sample blur ewald fir_filter plane_wave spectrogram stft turbulence walls)
  string(REPLACE _ - name ${sample})
  treefft_client(treefft-${name} samples/${sample}.c USES m)
endforeach()

# The common code that does not need FFTW.
treefft_layer(command_line common common/cli USES treefft_shared treefft)
treefft_client(treefft-precompile precompile/*.c USES treefft_command_line)
treefft_client(treefft-tune tune/*.c USES treefft_command_line)
treefft_client(treefft-calibrate calibrate/*.c USES treefft_command_line)
treefft_client(treefft-bench-plans plans/*.c USES treefft_command_line ${CMAKE_DL_LIBS})

pkg_check_modules(FFTW IMPORTED_TARGET fftw3f fftw3 fftw3l)
set(fftw_threads)
foreach(name fftw3f_threads fftw3_threads fftw3l_threads)
  find_library(TREEFFT_${name} ${name} HINTS ${FFTW_LIBRARY_DIRS})
  list(APPEND fftw_threads ${TREEFFT_${name}})
endforeach()

if(FFTW_FOUND AND NOT fftw_threads MATCHES NOTFOUND)
  treefft_layer(clients common/reference common/vendor_plugin
                USES treefft_command_line ${fftw_threads} PkgConfig::FFTW ${CMAKE_DL_LIBS})
  add_subdirectory(common/vendor_plugin)
  treefft_client(treefft-bench bench/*.c bench/*/*.c USES treefft_clients)
  treefft_client(treefft-bench-operators operator_bench/*.c bench/baseline/pipeline.c USES treefft_clients)
  install(FILES bench/suite.tsv bench/features.tsv bench/drawn.tsv bench/cosines.tsv bench/applications.tsv
          DESTINATION ${CMAKE_INSTALL_DATADIR}/treefft)
  treefft_client(treefft-test accuracy/*.c accuracy/operators/*.c
                 USES treefft_clients PkgConfig::SQLITE PkgConfig::XXHASH)
else()
  message(STATUS "FFTW (float, double and long double, with threads) was not found: "
                 "treefft-bench and treefft-test are not built")
endif()

add_subdirectory(distributed)
add_subdirectory(tests)
