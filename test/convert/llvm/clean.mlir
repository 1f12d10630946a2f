// --lower-to-llvm leaves no descriptor, no repeated constant and no dead op for LLVM to clear up.
// RUN: plumb opt %s --lower-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @copy_column(
// CHECK-NEXT:    %[[C0:.*]] = llvm.mlir.constant(0 : i64)
// CHECK-NEXT:    %[[C8:.*]] = llvm.mlir.constant(8 : i64)
// CHECK-NEXT:    %[[C1:.*]] = llvm.mlir.constant(1 : i64)
// CHECK-NEXT:    llvm.br ^bb1(%[[C0]] : i64)
// CHECK-NEXT:  ^bb1(%[[I:.*]]: i64):
// CHECK-NEXT:    llvm.icmp "slt" %[[I]], %[[C8]]
// CHECK-NEXT:    llvm.cond_br
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    %[[ROW:.*]] = llvm.mul %[[I]], %[[C8]] overflow<nsw, nuw>
// CHECK-NEXT:    llvm.getelementptr inbounds|nuw %arg1[%[[ROW]]]
// CHECK-NEXT:    llvm.load
// CHECK-NEXT:    llvm.getelementptr inbounds|nuw %arg8[%[[I]]]
// CHECK-NEXT:    llvm.store
// CHECK-NEXT:    llvm.add %[[I]], %[[C1]] overflow<nsw>
// CHECK-NEXT:    llvm.br
// CHECK-NEXT:  ^bb3:
// CHECK-NEXT:    llvm.return
func.func @copy_column(%a: memref<8x8xf32>, %b: memref<?xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i, 0] : memref<8x8xf32>
    %unused = arith.mulf %x, %x : f32
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
