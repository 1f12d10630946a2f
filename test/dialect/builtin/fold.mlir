// RUN: plumb opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @round_trip(
// CHECK-NEXT: return %arg0, %arg1
func.func @round_trip(%a: i32, %b: f32) -> (i32, f32) {
  %packed = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i64
  %r:2 = builtin.unrealized_conversion_cast %packed : i64 to i32, f32
  %same = builtin.unrealized_conversion_cast %r#0 : i32 to i32
  return %same, %r#1 : i32, f32
}

// CHECK-LABEL: @swapped(
// CHECK-COUNT-2: unrealized_conversion_cast
func.func @swapped(%a: i64) -> i64 {
  %halves:2 = builtin.unrealized_conversion_cast %a : i64 to i32, i32
  %r = builtin.unrealized_conversion_cast %halves#1, %halves#0 : i32, i32 to i64
  return %r : i64
}
