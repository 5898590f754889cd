treefft_layer(kernels description tile io steps launch USES treefft_generator)
