treefft_test(runtime_table_values table_values.c USES cpu_test_kernel treefft_runtime)
# The sanitizers' shadow memory would count towards the peak.
treefft_test(runtime_table_upload table_upload.c USES treefft_api LABELS plain)

if(TARGET treefft-test)
  treefft_test(runtime_launches launches.c USES planner_test_support treefft_api)
else()
  treefft_missing_test(runtime_launches "FFTW")
endif()
