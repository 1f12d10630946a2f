// Three dense layers, 784 -> 1024 -> 512 -> 10, with biases and ReLU, on a batch of 256.
// inputs: uniform:-1:1 uniform:-0.1:0.1 uniform:-1:1 uniform:-0.1:0.1 uniform:-1:1 uniform:-0.1:0.1 uniform:-1:1
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
#add_bias = {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
#each = {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
!first = tensor<256x1024xf32>
!second = tensor<256x512xf32>
!third = tensor<256x10xf32>

func.func @kernel(%x: tensor<256x784xf32>, %w1: tensor<784x1024xf32>, %b1: tensor<1024xf32>,
                  %w2: tensor<1024x512xf32>, %b2: tensor<512xf32>,
                  %w3: tensor<512x10xf32>, %b3: tensor<10xf32>) -> tensor<256x10xf32>
    attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32

  %empty1 = tensor.empty() : !first
  %zeros1 = linalg.fill ins(%zero : f32) outs(%empty1 : !first) -> !first
  %product1 = linalg.matmul ins(%x, %w1 : tensor<256x784xf32>, tensor<784x1024xf32>) outs(%zeros1 : !first) -> !first
  %biased1 = linalg.generic #add_bias ins(%product1, %b1 : !first, tensor<1024xf32>) outs(%empty1 : !first) {
  ^bb0(%p: f32, %b: f32, %out: f32):
    %r = arith.addf %p, %b : f32
    linalg.yield %r : f32
  } -> !first
  %layer1 = linalg.generic #each ins(%biased1 : !first) outs(%empty1 : !first) {
  ^bb0(%v: f32, %out: f32):
    %r = arith.maximumf %v, %zero : f32
    linalg.yield %r : f32
  } -> !first

  %empty2 = tensor.empty() : !second
  %zeros2 = linalg.fill ins(%zero : f32) outs(%empty2 : !second) -> !second
  %product2 = linalg.matmul ins(%layer1, %w2 : !first, tensor<1024x512xf32>) outs(%zeros2 : !second) -> !second
  %biased2 = linalg.generic #add_bias ins(%product2, %b2 : !second, tensor<512xf32>) outs(%empty2 : !second) {
  ^bb0(%p: f32, %b: f32, %out: f32):
    %r = arith.addf %p, %b : f32
    linalg.yield %r : f32
  } -> !second
  %layer2 = linalg.generic #each ins(%biased2 : !second) outs(%empty2 : !second) {
  ^bb0(%v: f32, %out: f32):
    %r = arith.maximumf %v, %zero : f32
    linalg.yield %r : f32
  } -> !second

  %empty3 = tensor.empty() : !third
  %zeros3 = linalg.fill ins(%zero : f32) outs(%empty3 : !third) -> !third
  %product3 = linalg.matmul ins(%layer2, %w3 : !second, tensor<512x10xf32>) outs(%zeros3 : !third) -> !third
  %biased3 = linalg.generic #add_bias ins(%product3, %b3 : !third, tensor<10xf32>) outs(%empty3 : !third) {
  ^bb0(%p: f32, %b: f32, %out: f32):
    %r = arith.addf %p, %b : f32
    linalg.yield %r : f32
  } -> !third
  return %biased3 : !third
}
