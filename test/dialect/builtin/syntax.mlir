// Every op reads and prints as in MLIR, and its generic form means the same.
// RUN: plumb opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff - %t
// RUN: mlir-opt %s --mlir-print-op-generic | plumb opt | diff - %t

module @"outer one" attributes {a.b = 1, sym_visibility = "private"} {
  module {}
  %a, %b = unrealized_conversion_cast to i32, f32
  %c = builtin.unrealized_conversion_cast %a, %b : i32, f32 to i64 {note}
  func.func @f(%x: i32) {
    %y = builtin.unrealized_conversion_cast %x : i32 to index
    return
  }
}
