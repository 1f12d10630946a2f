// RUN: plumb opt %s --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: func.func @chain(
// CHECK-NEXT:    return %arg0, %arg1
func.func @chain(%a: i32, %b: f32) -> (i32, f32) {
  %0 = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i64
  %1 = builtin.unrealized_conversion_cast %0 : i64 to index
  %2:2 = builtin.unrealized_conversion_cast %1 : index to i32, f32
  %unused = builtin.unrealized_conversion_cast %1 : index to i1
  return %2#0, %2#1 : i32, f32
}

// CHECK-LABEL: func.func @still_needed(
// CHECK-NEXT:    %[[X:.*]] = builtin.unrealized_conversion_cast %arg0 : i64 to index
// CHECK-NEXT:    return %[[X]], %arg0
func.func @still_needed(%a: i64) -> (index, i64) {
  %0 = builtin.unrealized_conversion_cast %a : i64 to index
  %1 = builtin.unrealized_conversion_cast %0 : index to i64
  return %0, %1 : index, i64
}

// CHECK-LABEL: func.func @reordered(
// CHECK-COUNT-2: builtin.unrealized_conversion_cast
func.func @reordered(%a: i64) -> i64 {
  %0:2 = builtin.unrealized_conversion_cast %a : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#1, %0#0 : i32, i32 to i64
  return %1 : i64
}

// CHECK-LABEL: module @cycle
module @cycle {
  %0 = builtin.unrealized_conversion_cast %1 : i1 to i2
  %1 = builtin.unrealized_conversion_cast %0 : i2 to i1
}
