// The 1,024 copies of a load share one comparison with the 1,024 stores, so none is given up on.
// RUN: plumb opt %s --affine-loop-unroll=unroll-factor=1024 --loop-invariant-code-motion -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check -O0 --effort 0.1 %s %t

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
