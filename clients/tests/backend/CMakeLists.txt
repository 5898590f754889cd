add_subdirectory(cpu)
add_subdirectory(compile)
add_subdirectory(hip)
