treefft_layer(generator ir codelets expression bytecode hip USES treefft_shared)

file(GLOB prelude_files CONFIGURE_DEPENDS hip/prelude/*.hip)
add_custom_command(
  OUTPUT prelude_sources.c
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${prelude_files}" -DOUTPUT=prelude_sources.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/hip/embed_prelude.cmake
  DEPENDS ${prelude_files} hip/embed_prelude.cmake
  VERBATIM)
target_sources(treefft_generator PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prelude_sources.c)
