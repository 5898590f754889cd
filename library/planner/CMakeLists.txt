treefft_layer(planner problem search schemes tiling cost schedule wisdom operator USES treefft_kernels)
