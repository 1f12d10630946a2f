// RUN: plumb opt %s --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t

// CHECK-LABEL: @folded
// CHECK-DAG:     arith.constant dense<[-0.000000e+00, 3.000000e+00]>
// CHECK-DAG:     arith.constant 2.71828175 : f32
// CHECK-DAG:     arith.constant -27 : i32
// CHECK-NOT:     math.
// CHECK:         return
func.func @folded() -> (vector<2xf32>, f32, i32) {
  %v = arith.constant dense<[-0.5, 2.5]> : vector<2xf32>
  %one = arith.constant 1.0 : f32
  %base = arith.constant -3 : i32
  %a = math.ceil %v : vector<2xf32>
  %b = math.exp %one : f32
  %three = math.absi %base : i32
  %c = math.ipowi %base, %three : i32
  return %a, %b, %c : vector<2xf32>, f32, i32
}

// CHECK-LABEL: @outside_the_domain
// CHECK:         math.log
func.func @outside_the_domain() -> f32 {
  %x = arith.constant -1.0 : f32
  %r = math.log %x : f32
  return %r : f32
}
