// RUN: plumb opt %s --affine-simplify-structures --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t

// CHECK-LABEL: func.func @cancels(
// CHECK:         %[[X:.*]] = arith.index_cast
// CHECK-NEXT:    %[[A:.*]] = affine.apply affine_map<()[s0] -> (s0 + 3)>()[%[[X]]]
// CHECK-NEXT:    return {note = affine_map<(d0, d1) -> (d1)>} %[[A]], %[[X]]
func.func @cancels(%x: i16) -> (index, index) {
  %i = arith.index_cast %x : i16 to index
  %0 = affine.apply affine_map<(d0) -> (((d0 - (d0 + 3)) floordiv 4) mod 4 + d0)>(%i)
  %1 = affine.apply affine_map<(d0) -> (d0 mod 6 + (d0 floordiv 6) * 6)>(%i)
  return {note = affine_map<(d0, d1) -> (d0 + d1 - d0)>} %0, %1 : index, index
}

// A symbolic divisor cancels only from the terms that have it as a factor. MLIR 22 cancels more.
// CHECK-LABEL: func.func @symbolic_divisor(
// CHECK:         affine_map<()[s0] -> (((s0 * 3) floordiv 8) floordiv s0 + 1)>
// CHECK-NEXT:    affine_map<()[s0] -> (((s0 * 3) floordiv 8) mod s0)>
func.func @symbolic_divisor(%x: i8) -> (index, index) {
  %one = arith.constant 1 : index
  %u = arith.index_castui %x : i8 to index
  %s = arith.addi %u, %one : index
  %0 = affine.apply affine_map<()[s0] -> (((s0 * 3) floordiv 8 + s0) floordiv s0)>()[%s]
  %1 = affine.apply affine_map<()[s0] -> (((s0 * 3) floordiv 8 + s0 * s0) mod s0)>()[%s]
  return %0, %1 : index, index
}

// The last set holds -1, though MLIR 22 finds it empty.
// CHECK-LABEL: func.func @sets(
// CHECK:         affine_set<()[s0] : (1 == 0)>
// CHECK:         affine_set<()[s0] : (1 == 0)>
// CHECK:         affine_set<()[s0] : (s0 >= 0)>
// CHECK:         affine_set<()[s0] : (s0 mod 4 - 3 == 0, -(s0 floordiv 4) - 1 >= 0)>
func.func @sets(%A: memref<4xi3>, %x: i3) {
  %i = arith.index_cast %x : i3 to index
  affine.if affine_set<()[s0] : (s0 - 3 >= 0, 2 - s0 >= 0)>()[%i] {
    affine.store %x, %A[0] : memref<4xi3>
  }
  affine.if affine_set<()[s0] : (s0 mod 4 - 1 == 0, s0 mod 2 == 0)>()[%i] {
    affine.store %x, %A[1] : memref<4xi3>
  }
  affine.if affine_set<()[s0] : (s0 >= 0, s0 mod 3 >= 0, s0 >= 0)>()[%i] {
    affine.store %x, %A[2] : memref<4xi3>
  }
  affine.if affine_set<()[s0] : (s0 mod 4 - 3 == 0, -(s0 floordiv 4) - 1 >= 0)>()[%i] {
    affine.store %x, %A[3] : memref<4xi3>
  }
  return
}

// CHECK-LABEL: func.func @accesses(
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 4 {
// CHECK-NEXT:      affine.store %[[I]], %arg0[%[[I]] * 2 + 1]
func.func @accesses(%A: memref<8xindex>) {
  affine.for %i = 0 to 4 {
    %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    affine.store %i, %A[%0 + 1] : memref<8xindex>
  }
  return
}
