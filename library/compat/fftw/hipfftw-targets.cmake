# The part of find_package(hipfft) that imports libhipfftw.
if(NOT TARGET hip::hipfftw)
  add_library(hip::hipfftw SHARED IMPORTED)
  set_target_properties(hip::hipfftw PROPERTIES
    IMPORTED_LOCATION "${hipfft_PREFIX}/lib/libhipfftw.so.0"
    IMPORTED_SONAME libhipfftw.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${hipfft_INCLUDE_DIRS}")
endif()
