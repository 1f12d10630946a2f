// Values and blocks get the names that MLIR gives them.
// RUN: plumb opt %s --allow-unregistered-dialect > %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %s --allow-unregistered-dialect | diff - %t
// RUN: plumb opt %s --allow-unregistered-dialect --mlir-print-op-generic > %t
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-op-generic | diff - %t

// Names at the top are taken in every function.
// CHECK: %c1 = arith.constant 1 : index
%top = arith.constant 1 : index
%numbered = "t.one"() : () -> i32

// CHECK-LABEL: func.func @nested(%arg0: i1, %arg1: memref<2x3xf32>)
func.func @nested(%c: i1, %m: memref<2x3xf32>) {
  // CHECK-NEXT: %c1_0 = arith.constant 1 : index
  %a = arith.constant 1 : index
  // A region is named after all of the region around it, and its neighbour starts afresh.
  // CHECK:      %c1_2 = arith.constant 1 : index
  // CHECK:      } else {
  // CHECK-NEXT: %c1_2 = arith.constant 1 : index
  scf.if %c {
    %b = arith.constant 1 : index
  } else {
    %b = arith.constant 1 : index
  }
  // CHECK: %c1_1 = arith.constant 1 : index
  %d = arith.constant 1 : index
  // CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 =
  // CHECK-NEXT: %1:2 = "t.two"(%sizes#1, %offset)
  %r:6 = memref.extract_strided_metadata %m : memref<2x3xf32> -> memref<f32>, index, index, index, index, index
  %x, %y = "t.two"(%r#3, %r#1) : (index, index) -> (i1, i1)
  return
}

// CHECK-LABEL: func.func @blocks(
// CHECK: ^bb1(%1: i1): // 3 preds: ^bb0, ^bb0, ^bb1
// CHECK: ^bb2: // pred: ^bb1
// CHECK: ^bb3: // no predecessors
func.func @blocks(%c: i1) {
  cf.cond_br %c, ^loop(%c : i1), ^loop(%c : i1)
^loop(%x: i1):
  cf.cond_br %x, ^loop(%x : i1), ^exit
^exit:
  return
^dead:
  return
}
