// The message gets out even through a pipe.
// RUN: plumb opt %s --lower-to-llvm -o %t
// RUN: FileCheck %s < %t
// RUN: not --crash %mlir-runner %t --entry-point-result=void 2> %t.err | FileCheck %s --check-prefix=OUT

// CHECK:     llvm.mlir.global private constant @{{.*}}("100% \22wrong\22\00")
// CHECK-NOT: wrong
// CHECK:     llvm.func @main
// OUT-NOT: never
// OUT:     100% "wrong"
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "never"
  cf.assert %false, "100% \"wrong\""
  cf.assert %false, "100% \"wrong\""
  return
}
