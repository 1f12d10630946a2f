// RUN: plumb opt %s --affine-pipeline-data-transfer --assume-no-overlap --remarks \
// RUN:   --mlir-print-local-scope -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-pipeline-data-transfer -o %t.guarded
// RUN: FileCheck %s --check-prefix=GUARD < %t.guarded
// RUN: mlir-opt %t.guarded -o /dev/null
// RUN: plumb check --effort 0.2 %s %t.guarded

// GUARD: func.func private @plain_apart(
// CHECK-LABEL: func.func @plain(
// CHECK:         %[[BUF:.*]] = memref.alloc() : memref<2x4xi32, 1>
// CHECK-NEXT:    %[[TAG:.*]] = memref.alloc() : memref<2x1xi32>
// CHECK-NEXT:    affine.dma_start %{{.*}}[4], %[[BUF]][1, 0], %[[TAG]][1, 0]
// CHECK-NEXT:    affine.for %[[T:.*]] = 1 to 4
// CHECK-NEXT:      affine.if affine_set<(d0) : (-d0 + 2 >= 0)>(%[[T]])
// CHECK-NEXT:        affine.dma_start %{{.*}}[%[[T]] * 4 + 4], %[[BUF]][(%[[T]] + 1) mod 2, 0]
// CHECK-NEXT:      }
// CHECK-NEXT:      affine.dma_wait %[[TAG]][%[[T]] mod 2, 0]
// CHECK-NEXT:      affine.load %[[BUF]][%[[T]] mod 2, 1]
func.func @plain(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 1 to 4 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return
}

// An unknown number of turns, a step, a carried value, and a shared apply.
// CHECK-LABEL: func.func @carries(
// CHECK:         affine.if
// CHECK:           affine.dma_start
// CHECK:         affine.for
// CHECK:           affine.if
// CHECK:             affine.dma_start
func.func @carries(%a: memref<16xi32>, %b: memref<16xi32>, %n: index) -> i32 {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  %zero = arith.constant 0 : i32
  %sum = affine.for %t = 1 to min affine_map<(n) -> (n, 12)>(%n) step 3 iter_args(%s = %zero) -> i32 {
    %at = affine.apply affine_map<(t) -> (t + 1)>(%t)
    affine.dma_start %a[%at], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[3] : memref<4xi32, 1>
    affine.store %s, %b[%at] : memref<16xi32>
    %next = arith.addi %s, %x : i32
    affine.yield %next : i32
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return %sum : i32
}

// CHECK-LABEL: func.func @allocated_inside(
// CHECK:         memref.alloc() : memref<2x4xi32, 1>
// CHECK:         affine.for
// CHECK:         }
// CHECK:         affine.store
// CHECK-NEXT:    }
// CHECK-NEXT:    memref.dealloc
func.func @allocated_inside(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  affine.for %t = 0 to 4 {
    %buf = memref.alloc() : memref<4xi32, 1>
    %tag = memref.alloc() : memref<1xi32>
    %at = affine.apply affine_map<(t) -> (t mod 2)>(%t)
    %some = affine.apply affine_map<(t) -> (t + 2)>(%at)
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %some : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %some : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
    memref.dealloc %tag : memref<1xi32>
    memref.dealloc %buf : memref<4xi32, 1>
  }
  return
}

// CHECK-LABEL: func.func @partly_filled(
// CHECK:         memref.alloc() : memref<2x5xi32, 1>
func.func @partly_filled(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<5xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<5xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<5xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<5xi32, 1>
  return
}

// CHECK-LABEL: func.func @keeps_state(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: its buffer may carry values
func.func @keeps_state(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<5xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<5xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    affine.if affine_set<(t) : (t == 0)>(%t) {
      %first = affine.load %buf[0] : memref<5xi32, 1>
      affine.store %first, %buf[4] : memref<5xi32, 1>
    }
    %x = affine.load %buf[4] : memref<5xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<5xi32, 1>
  return
}

// CHECK-LABEL: func.func @sliding(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: its buffer may carry values
func.func @sliding(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<8xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %a[%t * 4], %buf[%t], %tag[0], %c4 : memref<16xi32>, memref<8xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<8xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<8xi32, 1>
  return
}

// CHECK-LABEL: func.func @writes_source(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer:
func.func @writes_source(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %a[%t + 5] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return
}

// CHECK-LABEL: func.func @used_afterwards(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: its buffer or tag is used
func.func @used_afterwards(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  %y = affine.load %buf[0] : memref<4xi32, 1>
  affine.store %y, %b[9] : memref<16xi32>
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return
}

// CHECK-LABEL: func.func @reads_last_turn(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: its buffer or tag is used
func.func @reads_last_turn(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 4 {
    %y = affine.load %buf[0] : memref<4xi32, 1>
    affine.store %y, %b[9] : memref<16xi32>
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return
}

// CHECK-LABEL: func.func @one_turn(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: its loop has no second turn
func.func @one_turn(%a: memref<16xi32>, %b: memref<16xi32>) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %t = 0 to 1 {
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    %x = affine.load %buf[1] : memref<4xi32, 1>
    affine.store %x, %b[%t] : memref<16xi32>
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xi32, 1>
  return
}

// The assertion is what keeps the last transfer from running out of bounds.
// CHECK-LABEL: func.func @asserts(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer
func.func @asserts(%a: memref<16xi32> {llvm.noalias}, %n: index) {
  %c4 = arith.constant 4 : index
  %buf = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %t = 0 to %n {
    %inside = arith.cmpi slt, %t, %c4 : index
    cf.assert %inside, "past the end"
    affine.dma_start %a[%t * 4], %buf[0], %tag[0], %c4 : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
  }
  return
}

// The last tile is partial, so the count is computed again for the next turn.
// CHECK-LABEL: func.func @partial_tile(
// CHECK:         affine.for
// CHECK-NEXT:      affine.if
// CHECK-NEXT:        affine.apply
// CHECK-NEXT:        %[[COUNT:.*]] = affine.min
// CHECK-NEXT:        affine.dma_start {{.*}}, %[[COUNT]] :
func.func @partial_tile(%a: memref<10xi32>, %b: memref<10xi32>) {
  affine.for %t = 0 to 10 step 4 {
    %buf = memref.alloca() : memref<4xi32, 1>
    %tag = memref.alloca() : memref<1xi32>
    %count = affine.min affine_map<(t) -> (4, 10 - t)>(%t)
    affine.dma_start %a[%t], %buf[0], %tag[0], %count : memref<10xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    affine.for %i = 0 to min affine_map<(t) -> (4, 10 - t)>(%t) {
      %x = affine.load %buf[%i] : memref<4xi32, 1>
      affine.store %x, %b[%t + %i] : memref<10xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @loaded_count(
// CHECK-NOT:     memref<2x
// WHY: remark: {{.*}} cannot pipeline this transfer: an operand cannot be computed a turn early
func.func @loaded_count(%a: memref<16xi32>) {
  %counts = memref.alloca() : memref<index>
  affine.for %t = 0 to 4 {
    %buf = memref.alloca() : memref<4xi32, 1>
    %tag = memref.alloca() : memref<1xi32>
    affine.store %t, %counts[] : memref<index>
    %count = affine.load %counts[] : memref<index>
    affine.dma_start %a[%t], %buf[0], %tag[0], %count : memref<16xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}
