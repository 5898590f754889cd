file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(treefft_rocfft OBJECT ${sources})
target_include_directories(treefft_rocfft PUBLIC include)
target_link_libraries(treefft_rocfft PUBLIC treefft_compat)

treefft_drop_in(rocfft 0.1 treefft_rocfft)
target_include_directories(rocfft INTERFACE include)
treefft_drop_in_package(rocfft roc include/rocfft/rocfft-version.h "rocfft_version_(major|minor|patch)")
