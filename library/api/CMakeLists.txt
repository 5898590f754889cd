# An object library, so that tests can also link the whole library statically.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(treefft_api OBJECT ${sources})
target_link_libraries(treefft_api PUBLIC treefft_distributed treefft_tuner)

add_library(treefft SHARED)
add_library(treefft::treefft ALIAS treefft)
target_link_libraries(treefft PRIVATE treefft_api)
target_include_directories(treefft INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library/include>)
# Devices and their threads live until the process ends, so their code must outlive a dlclose().
target_link_options(treefft PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(treefft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS treefft EXPORT treefft-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/library/include/treefft TYPE INCLUDE)
