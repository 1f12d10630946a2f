%0 = arith.constant sparse<[[1, 1], [1, 1]], [1.0, 2.0]> : tensor<2x2xf32>
