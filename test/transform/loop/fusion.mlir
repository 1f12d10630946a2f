// RUN: plumb opt %s --affine-loop-fusion --assume-no-overlap --mlir-print-local-scope | FileCheck %s
// RUN: plumb check %s --affine-loop-fusion --effort 0.2
// RUN: plumb opt %s --affine-loop-fusion="maximal mode=producer fast-mem-space=2 local-buf-threshold=1" --assume-no-overlap -o %t
// RUN: FileCheck %s --check-prefix=MAX < %t
// RUN: plumb check %s %t --assume-no-overlap --effort 0.2
// RUN: plumb opt %s --affine-loop-fusion --remarks 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHY

// CHECK-LABEL:   @dynamic_chain
// CHECK:         memref.alloc() : memref<1x1xi32>
// CHECK-COUNT-2: affine.for
// CHECK-NOT:     affine.{{for|if}}
// MAX:           memref<1x1xi32, 2>
func.func @dynamic_chain(%A: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xi32>
  %n = memref.dim %A, %c1 : memref<?x?xi32>
  %T = memref.alloc(%m, %n) : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      %s = arith.muli %a, %a : i32
      affine.store %s, %T[%i, %j] : memref<?x?xi32>
    }
  }
  %U = memref.alloc(%m, %n) : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %t = affine.load %T[%i, %j] : memref<?x?xi32>
      affine.store %t, %U[%i, %j] : memref<?x?xi32>
    }
  }
  memref.dealloc %T : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %u = affine.load %U[%i, %j] : memref<?x?xi32>
      affine.store %u, %A[%i, %j] : memref<?x?xi32>
    }
  }
  memref.dealloc %U : memref<?x?xi32>
  return
}

// The copy back trails the stencil by one turn, so two elements are live.
// CHECK-LABEL: @jacobi
// CHECK:       memref.alloca() : memref<2xi32>
// CHECK:       affine.for %{{.*}} = 0 to 9
// CHECK-NOT:   affine.for
func.func @jacobi(%A: memref<10xi32>) {
  %T = memref.alloca() : memref<10xi32>
  affine.for %i = 1 to 9 {
    %l = affine.load %A[%i - 1] : memref<10xi32>
    %r = affine.load %A[%i + 1] : memref<10xi32>
    %s = arith.addi %l, %r : i32
    affine.store %s, %T[%i] : memref<10xi32>
  }
  affine.for %i = 1 to 9 {
    %t = affine.load %T[%i] : memref<10xi32>
    affine.store %t, %A[%i] : memref<10xi32>
  }
  return
}

// CHECK-LABEL:   @transposed_and_backwards
// CHECK-COUNT-2: affine.for
// CHECK-NOT:     affine.for
func.func @transposed_and_backwards(%A: memref<3x5xi32>, %T: memref<3x5xi32>, %B: memref<5x3xi32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 5 {
      %a = affine.load %A[%i, %j] : memref<3x5xi32>
      affine.store %a, %T[%i, %j] : memref<3x5xi32>
    }
  }
  affine.for %j = 0 to 5 {
    affine.for %i = 0 to 3 {
      %t = affine.load %T[%i, 4 - %j] : memref<3x5xi32>
      affine.store %t, %B[%j, %i] : memref<5x3xi32>
    }
  }
  return
}

// CHECK-LABEL: @sibling_sums
// CHECK:       :2 = affine.for
// CHECK-NOT:   affine.for
// MAX-LABEL:   @sibling_sums
// MAX-COUNT-2: affine.for
func.func @sibling_sums(%A: memref<?xi32>, %B: memref<?xi32>, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %m = memref.dim %A, %c0 : memref<?xi32>
  %n = memref.dim %B, %c0 : memref<?xi32>
  %both = arith.minsi %m, %n : index
  %sum = affine.for %i = 0 to %m iter_args(%s = %x) -> i32 {
    %a = affine.load %A[%i] : memref<?xi32>
    %t = arith.addi %s, %a : i32
    affine.yield %t : i32
  }
  %twice = arith.addi %sum, %sum : i32
  %product = affine.for %i = 1 to %both iter_args(%s = %x) -> i32 {
    %a = affine.load %A[%i] : memref<?xi32>
    %t = arith.muli %s, %a : i32
    affine.yield %t : i32
  }
  return %twice, %product : i32, i32
}

