// RUN: plumb opt %s --lower-affine -o %t
// RUN: FileCheck %s --implicit-check-not=affine. < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb run %t | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: func.func @loops(
// CHECK:         arith.maxsi
// CHECK:         arith.minsi
// CHECK:         scf.for {{.*}} iter_args
// CHECK:           scf.if
func.func @loops(%n: index) -> index {
  %zero = arith.constant 0 : index
  %sum = affine.for %i = max affine_map<()[s0] -> (-s0, -3)>()[%n]
      to min affine_map<()[s0] -> (s0, 100)>()[%n] step 2 iter_args(%so_far = %zero) -> index {
    %next = affine.if affine_set<(d0) : (d0 mod 3 == 0, d0 >= 0)>(%i) -> index {
      affine.yield %so_far : index
    } else {
      %more = arith.addi %so_far, %i : index
      affine.yield %more : index
    }
    affine.yield %next : index
  }
  return %sum : index
}

// CHECK-LABEL: func.func @reductions(
// CHECK:         scf.parallel
// CHECK:           scf.reduce(
// CHECK:         scf.parallel
func.func @reductions(%n: index) {
  %0:3 = affine.parallel (%i, %j) = (1, max(0, symbol(%n) - 2)) to (6, min(symbol(%n), 20))
      step (2, 1) reduce ("addi", "muli", "assign") -> (i32, i32, index) {
    %x = arith.index_cast %i : index to i32
    %y = arith.index_cast %j : index to i32
    affine.yield %y, %x, %n : i32, i32, index
  }
  vector.print %0#0 : i32
  vector.print %0#1 : i32
  vector.print %0#2 : index
  affine.parallel () = () to () {
    vector.print %n : index
  }
  return
}

// CHECK-LABEL: func.func @memory(
// CHECK:         memref.store
// CHECK:         memref.prefetch {{.*}}, read, locality<2>, data
// CHECK:         memref.dma_start
// CHECK:         memref.dma_wait
// CHECK:         memref.load
func.func @memory() -> index {
  %two = arith.constant 2 : index
  %A = memref.alloca() : memref<2x4xindex>
  %B = memref.alloca() : memref<4xindex>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.store %i, %A[%i floordiv 4, %i mod 4] : memref<2x4xindex>
  }
  affine.prefetch %A[1, 0], read, locality<2>, data : memref<2x4xindex>
  affine.dma_start %A[%two - 1, %two], %B[%two - 1], %tag[0], %two : memref<2x4xindex>, memref<4xindex>, memref<1xi32>
  affine.dma_wait %tag[0], %two : memref<1xi32>
  %0 = affine.load %B[symbol(%two)] : memref<4xindex>
  return %0 : index
}

// OUT:      9
// OUT-NEXT: 51
// OUT-NEXT: 225
// OUT-NEXT: 10
// OUT-NEXT: 10
// OUT-NEXT: 7
func.func @main() {
  %ten = arith.constant 10 : index
  %0 = call @loops(%ten) : (index) -> index
  vector.print %0 : index
  call @reductions(%ten) : (index) -> ()
  %1 = call @memory() : () -> index
  vector.print %1 : index
  return
}
