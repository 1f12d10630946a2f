// RUN: plumb opt %s --loop-invariant-code-motion -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,ANY < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-loop-invariant-code-motion -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,AFFINE < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --loop-invariant-code-motion --remarks 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @other_row
// CHECK:       affine.for
// CHECK-NEXT:  affine.load %arg0[0,
// CHECK-NEXT:  arith.muli
// CHECK-NEXT:  affine.for
func.func @other_row(%A: memref<4x4xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 4 {
      %p = affine.load %A[0, %i] : memref<4x4xi32>
      %q = arith.muli %p, %p : i32
      affine.store %q, %A[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// With no elements, the load would be out of bounds.
// CHECK-LABEL: @may_be_empty
// CHECK:       %[[RUNS:.*]] = arith.cmpi slt
// CHECK-NEXT:  scf.if %[[RUNS]]
// CHECK-NEXT:  affine.load %arg0[0]
// CHECK:       ub.poison
// CHECK:       affine.for
// CHECK-NEXT:  affine.store
func.func @may_be_empty(%A: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  affine.for %i = 1 to %n {
    %p = affine.load %A[0] : memref<?xi32>
    affine.store %p, %A[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @invariant_store
// CHECK-NEXT:  affine.store
// CHECK-NEXT:  affine.for
func.func @invariant_store(%A: memref<8xi32>, %x: i32) {
  affine.for %i = 1 to 8 {
    affine.store %x, %A[0] : memref<8xi32>
    affine.store %x, %A[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @written_through_view
// CHECK:       affine.for
// CHECK-NEXT:  affine.load
// WHY:         cannot hoist: it would exchange two accesses
func.func @written_through_view(%A: memref<8xi32>) {
  %W = memref.subview %A[2] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  affine.for %i = 0 to 4 {
    %p = affine.load %A[3] : memref<8xi32>
    %q = arith.addi %p, %p : i32
    affine.store %q, %W[%i] : memref<4xi32, strided<[1], offset: 2>>
  }
  return
}

// ANY-LABEL: @division
// ANY:       arith.muli
// ANY:       scf.for
// ANY-NEXT:  arith.remsi
// WHY:       cannot hoist: it may trap, and the loop may be empty
func.func @division(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c7 = arith.constant 7 : i32
  %d = arith.andi %y, %c7 : i32
  %r = scf.for %i = %c0 to %d step %c1 iter_args(%s = %c1) -> i32 : i32 {
    %m = arith.muli %x, %x : i32
    %q = arith.remsi %m, %d : i32
    %t = arith.addi %s, %q : i32
    scf.yield %t : i32
  }
  return %r : i32
}

// Only the affine pass adds a test for overlap.
// CHECK-LABEL: @two_arguments
// ANY-NEXT:    affine.for
// AFFINE:      llvm.noalias
// AFFINE-NEXT: affine.load
// AFFINE-NEXT: affine.for
func.func @two_arguments(%A: memref<6xi32>, %P: memref<1xi32>) {
  affine.for %i = 0 to 6 {
    %p = affine.load %P[0] : memref<1xi32>
    %a = affine.load %A[%i] : memref<6xi32>
    %s = arith.subi %a, %p : i32
    affine.store %s, %A[%i] : memref<6xi32>
  }
  return
}
