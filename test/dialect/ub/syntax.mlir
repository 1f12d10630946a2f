// Both forms are printed as MLIR prints them, and read back.
// RUN: mlir-opt %s -o %t.custom
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff -B - %t.custom

func.func @ops() {
  ub.poison : i32
  ub.poison {note} <#ub.poison> : memref<?xf32>
  "ub.poison"() : () -> vector<4xf32>
  ub.unreachable
}
