// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize

// CHECK-LABEL: @never(
// CHECK-NEXT: return %arg0
func.func @never(%x: i32) -> i32 {
  %lower = arith.constant 5 : i8
  %upper = arith.constant -56 : i8
  %step = arith.constant 1 : i8
  %r = scf.for %i = %lower to %upper step %step iter_args(%a = %x) -> i32 : i8 {
    %next = arith.addi %a, %a : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// The same bounds, read as unsigned, are 5 and 200.
// CHECK-LABEL: @unsigned_once(
// CHECK-NEXT: arith.addi %arg0, %arg0
// CHECK-NEXT: return
func.func @unsigned_once(%x: i32) -> i32 {
  %lower = arith.constant 5 : i8
  %upper = arith.constant -56 : i8
  %step = arith.constant -56 : i8
  %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%a = %x) -> i32 : i8 {
    %next = arith.addi %a, %a : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @unsigned_never(
// CHECK-NEXT: return %arg0
func.func @unsigned_never(%x: i32) -> i32 {
  %lower = arith.constant -56 : i8
  %upper = arith.constant 5 : i8
  %step = arith.constant 1 : i8
  %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%a = %x) -> i32 : i8 {
    %next = arith.addi %a, %a : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// The step after the last turn would wrap.
// CHECK-LABEL: @once(
// CHECK-NEXT: arith.addi %arg0, %arg0
// CHECK-NEXT: return
func.func @once(%x: i32) -> i32 {
  %lower = arith.constant 100 : i8
  %upper = arith.constant 127 : i8
  %step = arith.constant 100 : i8
  %r = scf.for %i = %lower to %upper step %step iter_args(%a = %x) -> i32 : i8 {
    %next = arith.addi %a, %a : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// The distance between the bounds does not fit in i8.
// CHECK-LABEL: @twice(
// CHECK: scf.for
func.func @twice(%x: i32) -> i32 {
  %lower = arith.constant -100 : i8
  %upper = arith.constant 100 : i8
  %step = arith.constant 110 : i8
  %r = scf.for %i = %lower to %upper step %step iter_args(%a = %x) -> i32 : i8 {
    %next = arith.addi %a, %a : i32
    scf.yield %next : i32
  }
  return %r : i32
}

// CHECK-LABEL: @carried(
// CHECK: %[[R:.*]] = scf.for {{.*}} iter_args(%{{[^,]*}} = %arg1) -> (i32)
// CHECK: return %arg1, %arg2, %[[R]], %[[R]]
func.func @carried(%n: i8, %x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:5 = scf.for %i = %zero to %n step %one
      iter_args(%a = %x, %b = %y, %c = %x, %d = %x, %e = %x) -> (i32, i32, i32, i32, i32) : i8 {
    %sum = arith.addi %c, %d : i32
    %next = arith.addi %sum, %b : i32
    scf.yield %a, %y, %next, %next, %sum : i32, i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#2, %r#3 : i32, i32, i32, i32
}

// A loop that only exchanges or overwrites its values still depends on how often it runs.
// CHECK-LABEL: @exchange(
// CHECK: scf.for {{.*}} -> (i32, i32, i32)
func.func @exchange(%n: i8, %x: i32, %y: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:3 = scf.for %i = %zero to %n step %one iter_args(%a = %x, %b = %y, %c = %x) -> (i32, i32, i32) : i8 {
    scf.yield %b, %a, %y : i32, i32, i32
  }
  return %r#0, %r#2 : i32, i32
}

// CHECK-LABEL: @overwrite(
// CHECK-NEXT: return %arg1
func.func @overwrite(%x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  %r = scf.for %i = %one to %nine step %one iter_args(%a = %x) -> i32 {
    scf.yield %y : i32
  }
  return %r : i32
}

// CHECK-LABEL: @while(
// CHECK:     %[[R:.*]] = scf.while (%{{[^,]*}}) : (i8) -> i8
// CHECK:     } do {
// CHECK-NOT:   arith.cmpi
// CHECK:     return %[[R]], %[[R]], %arg1, %false
func.func @while(%x: i8, %limit: i8) -> (i8, i8, i8, i1) {
  %r:4 = scf.while (%i = %x, %same = %limit, %unread = %x) : (i8, i8, i8) -> (i8, i8, i8, i1) {
    %more = arith.cmpi slt, %i, %same : i8
    scf.condition(%more) %i, %i, %same, %more : i8, i8, i8, i1
  } do {
  ^body(%a: i8, %b: i8, %c: i8, %d: i1):
    %again = arith.cmpi slt, %a, %c : i8
    %both = arith.andi %again, %d : i1
    %one = arith.extui %both : i1 to i8
    %next = arith.addi %b, %one : i8
    scf.yield %next, %c, %a : i8, i8, i8
  }
  return %r#0, %r#1, %r#2, %r#3 : i8, i8, i8, i1
}

// CHECK-LABEL: @while_false(
// CHECK-NEXT: vector.print %arg0
// CHECK-NEXT: return
func.func @while_false(%x: i32) {
  %false = arith.constant false
  scf.while : () -> () {
    vector.print %x : i32
    scf.condition(%false)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: @parallel_once(
// CHECK-NEXT: %[[R:.*]] = arith.muli %arg0, %arg1
// CHECK-NEXT: return %[[R]]
func.func @parallel_once(%x: i32, %y: i32) -> i32 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %r = scf.parallel (%i) = (%one) to (%two) step (%two) init (%x) -> i32 {
    scf.reduce(%y : i32) {
    ^combine(%a: i32, %b: i32):
      %product = arith.muli %a, %b : i32
      scf.reduce.return %product : i32
    }
  }
  scf.parallel (%i) = (%two) to (%one) step (%one) { vector.print %i : index }
  return %r : i32
}

// CHECK-LABEL: @parallel_nest(
// CHECK:      scf.parallel (%[[I:.*]], %[[K:.*]]) = (%c1, %c1) to (%c4, %c4)
// CHECK-NEXT:   memref.store %arg1, %arg0[%[[I]], %c1, %[[K]]]
func.func @parallel_nest(%m: memref<4x4x4xi32>, %x: i32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.parallel (%i, %j) = (%one, %one) to (%four, %four) step (%one, %four) {
    scf.parallel (%k) = (%one) to (%four) step (%one) {
      memref.store %x, %m[%i, %j, %k] : memref<4x4x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @triangle(
// CHECK-COUNT-2: scf.parallel
func.func @triangle(%m: memref<4x4xi32>, %x: i32) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.parallel (%i) = (%one) to (%four) step (%one) {
    scf.parallel (%j) = (%i) to (%four) step (%one) {
      memref.store %x, %m[%i, %j] : memref<4x4xi32>
    }
  }
  return
}

// CHECK-LABEL: @forall(
// CHECK:      scf.forall (%[[I:.*]]) in (4)
// CHECK-NEXT:   memref.store %arg1, %arg0[%[[I]], %c0]
// CHECK-NOT:  scf.forall
func.func @forall(%m: memref<4x4xi32>, %x: i32) {
  %four = arith.constant 4 : index
  scf.forall (%i, %j) in (%four, 1) { memref.store %x, %m[%i, %j] : memref<4x4xi32> }
  scf.forall (%i) = (3) to (4) step (1) { memref.store %x, %m[%i, %i] : memref<4x4xi32> }
  return
}

// CHECK-LABEL: @twins(
// CHECK: %[[R:.*]] = scf.while (%{{[^,]*}}) : (i8) -> i8
// CHECK:   scf.if %{{.*}} -> (i8)
// CHECK: return %[[R]], %[[R]]
func.func @twins(%x: i8, %limit: i8, %c: i1) -> (i8, i8) {
  %r:2 = scf.while (%i = %x, %j = %x) : (i8, i8) -> (i8, i8) {
    %more = arith.cmpi slt, %i, %limit : i8
    scf.condition(%more) %i, %j : i8, i8
  } do {
  ^body(%a: i8, %b: i8):
    %next:2 = scf.if %c -> (i8, i8) {
      %one = arith.constant 1 : i8
      %sum = arith.addi %b, %one : i8
      scf.yield %sum, %sum : i8, i8
    } else {
      scf.yield %limit, %limit : i8, i8
    }
    scf.yield %next#0, %next#1 : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

// A constant step below 1 would not verify.
// CHECK-LABEL: @step_folds_to_zero(
// CHECK-NEXT: return
func.func @step_folds_to_zero(%m: memref<4xi32>, %x: i32, %n: index, %c: i1) {
  %step = arith.subi %n, %n : index
  scf.if %c {
    scf.parallel (%i) = (%step) to (%n) step (%step) { memref.store %x, %m[%i] : memref<4xi32> }
  }
  return
}
