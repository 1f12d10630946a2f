// RUN: plumb opt %s --fold-memref-alias-ops -o %t
// RUN: FileCheck %s --implicit-check-not=subview --implicit-check-not=_shape < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2

!column = memref<4xi32, strided<[12], offset: ?>>

// CHECK-LABEL: @static
// CHECK:       affine.load %arg0[
// CHECK:       memref.store %{{.*}}, %arg0[
func.func @static(%m: memref<8x6xi32>) {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<8x6xi32> into memref<48xi32>
  %box = memref.expand_shape %flat [[0, 1]] output_shape [12, 4] : memref<48xi32> into memref<12x4xi32>
  affine.for %j = 0 to 4 {
    %column = memref.subview %m[1, %j] [4, 1] [2, 1] : memref<8x6xi32> to !column
    affine.for %i = 0 to 4 {
      %x = affine.load %column[3 - %i] : !column
      memref.store %x, %box[%j, %i] : memref<12x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @dynamic
// CHECK:       memref.load %arg0[
func.func @dynamic(%m: memref<?x?xi32>, %step: index) -> i32 {
  %two = arith.constant 2 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %some = memref.subview %flat[1] [3] [%step] : memref<?xi32> to memref<3xi32, strided<[?], offset: 1>>
  %x = memref.load %some[%two] : memref<3xi32, strided<[?], offset: 1>>
  return %x : i32
}

!window = memref<2xi32, strided<[1], offset: 1>>

// Past the end of the view, a transfer gets padding.
// CHECK-LABEL: @vectors
// CHECK:       %[[VIEW:.*]] = memref.subview
// CHECK:       vector.load %arg0[
// CHECK:       vector.transfer_read %arg0[
// CHECK:       vector.transfer_read %[[VIEW]][
func.func @vectors(%m: memref<8xi32>, %pad: i32) -> (vector<2xi32>, vector<2xi32>, vector<4xi32>) {
  %zero = arith.constant 0 : index
  %w = memref.subview %m[1] [2] [1] : memref<8xi32> to !window
  %a = vector.load %w[%zero] : !window, vector<2xi32>
  %b = vector.transfer_read %w[%zero], %pad : !window, vector<2xi32>
  %c = vector.transfer_read %w[%zero], %pad : !window, vector<4xi32>
  return %a, %b, %c : vector<2xi32>, vector<2xi32>, vector<4xi32>
}
