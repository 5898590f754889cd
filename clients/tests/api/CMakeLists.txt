treefft_test(api_layout layout.c USES treefft_shared)
treefft_test(api_devices devices.c ${PROJECT_SOURCE_DIR}/library/api/check.c USES treefft_shared)
treefft_test(api_arguments arguments.c USES treefft)
target_compile_definitions(test_api_arguments PRIVATE PROJECT_VERSION="${PROJECT_VERSION}")
