// Floats are exact unless their own flags or the user say otherwise.
// RUN: split-file %s %t
// DEFINE: %{check} = plumb check %t/before.mlir %t/after.mlir --effort 0.2

// RUN: not %{check} | FileCheck %s
// CHECK:      @flagged: equal
// CHECK:        floats may differ within --rtol 0.001 --atol 0.001 where they depend on fast-math flags
// CHECK-NEXT: @beside_flagged: differs: result 1
// CHECK:      @wrong_despite_flags: differs: result 0
// CHECK:      @third: differs: result 0
// CHECK:      @zeros: equal

// RUN: %{check} -e third --ulps 1 | FileCheck %s --check-prefix=ULPS
// ULPS: floats may differ within --ulps 1
// RUN: %{check} -e third --rtol 1e-6 --atol 1e-40
// RUN: not %{check} -e third --rtol 1e-9

//--- before.mlir
func.func @flagged(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.addf %a, %b fastmath<reassoc> : f32
  %1 = arith.addf %0, %c fastmath<reassoc> : f32
  vector.print %1 : f32
  return %1 : f32
}

func.func @beside_flagged(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = arith.mulf %a, %b fastmath<fast> : f32
  %1 = arith.addf %a, %b : f32
  %2 = arith.addf %1, %c : f32
  return %0, %2 : f32, f32
}

func.func @wrong_despite_flags(%a: f64, %b: f64) -> f64 {
  %0 = arith.addf %a, %b fastmath<fast> : f64
  return %0 : f64
}

func.func @third(%a: f32) -> f32 {
  %three = arith.constant 3.0 : f32
  %0 = arith.divf %a, %three : f32
  return %0 : f32
}

func.func @zeros(%a: f32, %b: f32) -> f32 {
  %0 = arith.maxnumf %a, %b : f32
  return %0 : f32
}

//--- after.mlir
func.func @flagged(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.addf %b, %c : f32
  %1 = arith.addf %a, %0 : f32
  vector.print %1 : f32
  return %1 : f32
}

func.func @beside_flagged(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = arith.mulf %a, %b : f32
  %1 = arith.addf %b, %c : f32
  %2 = arith.addf %a, %1 : f32
  return %0, %2 : f32, f32
}

func.func @wrong_despite_flags(%a: f64, %b: f64) -> f64 {
  %0 = arith.subf %a, %b fastmath<fast> : f64
  return %0 : f64
}

func.func @third(%a: f32) -> f32 {
  %third = arith.constant 0.333333343 : f32
  %0 = arith.mulf %a, %third : f32
  return %0 : f32
}

func.func @zeros(%a: f32, %b: f32) -> f32 {
  %0 = arith.maxnumf %b, %a : f32
  return %0 : f32
}
