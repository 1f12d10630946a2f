// RUN: plumb opt %s --canonicalize --cse -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.2

!wide = tensor<2x3xi32>
!tall = tensor<3x2xi32>
!cube = tensor<2x2x2xi32>
#id = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @identities(
// CHECK-NEXT:    return %arg0
func.func @identities(%a: !wide, %b: !wide, %c: !tall) -> !wide {
  %0 = linalg.copy ins(%a : !wide) outs(%b : !wide) -> !wide
  %1 = linalg.transpose ins(%0 : !wide) outs(%c : !tall) permutation = [1, 0]
  %2 = linalg.transpose ins(%1 : !tall) outs(%b : !wide) permutation = [1, 0]
  return %2 : !wide
}

// CHECK-LABEL: @transposes(
// CHECK-NEXT:    linalg.transpose ins(%arg0 {{.*}} permutation = [1, 2, 0]
func.func @transposes(%a: !cube) -> !cube {
  %0 = linalg.transpose ins(%a : !cube) outs(%a : !cube) permutation = [1, 0, 2]
  %1 = linalg.transpose ins(%0 : !cube) outs(%a : !cube) permutation = [0, 2, 1]
  return %1 : !cube
}

// Only the copy between two buffers does anything.
// CHECK-LABEL: @buffers(
// CHECK-NEXT:    linalg.copy ins(%arg0 : memref<4xi32>) outs(%arg1 : memref<4xi32>)
// CHECK-NEXT:    return
func.func @buffers(%a: memref<4xi32>, %b: memref<4xi32>, %none: memref<0xi32>, %sum: memref<i32>) {
  linalg.copy ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  linalg.dot ins(%none, %none : memref<0xi32>, memref<0xi32>) outs(%sum : memref<i32>)
  %any = memref.cast %a : memref<4xi32> to memref<?xi32>
  linalg.copy ins(%any : memref<?xi32>) outs(%b : memref<4xi32>)
  return
}

// CHECK-LABEL: @casts(
// CHECK-NEXT:    linalg.mul ins(%arg0, %arg0 : tensor<4xi32>, tensor<4xi32>)
// CHECK-NEXT:    tensor.cast
func.func @casts(%a: tensor<4xi32>) -> tensor<?xi32> {
  %any = tensor.cast %a : tensor<4xi32> to tensor<?xi32>
  %0 = linalg.mul ins(%any, %any : tensor<?xi32>, tensor<?xi32>) outs(%any : tensor<?xi32>)
      -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @fills(
// CHECK:         %[[FILL:.*]] = linalg.fill ins(%arg0 : i32) outs(%arg2
// CHECK-NEXT:    %[[SIZE:.*]] = tensor.dim %arg3
// CHECK-NEXT:    return %[[FILL]], %arg0, %[[SIZE]]
func.func @fills(%x: i32, %a: !wide, %b: !tall, %c: tensor<?xi32>) -> (!tall, i32, index) {
  %zero = arith.constant 0 : index
  %0 = linalg.fill ins(%x : i32) outs(%a : !wide) -> !wide
  %1 = linalg.transpose ins(%0 : !wide) outs(%b : !tall) permutation = [1, 0]
  %2 = tensor.extract %0[%zero, %zero] : !wide
  %3 = linalg.fill ins(%x : i32) outs(%c : tensor<?xi32>) -> tensor<?xi32>
  %4 = tensor.dim %3, %zero : tensor<?xi32>
  return %1, %2, %4 : !tall, i32, index
}

// Packing again overwrites the padding.
// CHECK-LABEL: @relayouts(
// CHECK-NEXT:    linalg.unpack %arg1
// CHECK-NEXT:    %[[PACK:.*]] = linalg.pack
// CHECK-NEXT:    return %arg0, %[[PACK]]
func.func @relayouts(%a: !wide, %p: !cube, %pad: i32) -> (!wide, !cube) {
  %0 = linalg.pack %a padding_value(%pad : i32) inner_dims_pos = [1] inner_tiles = [2] into %p
      : !wide -> !cube
  %1 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [2] into %a : !cube -> !wide
  %2 = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [2] into %a : !cube -> !wide
  %3 = linalg.pack %2 padding_value(%pad : i32) inner_dims_pos = [1] inner_tiles = [2] into %p
      : !wide -> !cube
  return %1, %3 : !wide, !cube
}

// The index of a loop with one turn is 0, and that of an inner op is not the outer one's.
// CHECK-LABEL: @indices(
// CHECK-NOT:     linalg.index 0
// CHECK-COUNT-2: linalg.index 1
func.func @indices(%a: memref<1x3xindex>, %b: memref<2x2xindex>) {
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
      outs(%a : memref<1x3xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]}
        outs(%b : memref<2x2xindex>) {
    ^bb0(%older: index):
      %k = linalg.index 1 : index
      linalg.yield %k : index
    }
    %sum = arith.addi %i, %j : index
    linalg.yield %sum : index
  }
  return
}
