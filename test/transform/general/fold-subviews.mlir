// RUN: plumb opt %s --fold-memref-alias-ops -o %t
// RUN: mlir-opt %t | FileCheck %s --implicit-check-not=memref.subview
// RUN: plumb check %s %t --effort 0.2

!odd = memref<7xi32, strided<[2], offset: 1>>
!pair = memref<2xi32, strided<[6], offset: 3>>
!plane = memref<3x8xi32, strided<[16, 1], offset: ?>>
!column = memref<2xi32, strided<[16], offset: ?>>

// CHECK: memref.subview %arg0[3] [2] [6]
func.func @strided(%m: memref<16xi32>, %out: memref<2xi32> {llvm.noalias}) {
  %odd = memref.subview %m[1] [7] [2] : memref<16xi32> to !odd
  %pair = memref.subview %odd[1] [2] [3] : !odd to !pair
  memref.copy %pair, %out : !pair to memref<2xi32>
  return
}

// CHECK: memref.subview %arg0[%{{.*}}, 3, %{{.*}}] [1, 2, 1] [1, 2, 1]
func.func @fewer_dimensions(%m: memref<4x6x8xi32>, %out: memref<2xi32> {llvm.noalias}, %k: index) {
  %mask = arith.constant 3 : index
  %i = arith.andi %k, %mask : index
  %plane = memref.subview %m[%i, 1, 0] [1, 3, 8] [1, 2, 1] : memref<4x6x8xi32> to !plane
  %column = memref.subview %plane[1, %i] [2, 1] [1, 1] : !plane to !column
  memref.copy %column, %out : !column to memref<2xi32>
  return
}
