// RUN: plumb opt %s --arith-expand -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,PLAIN < %t
// RUN: plumb opt %s --arith-expand="include-bf16 include-f4e2m1 include-f8e8m0" -o %t.all
// RUN: FileCheck %s --implicit-check-not=truncf --implicit-check-not=extf < %t.all
// RUN: plumb run %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run %t.all | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: @ceiling
// CHECK-NEXT:    arith.divsi
func.func @ceiling(%a: i16, %b: i16) -> i16 {
  %q = arith.ceildivsi %a, %b : i16
  return %q : i16
}

// CHECK-LABEL: @maximum
// CHECK-NEXT:    arith.cmpf ugt
func.func @maximum(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %x, %y : f32
  return %r : f32
}

// CHECK-LABEL: @quantize
// PLAIN:         arith.divf
// PLAIN-NEXT:    arith.truncf %{{.*}} : f32 to f4E2M1FN
// PLAIN:         arith.mulf
func.func @quantize(%x: f32, %scale: f32) -> f32 {
  %small = arith.scaling_truncf %x, %scale : f32, f32 to f4E2M1FN
  %r = arith.scaling_extf %small, %scale : f4E2M1FN, f32 to f32
  return %r : f32
}

// CHECK-LABEL: @upward
// PLAIN-NEXT:    arith.truncf %arg0 upward : f32 to bf16
func.func @upward(%x: f32) -> f32 {
  %small = arith.truncf %x upward : f32 to bf16
  %r = arith.extf %small : bf16 to f32
  return %r : f32
}

func.func @main() {
  // OUT: -3640
  %least = arith.constant -32768 : i16
  %nine = arith.constant 9 : i16
  %q = call @ceiling(%least, %nine) : (i16, i16) -> i16
  vector.print %q : i16

  // MLIR's expansion yields whichever zero comes second.
  // OUT-NEXT: 0
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %max = call @maximum(%zero, %minus_zero) : (f32, f32) -> f32
  vector.print %max : f32

  // The scale counts as 4, and 11 / 4 rounds to 3.
  // OUT-NEXT: 12
  %x = arith.constant 11.0 : f32
  %scale = arith.constant 7.0 : f32
  %quantized = call @quantize(%x, %scale) : (f32, f32) -> f32
  vector.print %quantized : f32

  // OUT-NEXT: 258
  %y = arith.constant 256.5 : f32
  %up = call @upward(%y) : (f32) -> f32
  vector.print %up : f32
  return
}
