// RUN: plumb opt %s --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb run %t -e past_row | FileCheck %s --check-prefix=ROW
// RUN: plumb run %t -e repeated '[1, 2, 3]' 0 | FileCheck %s --check-prefix=REPEATED

// A buffer whose address is taken lasts to the end of its block.
// CHECK-LABEL: @address(
// CHECK:         llvm.store
// CHECK-NEXT:    llvm.call @read
// CHECK-NEXT:    memref.dealloc
llvm.func @read(!llvm.ptr) -> f32
func.func @address(%x: f32, %cell: !llvm.ptr) -> f32 {
  %t = tensor.splat %x : tensor<4xf32>
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %start = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  %bits = arith.index_cast %start : index to i64
  llvm.store %bits, %cell : i64, !llvm.ptr
  %r = llvm.call @read(%cell) : (!llvm.ptr) -> f32
  return %r : f32
}

// CHECK-LABEL: @returned_address(
// CHECK-NOT:     memref.dealloc
// CHECK:         return
func.func @returned_address(%x: f32) -> i64 {
  %t = tensor.splat %x : tensor<4xf32>
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  %start = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
  %bits = arith.index_cast %start : index to i64
  return %bits : i64
}

// CHECK-LABEL: @never_yields(
// CHECK-NEXT:    scf.execute_region -> memref<4xf32>
func.func @never_yields() -> tensor<4xf32> {
  %r = scf.execute_region -> tensor<4xf32> { ub.unreachable }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @scatter_without_result(
// CHECK-NEXT:    return
func.func @scatter_without_result(%t: tensor<4xi32>, %i: index, %v: vector<2xi32>, %m: vector<2xi1>) {
  vector.scatter %t[%i][%v], %m, %v : tensor<4xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32>
  return
}

// An offset past the row reaches the next row of the slice, not the rest of its source's.
// ROW: [2, 4]
func.func @past_row() -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %whole = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %part = tensor.extract_slice %whole[0, 0] [2, 2] [1, 1] : tensor<2x3xi32> to tensor<2x2xi32>
  %offsets = arith.constant dense<[1, 2]> : vector<2xi32>
  %all = arith.constant dense<true> : vector<2xi1>
  %r = vector.gather %part[%c0, %c0][%offsets], %all, %offsets
      : tensor<2x2xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

// With a stride of 0, the elements of a slice cannot be updated where they are.
// REPEATED: [3, 4, 5]
func.func @repeated(%t: tensor<3xi32>, %stride: index) -> tensor<3xi32> {
  %own = arith.addi %t, %t : tensor<3xi32>
  %first = tensor.extract_slice %own[0] [3] [%stride] : tensor<3xi32> to tensor<3xi32>
  %r = linalg.add ins(%first, %t : tensor<3xi32>, tensor<3xi32>)
                  outs(%first : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @scatter_into_argument(
// CHECK:         memref.copy %arg1
// CHECK-NOT:     tensor
func.func @scatter_into_argument(%x: tensor<2xi32>, %t: tensor<4xi32>, %at: tensor<2x1xindex>)
    -> tensor<4xi32> {
  %r = tensor.scatter %x into %t[%at] scatter_dims([0]) unique
      : (tensor<2xi32>, tensor<4xi32>, tensor<2x1xindex>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
