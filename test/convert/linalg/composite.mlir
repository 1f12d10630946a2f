// softmax, pack and unpack, which become several structured ops.
// RUN: plumb run %s -O0 --sanitize | FileCheck %s
// RUN: plumb run %s -O3 | FileCheck %s

// Tensors have no loops until they are bufferized.
// RUN: plumb opt %s --convert-linalg-to-affine-loops | FileCheck %s --check-prefix=KEPT
// KEPT:     linalg.softmax {{.*}} tensor<2x2xf32>
// KEPT-NOT: linalg.softmax
// KEPT:     linalg.pack

func.func private @printMemrefF32(tensor<*xf32>)

func.func @show(%t: tensor<*xf32>) {
  call @printMemrefF32(%t) : (tensor<*xf32>) -> ()
  return
}

func.func @softmax() {
  // The exponential of either number would overflow.
  %x = arith.constant dense<[[500.0, 500.0], [500.0, 900.0]]> : tensor<2x2xf32>
  %0 = linalg.softmax dimension(1) ins(%x : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>)
      -> tensor<2x2xf32>
  // CHECK:      [0.5, 0.5],
  // CHECK-NEXT: [0, 1]]
  %1 = tensor.cast %0 : tensor<2x2xf32> to tensor<*xf32>
  call @show(%1) : (tensor<*xf32>) -> ()

  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0 : index
  %m = memref.alloca() : memref<4x2xf32>
  linalg.fill ins(%one : f32) outs(%m : memref<4x2xf32>)
  linalg.softmax dimension(0) ins(%m : memref<4x2xf32>) outs(%m : memref<4x2xf32>)
  // CHECK: 0.25
  %share = memref.load %m[%zero, %zero] : memref<4x2xf32>
  vector.print %share : f32
  return
}

func.func @relayouts(%tile: index) {
  %x = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %pad = arith.constant 9.0 : f32
  %empty = tensor.empty(%tile) : tensor<2x2x?xf32>
  %0 = linalg.pack %x padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [%tile] into %empty : tensor<2x3xf32> -> tensor<2x2x?xf32>
  // CHECK:      [1, 2],
  // CHECK-NEXT: [4, 5]],
  // CHECK-NEXT: [3, 9],
  // CHECK-NEXT: [6, 9]]]
  %1 = tensor.cast %0 : tensor<2x2x?xf32> to tensor<*xf32>
  call @show(%1) : (tensor<*xf32>) -> ()

  %2 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [%tile] into %x
      : tensor<2x2x?xf32> -> tensor<2x3xf32>
  // CHECK:      [1, 2, 4],
  // CHECK-NEXT: [3, 9, 6]]
  %3 = tensor.cast %2 : tensor<2x3xf32> to tensor<*xf32>
  call @show(%3) : (tensor<*xf32>) -> ()

  %tiles = tensor.empty() : tensor<1x1x3x2xf32>
  %4 = linalg.pack %x inner_dims_pos = [1, 0] inner_tiles = [3, 2] into %tiles
      : tensor<2x3xf32> -> tensor<1x1x3x2xf32>
  %tall = tensor.empty() : tensor<3x2xf32>
  %5 = linalg.unpack %4 inner_dims_pos = [0, 1] inner_tiles = [3, 2] into %tall
      : tensor<1x1x3x2xf32> -> tensor<3x2xf32>
  // CHECK:      [1, 4],
  // CHECK-NEXT: [2, 5],
  // CHECK-NEXT: [3, 6]]
  %6 = tensor.cast %5 : tensor<3x2xf32> to tensor<*xf32>
  call @show(%6) : (tensor<*xf32>) -> ()
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  call @softmax() : () -> ()
  call @relayouts(%two) : (index) -> ()
  return
}
