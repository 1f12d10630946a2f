// RUN: plumb opt %s --affine-expand-index-ops -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,ARITH --implicit-check-not=linearize < %t
// RUN: plumb check %s %t
// RUN: plumb opt %s --affine-expand-index-ops-as-affine -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,AFFINE --implicit-check-not=linearize < %t
// RUN: plumb check %s %t

// CHECK-LABEL: func.func @values(
// ARITH-NOT:     affine.
// AFFINE:        affine.apply
func.func @values(%x: i16, %y: i4) -> (index, index, index, index) {
  %i = arith.index_cast %x : i16 to index
  %one = arith.constant 1 : index
  %small = arith.index_castui %y : i4 to index
  %radix = arith.addi %small, %one : index
  %0:3 = affine.delinearize_index %i into (%radix, 6) : index, index, index
  %1 = affine.linearize_index [%0#2, %0#1, %0#0] by (%radix, 5) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}

// A subscript has to stay a valid dimension.
// CHECK-LABEL: func.func @subscripts(
// CHECK:         affine.apply
// CHECK:         affine.store
func.func @subscripts(%A: memref<12xindex>) {
  affine.for %i = 0 to 12 {
    %0:2 = affine.delinearize_index %i into (4, 3) : index, index
    %1 = affine.linearize_index [%0#1, %0#0] by (3, 4) : index
    affine.store %i, %A[%1] : memref<12xindex>
  }
  return
}
