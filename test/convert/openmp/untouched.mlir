// Only a function with a parallel loop has its affine ops lowered, and a short loop gains nothing.
// RUN: plumb opt %s --outline-parallel-loops | FileCheck %s

// CHECK-LABEL: func.func @serial(
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.store
func.func @serial(%m: memref<100000xi32>, %x: i32) {
  affine.for %i = 0 to 100000 {
    affine.store %x, %m[%i] : memref<100000xi32>
  }
  return
}

// CHECK-LABEL: func.func @short(
// CHECK-NEXT:    scf.forall
func.func @short(%m: memref<4xi32>, %x: i32) {
  scf.forall (%i) in (4) {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}
