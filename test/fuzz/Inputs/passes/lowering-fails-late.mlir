// passes: builtin.module(sanitize)
func.func @f(%m: memref<4xf32>, %t: tensor<4xvector<[4]xf32>>) -> tensor<4xvector<[4]xf32>> {
  %0 = linalg.softmax dimension(0) ins(%t : tensor<4xvector<[4]xf32>>)
      outs(%t : tensor<4xvector<[4]xf32>>) -> tensor<4xvector<[4]xf32>>
  return %0 : tensor<4xvector<[4]xf32>>
}
