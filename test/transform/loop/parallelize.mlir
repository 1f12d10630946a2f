// RUN: plumb opt %s --affine-parallelize=parallel-reductions --remarks -o %t 2> %t.remarks
// RUN: mlir-opt %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-parallelize=max-nested=1 | FileCheck %s --check-prefix=ONE
// RUN: plumb check -O0 --effort 0.2 %s %t

// CHECK-LABEL: func.func @private_buffer
// CHECK-COUNT-2: affine.parallel
// ONE-LABEL: func.func @private_buffer
// ONE-NEXT:      affine.parallel
// ONE-NEXT:      affine.for
func.func @private_buffer(%a: memref<4x6xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 3 {
      %cell = memref.alloca() : memref<i32>
      %v = affine.load %a[%i, %j * 2 + 1] : memref<4x6xi32>
      affine.store %v, %cell[] : memref<i32>
      %w = affine.load %cell[] : memref<i32>
      affine.store %w, %a[%i, %j * 2] : memref<4x6xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @nested_sum
// CHECK-COUNT-2: affine.parallel {{.*}} reduce ("addi")
// CHECK-NOT:     overflow
// ONE-LABEL: func.func @nested_sum
// ONE-NOT:       affine.parallel
func.func @nested_sum(%a: memref<5x3xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 5 iter_args(%total = %x) -> i32 {
    %row = affine.for %j = 0 to 3 iter_args(%s = %total) -> i32 {
      %v = affine.load %a[%i, %j] : memref<5x3xi32>
      %t = arith.addi %v, %s overflow<nsw> : i32
      affine.yield %t : i32
    }
    affine.yield %row : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @sequential
// CHECK-NOT:     affine.parallel
// WHY: cannot parallelize: regrouping its floating-point reduction needs fastmath<reassoc>
// WHY: cannot parallelize: it carries a value that is no reduction
// WHY: cannot parallelize: it would exchange two accesses
func.func @sequential(%a: memref<8xf32>, %x: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<8xf32>
    %t = arith.addf %s, %v : f32
    affine.yield %t : f32
  }
  %scan = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %t = arith.maximumf %s, %x : f32
    affine.store %t, %a[%i] : memref<8xf32>
    affine.yield %t : f32
  }
  affine.for %i = 0 to 6 {
    %v = affine.vector_load %a[%i] : memref<8xf32>, vector<2xf32>
    affine.vector_store %v, %a[%i] : memref<8xf32>, vector<2xf32>
  }
  return %sum, %scan : f32, f32
}
