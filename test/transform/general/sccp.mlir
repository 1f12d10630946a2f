// RUN: plumb opt %s --sccp -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.1

// CHECK-LABEL: @regions
// CHECK:       %[[NINE:.*]] = arith.constant 9
// CHECK:       %[[LOOP:.*]]:2 = affine.for
// CHECK:       return %[[NINE]], %[[LOOP]]#1
func.func @regions(%x: i32) -> (i32, i32) {
  %three = arith.constant 3 : i32
  %r:2 = affine.for %i = 0 to 5 iter_args(%same = %three, %grows = %three) -> (i32, i32) {
    %is = arith.cmpi eq, %same, %three : i32
    %next = scf.if %is -> i32 {
      scf.yield %same : i32
    } else {
      scf.yield %x : i32
    }
    %more = arith.addi %grows, %next : i32
    affine.yield %next, %more : i32, i32
  }
  %nine = arith.muli %r#0, %three : i32
  return %nine, %r#1 : i32, i32
}

// CHECK-LABEL: @switches
// CHECK:       %[[FOUR:.*]] = arith.constant 4
// CHECK:       return %[[FOUR]]
func.func @switches(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  cf.switch %two : i32, [default: ^next(%x : i32), 2: ^next(%two : i32)]
^next(%a: i32):
  %i = arith.index_cast %a : i32 to index
  %r = scf.index_switch %i -> i32
  case 2 {
    %b = arith.addi %a, %a : i32
    scf.yield %b : i32
  }
  default {
    scf.yield %x : i32
  }
  return %r : i32
}

// CHECK-LABEL: @twice
// CHECK:       %[[TEN:.*]] = arith.constant 10
// CHECK:       return %[[TEN]], %arg1
func.func private @twice(%a: i32, %b: i32) -> (i32, i32) {
  %r = arith.addi %a, %a : i32
  return %r, %b : i32, i32
}

// CHECK-LABEL: @calls
// CHECK:       arith.constant 100
func.func @calls(%x: i32) -> (i32, i32) {
  %five = arith.constant 5 : i32
  %a:2 = call @twice(%five, %five) : (i32, i32) -> (i32, i32)
  %b:2 = call @twice(%five, %x) : (i32, i32) -> (i32, i32)
  %r = arith.muli %a#0, %b#0 : i32
  return %r, %b#1 : i32, i32
}
