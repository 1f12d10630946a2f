// What the driver does by itself. Each dialect's folds and patterns have their own tests.

// RUN: plumb opt %s --canonicalize=test-convergence | FileCheck %s --check-prefixes=CHECK,NORMAL
// RUN: plumb opt %s --canonicalize=region-simplify=aggressive | FileCheck %s --check-prefixes=CHECK,MERGED
// RUN: plumb check %s --canonicalize
// RUN: plumb check %s --canonicalize="top-down=false region-simplify=aggressive"

// CHECK-LABEL: func.func @constants(
// CHECK-NEXT:    %[[C:.*]] = arith.constant 7 : i32
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.load
// CHECK-NEXT:      arith.muli %{{.*}}, %[[C]]
// CHECK:         return %[[C]]
func.func @constants(%m: memref<4xi32>) -> i32 {
  affine.for %i = 0 to 4 {
    %c7 = arith.constant 7 : i32
    %dead = affine.load %m[0] : memref<4xi32>
    %x = affine.load %m[%i] : memref<4xi32>
    %y = arith.muli %c7, %x : i32
    affine.store %y, %m[%i] : memref<4xi32>
  }
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %sum = arith.addi %c3, %c4 : i32
  return %sum : i32
}

// One carried value only feeds itself; the other decides when to stop.
// CHECK-LABEL: func.func @dead_cycle(
// CHECK:       ^bb1(%{{[0-9]+}}: i8):
// CHECK-NOT:     arith.muli
// CHECK:         return
// CHECK-NOT:     return
func.func @dead_cycle(%start: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  cf.br ^loop(%start, %start : i8, i8)
^loop(%dead: i8, %count: i8):
  %square = arith.muli %dead, %dead : i8
  %next = arith.addi %count, %c1 : i8
  %done = arith.cmpi eq, %next, %c0 : i8
  cf.cond_br %done, ^exit, ^loop(%square, %next : i8, i8)
^exit:
  return %count : i8
^unreachable:
  %self = arith.addi %self, %c0 : i8
  return %self : i8
}

// CHECK-LABEL: func.func @twins(
// NORMAL-COUNT-3: memref.store
// MERGED-COUNT-2: memref.store
// CHECK-NOT:     memref.store
func.func @twins(%a: i1, %b: i1, %m: memref<i8>, %x: i8, %y: i8) {
  cf.cond_br %a, ^first, ^choose
^choose:
  cf.cond_br %b, ^other, ^twin
^first:
  memref.store %x, %m[] : memref<i8>
  return
^twin:
  memref.store %x, %m[] : memref<i8>
  return
^other:
  memref.store %y, %m[] : memref<i8>
  return
}
