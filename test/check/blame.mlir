// With approximate-log1p, a pass changes the result on purpose.
// DEFINE: %{wrong} = --convert-math-to-llvm=approximate-log1p
// RUN: rm -rf %t %t.out

// RUN: not plumb check %s --cse --convert-func-to-llvm %{wrong} --lower-to-llvm --save %t \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=INPUT < %t/pass-input.mlir
// RUN: FileCheck %s --check-prefix=OUTPUT < %t/pass-output.mlir
// RUN: not plumb opt %s --check-each --cse --convert-func-to-llvm %{wrong} --lower-to-llvm \
// RUN:   --save %t -o %t.out 2>&1 | FileCheck %s
// RUN: not test -e %t.out

// CHECK:      pass 3, --convert-math-to-llvm, is the first to change the result
// CHECK-NEXT:   its input:  {{.*}}pass-input.mlir
// CHECK-NEXT:   its output: {{.*}}pass-output.mlir
// CHECK-NEXT: @grow: differs: argument 0 at
// CHECK:        before: plumb run {{.*}}pass-input.mlir -e grow --signature '(memref<1xf32>) -> ()'
// INPUT:      llvm.func @grow
// INPUT:      math.log1p
// OUTPUT:     llvm.intr.log

// RUN: not plumb check %s %{wrong} --json --save %t | FileCheck %s --check-prefix=JSON
// JSON: "culprit": {"pass": "convert-math-to-llvm", "position": 1,

// Right passes give the same output as without the check, from standard input too.
// RUN: plumb opt %s --cse --lower-to-llvm -o %t.plain
// RUN: plumb opt --check-each --cse --lower-to-llvm < %s 2>&1 | diff - %t.plain

func.func @grow(%a: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %again = arith.constant 0 : index
  %x = memref.load %a[%c0] : memref<1xf32>
  %y = math.log1p %x : f32
  memref.store %y, %a[%again] : memref<1xf32>
  return
}
