treefft_test(kernels_padding padding.c USES cpu_test_kernel treefft_runtime)
treefft_test(kernels_pipeline pipeline.c USES cpu_test_kernel treefft_kernels)
target_link_options(test_kernels_pipeline PRIVATE LINKER:--wrap=tile_emit)
