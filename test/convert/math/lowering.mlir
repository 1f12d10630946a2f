// RUN: plumb opt %s --convert-math-to-llvm -o %t.llvm
// RUN: FileCheck %s --check-prefix=LLVM < %t.llvm
// RUN: plumb opt %s --convert-math-to-llvm=approximate-log1p | FileCheck %s --check-prefix=ROUGH
// RUN: plumb opt %s --convert-math-to-libm -o %t.libm
// RUN: FileCheck %s --check-prefix=LIBM < %t.libm
// RUN: plumb opt %s --pass-pipeline='builtin.module(func.func(convert-math-to-llvm))' -o %t.nested
// RUN: not grep -E 'expm1|log1p' %t.nested
// RUN: plumb run %t.nested | FileCheck %s --match-full-lines
// RUN: plumb run %s | FileCheck %s --match-full-lines
// RUN: plumb run %t.llvm | FileCheck %s --match-full-lines
// RUN: plumb run %t.libm | FileCheck %s --match-full-lines
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=void \
// RUN:   | FileCheck %s --match-full-lines

// LIBM: func.func private @expf(f32) -> f32 attributes {llvm.readnone}

// LLVM-LABEL:  @lanes(
// LLVM:          llvm.intr.exp(%arg0) {fastmathFlags = #llvm.fastmath<afn>}
// LLVM-NEXT:     math.erf
// LIBM-LABEL:  @lanes(
// LIBM-COUNT-2:  call @expf
// LIBM-COUNT-2:  call @erff
func.func @lanes(%v: vector<2xf32>) -> vector<2xf32> {
  %a = math.exp %v fastmath<afn> : vector<2xf32>
  %b = math.erf %a : vector<2xf32>
  return %b : vector<2xf32>
}

// LIBM-LABEL: @half(
// LIBM-NEXT:    arith.extf
// LIBM-NEXT:    call @cbrtf
// LIBM-NEXT:    arith.truncf
func.func @half(%x: f16) -> f16 {
  %r = math.cbrt %x : f16
  return %r : f16
}

// LLVM-LABEL:  @near_zero(
// LLVM-NEXT:     llvm.call @log1p
// ROUGH-LABEL: @near_zero(
// ROUGH:         llvm.fadd
// ROUGH-NEXT:    llvm.intr.log
func.func @near_zero(%x: f64) -> f64 {
  %a = math.log1p %x : f64
  %b = math.expm1 %a : f64
  return %b : f64
}

// LLVM-LABEL: @powers(
// LLVM:         llvm.intr.powi(%arg0, %arg1)
// LLVM:         llvm.cond_br
func.func @powers(%x: f64, %n: i32, %m: i64) -> (f64, f64) {
  %a = math.fpowi %x, %n : f64, i32
  %b = math.fpowi %x, %m : f64, i64
  return %a, %b : f64, f64
}

func.func @main() {
  // CHECK: 3
  %cube = arith.constant 27.0 : f16
  %root = call @half(%cube) : (f16) -> f16
  vector.print %root : f16

  // MLIR's lowering gives 0.
  // CHECK-NEXT: 1e-20
  %tiny = arith.constant 1.0e-20 : f64
  %same = call @near_zero(%tiny) : (f64) -> f64
  vector.print %same : f64
  // CHECK-NEXT: 3e-15
  %small = arith.constant 3.0e-15 : f64
  %again = call @near_zero(%small) : (f64) -> f64
  vector.print %again : f64

  // CHECK-NEXT: -32
  // CHECK-NEXT: -0.125
  %x = arith.constant -2.0 : f64
  %n = arith.constant 5 : i32
  %m = arith.constant -3 : i64
  %p:2 = call @powers(%x, %n, %m) : (f64, i32, i64) -> (f64, f64)
  vector.print %p#0 : f64
  vector.print %p#1 : f64
  return
}
