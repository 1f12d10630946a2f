// Operands that disagree on a size are undefined, even where no access is out of bounds.
// RUN: not plumb run %s --sanitize 2>&1 | FileCheck %s

func.func @copy(%from: memref<?xi32>, %to: memref<?xi32>) {
  // CHECK: sizes.mlir:[[@LINE+1]]:3: error: {{.*}}has the sizes [3] where the loops have [2]
  linalg.copy ins(%from : memref<?xi32>) outs(%to : memref<?xi32>)
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %from = memref.alloca(%two) : memref<?xi32>
  %to = memref.alloca(%three) : memref<?xi32>
  call @copy(%from, %to) : (memref<?xi32>, memref<?xi32>) -> ()
  return
}
