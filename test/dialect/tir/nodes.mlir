// Each row of the table in docs/tvmscript.md that has no Python of its own in ../../tvmscript.
// RUN: plumb opt %s --verify-roundtrip --convert-tir | not grep tir
// RUN: plumb run %s -O0 | FileCheck %s
// RUN: plumb run %s -O3 | FileCheck %s
// RUN: plumb run %s --sanitize | FileCheck %s
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=void | FileCheck %s

func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %minus_seven = arith.constant -7 : i32

  // Let, AttrStmt, ProducerConsumer, FloorMod.
  // CHECK: 2
  // CHECK-NEXT: -4
  %x = tir.let "x" = %minus_seven : i32
  tir.attr "produce" = %three : i32 {
    %rest = tir.floormod %x, %three : i32
    vector.print %rest : i32
    %negative = tir.floormod %three, %x : i32
    vector.print %negative : i32
  }

  // Reduce: the sum and the count of i * j, for 1 <= i, j < 4 with i != j.
  // CHECK-NEXT: 22
  // CHECK-NEXT: 6
  %sum, %count = tir.reduce from(%one, %one) extent(%three, %three) : i32, i32
      identity(%zero, %zero : i32, i32) source {
  ^bb0(%i: i32, %j: i32):
    %differ = arith.cmpi ne, %i, %j : i32
    %product = arith.muli %i, %j : i32
    tir.yield %differ, %product, %one : i1, i32, i32
  } combiner {
  ^bb0(%s: i32, %n: i32, %value: i32, %step: i32):
    %s1 = arith.addi %s, %value : i32
    %n1 = arith.addi %n, %step : i32
    tir.yield %s1, %n1 : i32, i32
  }
  vector.print %sum : i32
  vector.print %count : i32

  // Ramp.
  // CHECK-NEXT: ( -7, -4, -1, 2 )
  %ramp = tir.ramp %x, %three : vector<4xi32>
  vector.print %ramp : vector<4xi32>

  // Realize over [5, 7), Provide, Prefetch, Free.
  // CHECK-NEXT: 3
  %five = arith.constant 5 : index
  %six = arith.constant 6 : index
  %storage = memref.alloc() : memref<2xi32>
  %at = arith.subi %six, %five : index
  memref.store %three, %storage[%at] : memref<2xi32>
  memref.prefetch %storage[%at], read, locality<3>, data : memref<2xi32>
  %read = memref.load %storage[%at] : memref<2xi32>
  vector.print %read : i32
  memref.dealloc %storage : memref<2xi32>

  // A block knows whether its reduction axes are at their minimum.
  // CHECK-NEXT: 1
  tir.block "point" axes "SR" at(%three, %one) from(%zero, %one) extent(%three, %three) : i32, i32 {
  ^bb0(%row: i32, %k: i32, %is_first: i1):
    vector.print %is_first : i1
  }
  return
}
