// RUN: plumb opt %s --affine-loop-distribute --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-distribute

// The first statement reads what the second wrote a turn before, so its loop goes last.
// CHECK-LABEL: func.func @reordered
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      arith.index_cast
// CHECK-NEXT:      affine.store {{.*}}[1,
// CHECK:         affine.for
// CHECK:           affine.store {{.*}}[0,
func.func @reordered(%a: memref<2x8xi32>) {
  affine.for %i = 1 to 8 {
    %n = arith.index_cast %i : index to i32
    %v = affine.load %a[1, %i - 1] : memref<2x8xi32>
    %w = arith.addi %v, %n : i32
    affine.store %w, %a[0, %i] : memref<2x8xi32>
    affine.store %n, %a[1, %i] : memref<2x8xi32>
  }
  return
}

// CHECK-LABEL: func.func @interleaved
// CHECK-NEXT:    %[[SUM:.*]] = affine.for
// CHECK:         %[[PRODUCT:.*]] = affine.for
// CHECK:         return %[[SUM]], %[[PRODUCT]]
func.func @interleaved(%a: memref<2x8xf32>, %x: f32) -> (f32, f32) {
  %r:2 = affine.for %i = 0 to 8 iter_args(%s = %x, %p = %x) -> (f32, f32) {
    %v = affine.load %a[0, %i] : memref<2x8xf32>
    %w = affine.load %a[1, %i] : memref<2x8xf32>
    %t = arith.addf %s, %v : f32
    %q = arith.mulf %p, %w : f32
    affine.yield %t, %q : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

// CHECK-LABEL: func.func @cycle
// CHECK:         affine.for
// CHECK-NOT:     affine.for
// WHY: cannot distribute: it would exchange two accesses
func.func @cycle(%a: memref<2x8xi32>) {
  affine.for %i = 1 to 8 {
    %v = affine.load %a[1, %i - 1] : memref<2x8xi32>
    affine.store %v, %a[0, %i] : memref<2x8xi32>
    %w = affine.load %a[0, %i] : memref<2x8xi32>
    affine.store %w, %a[1, %i] : memref<2x8xi32>
  }
  return
}
