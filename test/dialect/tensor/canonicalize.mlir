// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize --effort 0.05

// CHECK-LABEL: @constant_sizes
// CHECK: %[[SPLAT:.*]] = tensor.splat %arg0 : tensor<4xi32>
// CHECK: %[[PART:.*]] = tensor.extract_slice %[[SPLAT]][1] [2] [1] : tensor<4xi32> to tensor<2xi32>
// CHECK: tensor.pad %[[PART]] low[1] high[2]
// CHECK: tensor<2xi32> to tensor<5xi32>
func.func @constant_sizes(%x: i32, %y: i32) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %t = tensor.splat %x[%c4] : tensor<?xi32>
  %part = tensor.extract_slice %t[%c1] [%c2] [%c1] : tensor<?xi32> to tensor<?xi32>
  %padded = tensor.pad %part low[%c1] high[%c2] {
  ^bb0(%i: index):
    tensor.yield %y : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %padded : tensor<?xi32>
}

// CHECK-LABEL: @elements
// CHECK-NEXT: %[[THREE:.*]] = arith.constant 3 : i32
// CHECK-NEXT: return %[[THREE]], %arg0, %arg0
func.func @elements(%x: i32, %t: tensor<2xi32>) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %square = tensor.expand_shape %table [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %a = tensor.extract %square[%c1, %c0] : tensor<2x2xi32>
  %pair = tensor.from_elements %a, %x : tensor<2xi32>
  %b = tensor.extract %pair[%c1] : tensor<2xi32>
  %updated = tensor.insert %b into %t[%c0] : tensor<2xi32>
  %c = tensor.extract %updated[%c0] : tensor<2xi32>
  return %a, %b, %c : i32, i32, i32
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: return %arg0, %arg0
func.func @round_trips(%t: tensor<2x3xi32>) -> (tensor<2x3xi32>, tensor<2x3xi32>) {
  %row = tensor.extract_slice %t[1, 0] [1, 3] [1, 1] : tensor<2x3xi32> to tensor<3xi32>
  %a = tensor.insert_slice %row into %t[1, 0] [1, 3] [1, 1] : tensor<3xi32> into tensor<2x3xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  %b = tensor.expand_shape %flat [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  return %a, %b : tensor<2x3xi32>, tensor<2x3xi32>
}

// CHECK-LABEL: @other_places
// CHECK: tensor.extract_slice
// CHECK: tensor.insert_slice
// CHECK: tensor.insert %
// CHECK: tensor.extract %
func.func @other_places(%t: tensor<4xi32>, %x: i32, %i: index) -> i32 {
  %c2 = arith.constant 2 : index
  %part = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %a = tensor.insert_slice %part into %t[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %b = tensor.insert %x into %a[%i] : tensor<4xi32>
  %y = tensor.extract %b[%c2] : tensor<4xi32>
  return %y : i32
}
