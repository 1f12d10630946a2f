// RUN: plumb opt %s --affine-data-copy-generate -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-data-copy-generate="generate-dma skip-non-unit-stride-loops" -o %t
// RUN: FileCheck %s --check-prefix=DMA < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-data-copy-generate="fast-mem-capacity=1 fast-mem-space=0" -o %t
// RUN: FileCheck %s --check-prefix=SMALL < %t
// RUN: plumb check %s %t --effort 0.2

// The gaps between the writes are read in, and only the span of the writes goes back.
// CHECK-LABEL: @strided
// CHECK:       memref.alloc() : memref<14xi32, 1>
// CHECK-NEXT:  affine.for %{{.*}} = 1 to 15
// CHECK:       affine.for %{{.*}} = 0 to 5
// CHECK:       affine.for %{{.*}} = 1 to 14
// CHECK:       memref.dealloc
func.func @strided(%A: memref<16xi32>) {
  affine.for %i = 0 to 5 {
    %a = affine.load %A[%i * 3 + 2] : memref<16xi32>
    affine.store %a, %A[%i * 3 + 1] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: @filled
// CHECK:       memref.alloc() : memref<20x30xi32, 1>
// CHECK-NOT:   affine.load
// CHECK:       affine.store %arg1
// SMALL-LABEL: @filled
// SMALL:       affine.for
// SMALL-NEXT:  memref.alloc() : memref<1x30xi32>
func.func @filled(%A: memref<22x30xi32>, %x: i32) {
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 30 {
      affine.store %x, %A[%i + 1, %j] : memref<22x30xi32>
    }
  }
  return
}

// CHECK-LABEL: @tiles
// CHECK:       memref.alloc(%{{.*}}) : memref<?xi32, 1>
// DMA-LABEL:   @tiles
// DMA:         affine.for {{.*}} step 4
// DMA:         memref.alloc() : memref<4xi32, 1>
// DMA:         affine.dma_start
// DMA-NEXT:    affine.dma_wait
func.func @tiles(%A: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  affine.for %t = 0 to %n step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%t)[%n] {
      %a = affine.load %A[%i] : memref<?xi32>
      %s = arith.muli %a, %a : i32
      memref.store %s, %A[%i] : memref<?xi32>
    }
  }
  return
}

// CHECK-LABEL: @two_ways_in
// CHECK-NOT:   memref.alloc
func.func @two_ways_in(%A: memref<8xi32>) {
  %V = memref.cast %A : memref<8xi32> to memref<?xi32>
  affine.for %i = 0 to 7 {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %V[%i + 1] : memref<?xi32>
  }
  return
}
