treefft_layer(tuner . USES treefft_runtime)
