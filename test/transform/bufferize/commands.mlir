// run, check and build treat tensors as they do memrefs.
// RUN: plumb run %s -e scale '[1, 2, 3]' 2 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// CHECK: [2, 2, 3]

// RUN: plumb check %s --effort 0.1 --one-shot-bufferize
// RUN: plumb check %s --effort 0.1 --lower-to-llvm

// MLIR gives the argument a dynamic layout and writes to it. Neither is a difference.
// RUN: plumb check %s --effort 0.1 --tool 'mlir-opt --one-shot-bufferize=bufferize-function-boundaries'
// RUN: sed s/arith.muli/arith.addi/ %s | mlir-opt --one-shot-bufferize=bufferize-function-boundaries -o %t.wrong
// RUN: not plumb check %s %t.wrong --effort 0.1 | FileCheck %s --check-prefix=WRONG
// WRONG: differs

// RUN: plumb build %s -o %t.o --header %t.h && FileCheck %s --check-prefix=HEADER < %t.h
// HEADER: _mlir_ciface_scale({{.*}} *result, {{.*}} *arg0, int32_t arg1);

func.func @scale(%t: tensor<?xi32>, %factor: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %first = tensor.extract %t[%c0] : tensor<?xi32>
  %scaled = arith.muli %first, %factor : i32
  %r = tensor.insert %scaled into %t[%c0] : tensor<?xi32>
  return %r : tensor<?xi32>
}
