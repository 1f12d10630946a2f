// MLIR cannot lower a memref.alloca_scope with control flow in it, so none is made.
// RUN: plumb opt %s --inline=default-pipeline= -o %t
// RUN: FileCheck %s --implicit-check-not=alloca_scope < %t
// RUN: mlir-opt %t --lower-affine --convert-scf-to-cf -o /dev/null
// RUN: plumb check %s %t --effort 0.1

func.func private @clamp(%x: i32) -> i32 {
  %most = arith.constant 9 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  %is_over = arith.cmpi sgt, %x, %most : i32
  scf.if %is_over {
    memref.store %most, %cell[] : memref<i32>
  }
  %y = memref.load %cell[] : memref<i32>
  return %y : i32
}

// The turns of a parallel loop cannot share one cell.
// CHECK-LABEL: @loops
// CHECK-NEXT:  memref.alloca()
// CHECK-NEXT:  affine.for
// CHECK-NOT:   call
// CHECK:       affine.parallel
// CHECK:       call @clamp
func.func @loops(%m: memref<4xi32>) {
  affine.for %i = 0 to 2 {
    %x = affine.load %m[%i] : memref<4xi32>
    %y = func.call @clamp(%x) : (i32) -> i32
    affine.store %y, %m[%i] : memref<4xi32>
  }
  affine.parallel (%i) = (2) to (4) {
    %x = affine.load %m[%i] : memref<4xi32>
    %y = func.call @clamp(%x) : (i32) -> i32
    affine.store %y, %m[%i] : memref<4xi32>
  }
  return
}
