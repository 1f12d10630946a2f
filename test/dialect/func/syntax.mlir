// Every op reads and prints as in MLIR, and its generic form means the same.
// RUN: plumb opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff - %t
// RUN: mlir-opt %s --mlir-print-op-generic | plumb opt | diff - %t

func.func private @declared(i32 {a.b}, f32 loc("ignored")) -> (i32 {a.c = 1}) attributes {no_inline}
func.func nested @"gives a function"() -> ((i32, f32) -> i32)
func.func public @main(%a: i32 {a.b}, %b: f32) -> (i32, i32) attributes {z = 1, a.y} {
  %f = constant {note} @declared : (i32, f32) -> i32
  %g = call @"gives a function"() : () -> ((i32, f32) -> i32)
  %x = func.call_indirect %f(%a, %b) {note} : (i32, f32) -> i32
  %y = call @declared(%x, %b) {no_inline} : (i32, f32) -> i32
  return {note} %x, %y : i32, i32
}
