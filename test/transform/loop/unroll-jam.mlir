// RUN: plumb opt %s --affine-loop-unroll-jam=unroll-jam-factor=2 --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-unroll-jam=unroll-jam-factor=2
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-unroll-jam=unroll-jam-factor=3

// Each row keeps a sum of its own, and the rows are added in their old order.
// CHECK-LABEL: func.func @row_sums
// CHECK:         affine.for {{.*}} = 0 to 4 step 2
// CHECK:           :2 = affine.for
func.func @row_sums(%a: memref<5x3xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 5 iter_args(%total = %x) -> f32 {
    %row = affine.for %j = 0 to 3 iter_args(%s = %x) -> f32 {
      %v = affine.load %a[%i, %j] : memref<5x3xf32>
      %t = arith.addf %s, %v : f32
      affine.yield %t : f32
    }
    %next = arith.addf %total, %row : f32
    affine.yield %next : f32
  }
  return %r : f32
}

// CHECK-LABEL: func.func @integer_sum
// CHECK:         affine.for {{.*}} step 2
// CHECK:           :2 = affine.for
func.func @integer_sum(%a: memref<5x3xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 5 iter_args(%total = %x) -> i32 {
    %row = affine.for %j = 0 to 3 iter_args(%s = %total) -> i32 {
      %v = affine.load %a[%i, %j] : memref<5x3xi32>
      %t = arith.addi %s, %v : i32
      affine.yield %t : i32
    }
    affine.yield %row : i32
  }
  return %r : i32
}

// The dependence skips a row, so it never stays within a pair.
// CHECK-LABEL: func.func @distant
// CHECK-NEXT:    affine.for {{.*}} step 2
func.func @distant(%a: memref<8x8xi32>) {
  affine.for %i = 2 to 8 {
    affine.for %j = 0 to 7 {
      %v = affine.load %a[%i - 2, %j + 1] : memref<8x8xi32>
      affine.store %v, %a[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @float_sum
// CHECK-NOT:     step
// WHY: cannot unroll and jam: a turn needs a carried value before it is ready
func.func @float_sum(%a: memref<5x3xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 5 iter_args(%total = %x) -> f32 {
    %row = affine.for %j = 0 to 3 iter_args(%s = %total) -> f32 {
      %v = affine.load %a[%i, %j] : memref<5x3xf32>
      %t = arith.addf %s, %v : f32
      affine.yield %t : f32
    }
    affine.yield %row : f32
  }
  return %r : f32
}

// WHY: cannot unroll and jam: it would exchange two accesses
func.func @shared_cell(%a: memref<4x4xi32>) {
  %cell = memref.alloca() : memref<i32>
  affine.for %i = 0 to 4 {
    %first = affine.load %a[%i, 0] : memref<4x4xi32>
    affine.store %first, %cell[] : memref<i32>
    affine.for %j = 1 to 4 {
      %v = affine.load %cell[] : memref<i32>
      affine.store %v, %a[%i, %j] : memref<4x4xi32>
    }
  }
  return
}
