// Tiling and skewing must not make a bound overflow.
// RUN: plumb opt %s --affine-loop-tile=tile-size=4 --remarks -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s --check-prefixes=CHECK,TILE < %t
// RUN: plumb check -O0 --effort 0.2 %s %t
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb opt %s --affine-loop-skew=factor=2 --remarks -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: FileCheck %s --check-prefixes=CHECK,SKEW < %t
// RUN: plumb check -O0 --effort 0.2 %s %t
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb opt %s --affine-loop-skew=factor=-3 --affine-loop-tile="tile-size=2 separate" -o %t
// RUN: plumb check -O0 --effort 0.2 %s %t
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: func.func @symbolic
// CHECK:         affine.if
// TILE-COUNT-2:    step 4
// SKEW:            affine.for {{.*}} = #map
// CHECK:         else
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT:      affine.for %{{.*}} = %arg1 to %arg2 {
func.func @symbolic(%a: memref<3xi64>, %lb: index, %ub: index) {
  %one = arith.constant 1 : i64
  affine.for %i = 0 to 3 {
    affine.for %j = %lb to %ub {
      %v = affine.load %a[%i] : memref<3xi64>
      %w = arith.addi %v, %one : i64
      affine.store %w, %a[%i] : memref<3xi64>
    }
  }
  return
}

// CHECK-LABEL: func.func @from_zero
// CHECK-NOT:     affine.if
// TILE-COUNT-2:  step 4
// SKEW:          affine.for {{.*}} = #map
func.func @from_zero(%a: memref<?x?xindex>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %j, %a[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// WHY: :[[@LINE+5]]:3: remark: {{.*}}a new bound might not fit in an index
// CHECK-LABEL: func.func @constant
// CHECK-NEXT:    = 0 to 3 {
// CHECK-NEXT:    = 9223372036854775805 to 9223372036854775807 {
func.func @constant(%a: memref<3xindex>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 9223372036854775805 to 9223372036854775807 {
      affine.store %j, %a[%i] : memref<3xindex>
    }
  }
  return
}

// Two turns at each end of the range, five in the middle, and two empty loops.
// OUT: 9
func.func @main() -> i64 {
  %min = arith.constant -9223372036854775808 : index
  %low = arith.constant -9223372036854775806 : index
  %high = arith.constant 9223372036854775805 : index
  %max = arith.constant 9223372036854775807 : index
  %from = arith.constant -2 : index
  %to = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %a = memref.alloca() : memref<3xi64>
  affine.store %zero, %a[0] : memref<3xi64>
  affine.store %zero, %a[1] : memref<3xi64>
  affine.store %zero, %a[2] : memref<3xi64>
  call @symbolic(%a, %min, %low) : (memref<3xi64>, index, index) -> ()
  call @symbolic(%a, %high, %max) : (memref<3xi64>, index, index) -> ()
  call @symbolic(%a, %from, %to) : (memref<3xi64>, index, index) -> ()
  call @symbolic(%a, %max, %to) : (memref<3xi64>, index, index) -> ()
  call @symbolic(%a, %to, %min) : (memref<3xi64>, index, index) -> ()
  %count = affine.load %a[2] : memref<3xi64>
  return %count : i64
}
