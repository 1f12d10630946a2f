// RUN: plumb opt %s --allow-unregistered-dialect --view-op-graph='max-label-len=40 print-control-flow-edges' \
// RUN:   -o /dev/null 2>&1 | FileCheck %s
// RUN: plumb opt %s --allow-unregistered-dialect --strip-debuginfo --mlir-print-debuginfo \
// RUN:   | FileCheck %s --check-prefix=STRIPPED --implicit-check-not=.mlir --implicit-check-not=named

// CHECK:      digraph G {
// CHECK:      [[ARG:n[0-9]+]] [shape=ellipse, label="argument 0\ni32"];
// CHECK-NEXT: [[OP:n[0-9]+]] [label="a.\"];\\0Ab\ni32\nnote = \"&amp;lt;\\22\""];
// CHECK-NEXT: [[RETURN:n[0-9]+]] [label="func.return"];
// CHECK:      [[ARG]] -> [[OP]];
// CHECK-NEXT: [[OP]] -> [[RETURN]] [style=dashed];
// CHECK-NEXT: [[OP]] -> [[RETURN]];
// STRIPPED:   loc(unknown)
func.func @f(%x: i32 loc("named")) -> i32 {
  %y = "a.\"];\nb"(%x) {note = "&lt;\""} : (i32) -> i32
  return %y : i32
}
