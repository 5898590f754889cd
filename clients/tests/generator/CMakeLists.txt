treefft_test(generator_integers integers.c USES cpu_test_kernel)
treefft_test(generator_butterflies butterflies.c USES cpu_test_kernel)
treefft_test(generator_numbers numbers.c USES cpu_test_kernel)
treefft_test(generator_half half.c USES cpu_test_kernel)
