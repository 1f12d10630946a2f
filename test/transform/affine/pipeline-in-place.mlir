// A loop may write the source of its transfers, but not where a later one reads.
// RUN: plumb opt %s --affine-pipeline-data-transfer -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.2

// Each turn writes what it has fetched.
// CHECK-LABEL: @own_block
// CHECK:       memref<2x4xi32, 1>
func.func @own_block(%m: memref<20xi32>) {
  %count = arith.constant 4 : index
  %fast = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %m[%t * 4], %fast[0], %tag[0], %count
      : memref<20xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %x = affine.load %fast[3] : memref<4xi32, 1>
    %y = arith.muli %x, %x : i32
    affine.store %y, %m[%t * 4] : memref<20xi32>
  }
  return
}

// Each turn writes the last element of the next transfer.
// CHECK-LABEL: @next_block
// CHECK-NOT:   memref<2x4xi32, 1>
func.func @next_block(%m: memref<20xi32>) {
  %count = arith.constant 4 : index
  %fast = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %m[%t * 4], %fast[0], %tag[0], %count
      : memref<20xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %x = affine.load %fast[3] : memref<4xi32, 1>
    %y = arith.muli %x, %x : i32
    affine.store %y, %m[%t * 4 + 7] : memref<20xi32>
  }
  return
}

// A transfer is two whole rows.
// CHECK-LABEL: @own_rows
// CHECK:       memref<2x4xi32, 1>
func.func @own_rows(%m: memref<10x2xi32>) {
  %count = arith.constant 4 : index
  %fast = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %m[%t * 2, 0], %fast[0], %tag[0], %count
      : memref<10x2xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %x = affine.load %fast[3] : memref<4xi32, 1>
    %y = arith.muli %x, %x : i32
    affine.store %y, %m[%t * 2 + 1, 1] : memref<10x2xi32>
  }
  return
}

// A transfer runs on into the next row.
// CHECK-LABEL: @across_rows
// CHECK-NOT:   memref<2x4xi32, 1>
func.func @across_rows(%m: memref<6x4xi32>) {
  %count = arith.constant 4 : index
  %fast = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %m[%t, 2], %fast[0], %tag[0], %count
      : memref<6x4xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %x = affine.load %fast[3] : memref<4xi32, 1>
    %y = arith.muli %x, %x : i32
    affine.store %y, %m[%t + 2, 1] : memref<6x4xi32>
  }
  return
}
