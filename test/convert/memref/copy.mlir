// RUN: plumb opt %s --lower-to-llvm | FileCheck %s --implicit-check-not=memrefCopy
// RUN: plumb run %s -e contiguous '[1,2,3,4,5]' | FileCheck %s --check-prefix=OVERLAP
// RUN: plumb run %s -e transposed '[[1,2,3],[4,5,6]]' 0:3x2 | FileCheck %s --check-prefix=TURNED
// RUN: plumb run %s -e half_ranked '[[1,2,3],[4,5,6]]' 0:3x2 | FileCheck %s --check-prefix=TURNED
// RUN: plumb run %s -e unranked '[[[1,2,3],[4,5,6]],[[7,8,9],[10,11,12]]]' 0:3x2x2 \
// RUN:   | FileCheck %s --check-prefix=CUBE
// RUN: plumb run %s -e unranked_scalar 7 | FileCheck %s --check-prefix=SCALAR --match-full-lines
// RUN: plumb run %s -e dma '[[1,2,3],[4,5,6]]' 0:6 | FileCheck %s --check-prefix=DMA
// RUN: plumb run %s -e gather '[[1,2,3],[4,5,6],[7,8,9]]' | FileCheck %s --check-prefix=GATHER

// CHECK-LABEL: llvm.func @contiguous(
// CHECK:         llvm.intr.memmove
// OVERLAP: [1, 1, 2, 3, 4]
func.func @contiguous(%a: memref<5xi32>) {
  %low = memref.subview %a[0] [4] [1] : memref<5xi32> to memref<4xi32, strided<[1]>>
  %high = memref.subview %a[1] [4] [1] : memref<5xi32> to memref<4xi32, strided<[1], offset: 1>>
  memref.copy %low, %high : memref<4xi32, strided<[1]>> to memref<4xi32, strided<[1], offset: 1>>
  return
}

// CHECK-LABEL: llvm.func @transposed(
// CHECK-NOT:     llvm.intr.memmove
// CHECK:         llvm.return
// TURNED{LITERAL}: [[1, 4], [2, 5], [3, 6]]
func.func @transposed(%a: memref<?x?xi32>, %b: memref<3x2xi32>) {
  %t = memref.transpose %a (i, j) -> (j, i) : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
  memref.copy %t, %b : memref<?x?xi32, strided<[1, ?]>> to memref<3x2xi32>
  return
}

#columns = affine_map<(i, j) -> (j, i)>
func.func @half_ranked(%a: memref<2x3xi32>, %b: memref<3x2xi32>) {
  %t = memref.transpose %a (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %between = memref.alloca() : memref<3x2xi32, #columns>
  memref.copy %t, %between : memref<3x2xi32, strided<[1, 3]>> to memref<3x2xi32, #columns>
  %u = memref.cast %between : memref<3x2xi32, #columns> to memref<*xi32>
  memref.copy %u, %b : memref<*xi32> to memref<3x2xi32>
  return
}

func.func private @copy(%from: memref<*xi32>, %to: memref<*xi32>) {
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  return
}

// CUBE{LITERAL}: [[[1, 4], [7, 10]], [[2, 5], [8, 11]], [[3, 6], [9, 12]]]
func.func @unranked(%a: memref<2x2x3xi32>, %b: memref<3x2x2xi32>) {
  %t = memref.transpose %a (i, j, k) -> (k, i, j)
      : memref<2x2x3xi32> to memref<3x2x2xi32, strided<[1, 6, 3]>>
  %from = memref.cast %t : memref<3x2x2xi32, strided<[1, 6, 3]>> to memref<*xi32>
  %to = memref.cast %b : memref<3x2x2xi32> to memref<*xi32>
  call @copy(%from, %to) : (memref<*xi32>, memref<*xi32>) -> ()
  return
}

// SCALAR: 7
func.func @unranked_scalar(%x: i32) -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %from = memref.cast %a : memref<i32> to memref<*xi32>
  %to = memref.cast %b : memref<i32> to memref<*xi32>
  call @copy(%from, %to) : (memref<*xi32>, memref<*xi32>) -> ()
  %y = memref.load %b[] : memref<i32>
  return %y : i32
}

// A transfer goes in row-major order, also where the layout does not.
// DMA: [0, 4, 2, 5, 3, 0]
func.func @dma(%a: memref<2x3xi32>, %b: memref<6xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %tag = memref.alloca() : memref<i32>
  %t = memref.transpose %a (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  memref.dma_start %t[%c0, %c1], %b[%c1], %c4, %tag[]
      : memref<3x2xi32, strided<[1, 3]>>, memref<6xi32>, memref<i32>
  memref.dma_wait %tag[], %c4 : memref<i32>
  return
}

// The stride is that of the slower memory, going out and coming back. The last chunk is short.
// GATHER{LITERAL}: [[2, 3, 3], [5, 6, 6], [8, 8, 9]]
func.func @gather(%a: memref<3x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %tag = memref.alloca() : memref<i32>
  %fast = memref.alloca() : memref<5xi32, 1>
  memref.dma_start %a[%c0, %c1], %fast[%c0], %c5, %tag[], %c3, %c2
      : memref<3x3xi32>, memref<5xi32, 1>, memref<i32>
  memref.dma_start %fast[%c0], %a[%c0, %c0], %c5, %tag[], %c3, %c2
      : memref<5xi32, 1>, memref<3x3xi32>, memref<i32>
  return
}
