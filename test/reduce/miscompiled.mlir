// MLIR 22 fuses the stencil with the loop that copies it back. All else in the file can go.
// RUN: plumb-generate --style control 1-3 | cat - %s > %t.mlir
// RUN: plumb reduce %t.mlir -e kernel --tool 'mlir-opt --affine-loop-fusion' -o %t.small 2> %t.log
// RUN: FileCheck %s --input-file %t.small
// RUN: FileCheck %s --input-file %t.log --check-prefix=LOG
// RUN: not plumb check %t.small --tool 'mlir-opt --affine-loop-fusion' | grep differs

// LOG: Keeping this fault: @kernel gives other values after the rewrite
// LOG-NEXT: Reduced from {{[0-9]+}} lines to 13 in

// CHECK-NOT: func.func
// CHECK: func.func @kernel(%{{[^ ]*}}: memref<{{[2-4]}}xi32>, %{{[^ ]*}}: memref<{{[2-4]}}xi32>) {
// CHECK-NOT: func.func
func.func @kernel(%a: memref<40xi32>, %t: memref<40xi32>, %m: memref<6x6xf32>, %x: f32) -> f32 {
  %sum = affine.for %i = 0 to 6 iter_args(%s = %x) -> f32 {
    %v = affine.load %m[%i, %i] : memref<6x6xf32>
    %next = arith.addf %s, %v : f32
    affine.yield %next : f32
  }
  affine.for %i = 1 to 39 {
    %l = affine.load %a[%i - 1] : memref<40xi32>
    %r = affine.load %a[%i + 1] : memref<40xi32>
    %s = arith.addi %l, %r : i32
    affine.store %s, %t[%i] : memref<40xi32>
  }
  affine.for %i = 1 to 39 {
    %v = affine.load %t[%i] : memref<40xi32>
    affine.store %v, %a[%i] : memref<40xi32>
  }
  return %sum : f32
}
