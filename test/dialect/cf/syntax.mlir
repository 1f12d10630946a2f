// Every op reads and prints as in MLIR, and its generic form means the same.
// RUN: plumb opt %s > %t
// RUN: mlir-opt %s | diff - %t
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff - %t
// RUN: mlir-opt %s --mlir-print-op-generic | plumb opt | diff - %t

func.func @branches(%c: i1, %x: i32, %wide: i64) {
  cf.assert %c, "a \"message\"" {note}
  cf.cond_br %c weights([3, 1]), ^one(%x : i32), ^two(%x, %c : i32, i1) {note}
^one(%a: i32):
  cf.switch %a : i32, [default: ^one(%x : i32), -1: ^two(%a, %c : i32, i1), 2: ^none, 3: ^one(%a : i32)] {note}
^two(%b: i32, %d: i1):
  cf.switch %wide : i64, [default: ^none]
^none:
  cf.br ^one(%x : i32) {note}
}
