add_subdirectory(cpu)
add_subdirectory(gpu)

add_library(treefft_backend STATIC device.c)
target_link_libraries(treefft_backend PUBLIC treefft_backend_cpu treefft_backend_gpu)
