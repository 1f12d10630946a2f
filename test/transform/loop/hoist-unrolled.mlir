// Hoisting from a long body takes bounded work.
// RUN: plumb opt %s --affine-loop-unroll=unroll-factor=1024 --loop-invariant-code-motion \
// RUN:   --remarks -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s < %t
// RUN: plumb check -O0 --effort 0.1 %s %t

// The 1,024 copies of a load share one comparison with the 1,024 stores, so all are hoisted.
// CHECK-LABEL:      @other_row
// CHECK-COUNT-1024: affine.load
// CHECK-NEXT:       affine.for
// CHECK-NOT:        affine.load
// CHECK:            return
func.func @other_row(%a: memref<2x2048xi8>) {
  affine.for %i = 0 to 2048 {
    %v = affine.load %a[0, 5] : memref<2x2048xi8>
    affine.store %v, %a[1, %i] : memref<2x2048xi8>
  }
  return
}

// Loads that differ share nothing, and only the first few are compared with every store.
// CHECK-LABEL:      @whole_row
// CHECK:            affine.load
// CHECK:            affine.for
// CHECK-COUNT-1000: affine.load
// WHY: cannot hoist: the dependence analysis ran out of its budget
func.func @whole_row(%a: memref<3x1024xi8>) {
  affine.for %i = 1 to 3 {
    affine.for %j = 0 to 1024 {
      %v = affine.load %a[0, %j] : memref<3x1024xi8>
      affine.store %v, %a[%i, %j] : memref<3x1024xi8>
    }
  }
  return
}