// Each element is read eight times, so only `maximal` recomputes it.
// CHECK-LABEL:   @broadcast
// CHECK-COUNT-3: affine.for
// MAX-LABEL:     @broadcast
// MAX-NOT:       alloc
// MAX-COUNT-2:   affine.for
// MAX-NEXT:      affine.load
// MAX-NEXT:      arith.muli
// WHY:           cannot recompute the producer: that adds more work than compute-tolerance allows
func.func @broadcast(%A: memref<4xi32>, %B: memref<8x4xi32>) {
  %T = memref.alloc() : memref<4xi32>
  affine.for %j = 0 to 4 {
    %a = affine.load %A[%j] : memref<4xi32>
    %s = arith.muli %a, %a : i32
    affine.store %s, %T[%j] : memref<4xi32>
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      %t = affine.load %T[%j] : memref<4xi32>
      affine.store %t, %B[%i, %j] : memref<8x4xi32>
    }
  }
  memref.dealloc %T : memref<4xi32>
  return
}

// CHECK-LABEL:   @backwards_after_scan
// CHECK-COUNT-2: affine.for
// WHY:           cannot fuse: it would exchange two accesses
func.func @backwards_after_scan(%A: memref<8xi32>, %B: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %p = affine.load %A[%i - 1] : memref<8xi32>
    %a = affine.load %A[%i] : memref<8xi32>
    %s = arith.addi %p, %a : i32
    affine.store %s, %A[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %t = affine.load %A[7 - %i] : memref<8xi32>
    affine.store %t, %B[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @copy_between
// CHECK:       affine.for
// CHECK:       memref.copy
// CHECK:       affine.for
func.func @copy_between(%A: memref<4xi32>, %B: memref<8xi32>, %x: i32) {
  %T = memref.alloca() : memref<8xi32>
  affine.for %i = 0 to 8 {
    affine.store %x, %T[%i] : memref<8xi32>
  }
  %W = memref.subview %T[2] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  memref.copy %A, %W : memref<4xi32> to memref<4xi32, strided<[1], offset: 2>>
  affine.for %i = 0 to 8 {
    %t = affine.load %T[%i] : memref<8xi32>
    affine.store %t, %B[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @flatten
// CHECK-NOT:   alloc
// CHECK:       affine.for %{{.*}} = 0 to 12
// CHECK-NOT:   affine.{{for|if}}
func.func @flatten(%A: memref<4x5xi32>, %B: memref<12xi32>) {
  %T = memref.alloc() : memref<20xi32>
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 5 {
      %a = affine.load %A[%i, %j] : memref<4x5xi32>
      affine.store %a, %T[%i * 4 + %j + 1] : memref<20xi32>
    }
  }
  affine.for %k = 0 to 12 {
    %t = affine.load %T[%k + 6] : memref<20xi32>
    affine.store %t, %B[%k] : memref<12xi32>
  }
  memref.dealloc %T : memref<20xi32>
  return
}

// CHECK-LABEL:   @transposed_sibling
// CHECK-COUNT-2: affine.for
// CHECK-NOT:     affine.{{for|if}}
func.func @transposed_sibling(%A: memref<4x6xi32>, %B: memref<4x6xi32>, %C: memref<6x4xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %a = affine.load %A[%i, %j] : memref<4x6xi32>
      affine.store %a, %B[%i, %j] : memref<4x6xi32>
    }
  }
  affine.for %j = 0 to 6 {
    affine.for %i = 0 to 4 {
      %a = affine.load %A[%i, %j] : memref<4x6xi32>
      affine.store %a, %C[%j, %i] : memref<6x4xi32>
    }
  }
  return
}

// The first loop is shifted down by one, which must not wrap an end at the least index.
// CHECK-LABEL: @unrelated_ends
// CHECK:       affine.for
// CHECK-NOT:   affine.for
func.func private @unrelated_ends(%A: memref<2x8xi32>, %m: index, %n: index, %x: i32) {
  affine.for %i = 0 to %m {
    affine.store %x, %A[0, %i] : memref<2x8xi32>
  }
  affine.for %i = 0 to %n {
    %a = affine.load %A[0, %i + 1] : memref<2x8xi32>
    affine.store %a, %A[1, %i] : memref<2x8xi32>
  }
  return
}

func.func @least_end(%A: memref<2x8xi32>, %x: i32) {
  %least = arith.constant -9223372036854775808 : index
  %c3 = arith.constant 3 : index
  call @unrelated_ends(%A, %least, %c3, %x) : (memref<2x8xi32>, index, index, i32) -> ()
  return
}
