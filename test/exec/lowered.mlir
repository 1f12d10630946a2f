// Functions of the llvm dialect, whoever lowered them.
// RUN: split-file %s %t
// RUN: mlir-opt %t/source.mlir --convert-to-llvm --reconcile-unrealized-casts -o %t/mlir.mlir
// RUN: plumb run %t/mlir.mlir '[1, 2]' 5 --signature '(memref<2xf32>, f32) -> (f32, memref<2xf32>)' \
// RUN:   | FileCheck %s --check-prefix=SWAP --match-full-lines
// RUN: mlir-opt %t/source.mlir --convert-func-to-llvm=use-bare-ptr-memref-call-conv \
// RUN:   --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | plumb run - '[1, 2]' 5 --signature '(memref<2xf32>, f32) -> (f32, memref<2xf32>)' \
// RUN:   | FileCheck %s --check-prefix=SWAP --match-full-lines
// SWAP:      2
// SWAP-NEXT: [1, 5]
// SWAP-NEXT: %arg0 = [1, 5]

// RUN: not plumb run %t/mlir.mlir 2>&1 | FileCheck %s --check-prefix=POINTER
// POINTER: error: cannot call @swap: it takes a pointer, so it needs the signature
// RUN: not plumb run %t/mlir.mlir --signature '(memref<2xf32>, i32) -> (f32, memref<2xf32>)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER
// OTHER: error: @swap has type {{.*}}, which is not a lowering of (memref<2xf32>, i32)

// RUN: plumb run %t/aggregates.mlir 1 2.5 3.5 | FileCheck %s --check-prefix=MEMBERS --match-full-lines
// MEMBERS:      3.5
// MEMBERS-NEXT: 1
// MEMBERS-NEXT: 0

//--- source.mlir
func.func @swap(%a: memref<2xf32>, %x: f32) -> (f32, memref<2xf32>) {
  %c1 = arith.constant 1 : index
  %old = memref.load %a[%c1] : memref<2xf32>
  memref.store %x, %a[%c1] : memref<2xf32>
  return %old, %a : f32, memref<2xf32>
}

//--- aggregates.mlir
!in = !llvm.struct<(i8, array<2 x f64>)>
!out = !llvm.struct<(f64, i8, ptr)>
llvm.func fastcc @members(%in: !in) -> !out {
  %byte = llvm.extractvalue %in[0] : !in
  %last = llvm.extractvalue %in[1, 1] : !in
  %0 = llvm.mlir.zero : !out
  %1 = llvm.insertvalue %last, %0[0] : !out
  %2 = llvm.insertvalue %byte, %1[1] : !out
  llvm.return %2 : !out
}
