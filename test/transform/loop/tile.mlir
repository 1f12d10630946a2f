// RUN: plumb opt %s --affine-loop-tile=tile-size=4 --mlir-print-local-scope --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-loop-tile="tile-sizes=4,2 separate" --mlir-print-local-scope | FileCheck %s --check-prefix=SEPARATE
// RUN: plumb opt %s --affine-loop-tile=cache-size=1 | FileCheck %s --check-prefix=CACHE
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-tile=tile-size=4
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-tile="tile-sizes=4,2 separate"
// RUN: not plumb opt %s --affine-loop-tile=tile-sizes=4,0 2>&1 | FileCheck %s --check-prefix=BAD

// BAD: option 'tile-sizes' must be at least 1, not 0

// CHECK-LABEL: func.func @wavefront
// CHECK-NEXT:    affine.for %[[TI:.*]] = 1 to 9 step 4
// CHECK-NEXT:    affine.for %[[TJ:.*]] = 1 to 10 step 4
// CHECK-NEXT:    affine.for {{.*}}(%[[TI]]) to affine_map<(d0) -> (d0 + 4)>(%[[TI]])
// CHECK-NEXT:    affine.for {{.*}}(%[[TJ]]) to min affine_map<(d0) -> (d0 + 4, 10)>(%[[TJ]])
// SEPARATE-LABEL: func.func @wavefront
// SEPARATE:      affine.if
// SEPARATE-NOT:  min
// SEPARATE:      else
// SEPARATE:      to min
// CACHE-LABEL: func.func @wavefront
// CACHE-NEXT:    step 16
func.func @wavefront(%a: memref<9x10xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 10 {
      %up = affine.load %a[%i - 1, %j] : memref<9x10xi32>
      %left = affine.load %a[%i, %j - 1] : memref<9x10xi32>
      %x = arith.subi %up, %left : i32
      affine.store %x, %a[%i, %j] : memref<9x10xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @strided_triangle
// CHECK:         affine.for {{.*}} step 4
// CHECK-NEXT:    affine.for {{.*}} step 12
// CHECK-NEXT:    affine.for
// CHECK-NEXT:    affine.for {{.*}} = max {{.*}} step 3
func.func @strided_triangle(%a: memref<31x31xi32>, %x: index) {
  %c32 = arith.constant 32 : index
  %n = arith.remui %x, %c32 : index
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to %n step 3 {
      %v = affine.load %a[%i, %j] : memref<31x31xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%i, %j] : memref<31x31xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @carried
// CHECK:         affine.for {{.*}} step 4 iter_args
// CHECK-NEXT:    affine.for {{.*}} iter_args
func.func @carried(%a: memref<11xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 11 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<11xf32>
    %t = arith.addf %s, %v : f32
    affine.yield %t : f32
  }
  return %r : f32
}

// CHECK-LABEL: func.func @backward
// CHECK-NOT:     step
// WHY: :[[@LINE+4]]:3: remark: {{.*}}cannot tile: it would exchange two accesses
// WHY: :[[@LINE+6]]:7: note: this 'affine.store' comes first
// WHY: :[[@LINE+4]]:12: note: this 'affine.load' must follow it
func.func @backward(%a: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%i - 1, %j + 1] : memref<9x9xi32>
      affine.store %v, %a[%i, %j] : memref<9x9xi32>
    }
  }
  return
}
