// External functions come from the given libraries, the runtime and the C library. Only what the
// entry reaches needs to exist, or to be compilable.
// RUN: split-file %s %t
// RUN: clang -shared -fPIC %t/twice.c -o %t/twice.so
// RUN: plumb run %t/calls.mlir -e root_of_twice 32 --shared-libs=libmlir_runner_utils.so,%t/twice.so \
// RUN:   | FileCheck %s --match-full-lines
// CHECK: mine: 4

// RUN: (! plumb run %t/calls.mlir -e root_of_twice 1; ! plumb run %t/calls.mlir -e bytes; \
// RUN:  ! plumb run %t/calls.mlir -e twice; ! plumb run %t/calls.mlir -e bytes --shared-libs=%t/absent.so) \
// RUN:   2>&1 | FileCheck %s --check-prefix=BAD
// BAD: calls.mlir:1:1: error: no library defines the external function 'twice'
// BAD: error: no library defines the external function 'printMemrefI8'
// BAD: note: it has a C interface
// BAD: error: cannot call @twice: it has no body
// BAD: error: cannot open a shared library: {{.*}}absent.so

//--- twice.c
#include <stdio.h>
double twice(double x) { return 2 * x; }
void printF64(double x) { printf("mine: %g", x); }

//--- calls.mlir
func.func private @twice(f64) -> f64
func.func private @cbrt(f64) -> f64
func.func private @printMemrefI8(memref<*xi8>)

func.func @root_of_twice(%x: f64) {
  %twice = func.constant @twice : (f64) -> f64
  %doubled = call_indirect %twice(%x) : (f64) -> f64
  %root = call @cbrt(%doubled) : (f64) -> f64
  vector.print %root : f64
  return
}

func.func @bytes(%a: memref<*xi8>) {
  call @printMemrefI8(%a) : (memref<*xi8>) -> ()
  return
}

func.func @cannot_be_lowered(%a: tensor<2xf32>) -> tensor<2xf32> {
  %sum = arith.addf %a, %a : tensor<2xf32>
  return %sum : tensor<2xf32>
}
