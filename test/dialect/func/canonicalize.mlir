// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize

func.func private @twice(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

// CHECK-LABEL: @known(
// CHECK-NEXT: call @twice(%arg0)
func.func @known(%x: i32) -> i32 {
  %f = constant @twice : (i32) -> i32
  %r = call_indirect %f(%x) : (i32) -> i32
  return %r : i32
}

// CHECK-LABEL: @unknown(
// CHECK-NEXT: call_indirect
func.func private @unknown(%f: () -> ()) {
  call_indirect %f() : () -> ()
  return
}
