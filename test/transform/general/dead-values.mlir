// RUN: plumb opt %s --remove-dead-values -o %t
// RUN: FileCheck %s --implicit-check-not=arith.muli < %t
// RUN: plumb check %s %t --effort 0.1

// CHECK: @helper(%arg0: i32 {test.kept}) -> i32
func.func private @helper(%a: i32 {test.gone}, %b: i32 {test.kept}) -> (i32, i32) {
  %square = arith.muli %a, %a : i32
  return %square, %b : i32, i32
}

// CHECK: @escapes(%arg0: i32, %arg1: i32) -> i32
func.func private @escapes(%a: i32, %b: i32) -> i32 {
  return %a : i32
}

// The second carried value is unused after the loop, but feeds the first.
// CHECK-LABEL: @public(%arg0: i32, %arg1: i32)
// CHECK:       :2 = affine.for
// CHECK:       call @helper(%{{.*}}#0)
// CHECK:       1: ^bb1(%arg0 : i32)
func.func @public(%x: i32, %unused: i32) -> i32 {
  %r:3 = affine.for %i = 0 to 4 iter_args(%a = %x, %b = %x, %c = %x) -> (i32, i32, i32) {
    %sum = arith.addi %a, %b : i32
    %dead = arith.muli %c, %a : i32
    affine.yield %sum, %a, %dead : i32, i32, i32
  }
  %h:2 = call @helper(%r#2, %r#0) : (i32, i32) -> (i32, i32)
  cf.switch %x : i32, [default: ^end(%h#0, %h#1 : i32, i32), 1: ^end(%h#0, %x : i32, i32)]
^end(%u: i32, %v: i32):
  %f = constant @escapes : (i32, i32) -> i32
  %e = call_indirect %f(%v, %v) : (i32, i32) -> i32
  return %e : i32
}
