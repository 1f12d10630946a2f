// Every op prints as MLIR prints it, in both forms, and reads back.
// RUN: plumb opt %s -o %t && mlir-opt %s | diff -B - %t
// RUN: plumb opt %s --mlir-print-op-generic -o %t.generic
// RUN: mlir-opt %s --mlir-print-op-generic | diff -B - %t.generic
// RUN: plumb opt %t.generic | diff - %t

#four = 4 : index

func.func @arithmetic(%i: index, %n: index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0 + 1)>(%i)[%n] {note}
  %1 = affine.apply affine_map<() -> (1)>()
  %2 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%i)[%n]
  %3 = affine.max affine_map<(d0)[s0] -> (d0, s0)>(%i, %n)
  %4 = affine.linearize_index disjoint [%i, %i] by (%n, 4) {note} : index
  %5 = affine.linearize_index [%i, %i] by (4) : index
  %6:2 = affine.delinearize_index %i into (%n, 4) : index, index
  %7:3 = affine.delinearize_index %i into (%n, 4) : index, index, index
  return
}

func.func @control(%n: index, %x: f32) {
  affine.for %i = -3 to %n step 2 {
    %0 = affine.for %j = max affine_map<(d0) -> (d0, 0)>(%i) to min affine_map<()[s0] -> (s0, 9)>()[%n]
        iter_args(%sum = %x) -> f32 {
      affine.yield %sum : f32
    } {note}
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to affine_map<()[s0] -> (4)>()[%n] {
    }
    %1:2 = affine.parallel (%a, %b) = (max(0, %i), 1) to (min(10, symbol(%n), %i), %i + 1)
        step (2, 1) reduce ("addf", "assign") -> (f32, index) {
      affine.yield %x, %a : f32, index
    } {note}
    affine.parallel () = () to () {
    }
    affine.if affine_set<(d0)[s0] : (d0 >= s0, d0 == 4)>(%i)[%n] {
    } else {
    } {note}
    affine.if affine_set<(d0) : (d0 <= 3)>(%i) {
    }
    %2 = affine.if affine_set<() : ()>() -> f32 {
      affine.yield %x : f32
    } else {
      affine.yield %x : f32
    }
  }
  affine.for %i = 0 to #four step #four {
  }
  return
}

func.func @memory(%A: memref<8x8xf32>, %tag: memref<1xi32>, %cell: memref<f32>, %n: index) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %A[%i + 1, symbol(%n) - %i] {note} : memref<8x8xf32>
    affine.store %0, %cell[] : memref<f32>
    %1 = affine.vector_load %A[%i, %i mod 2] : memref<8x8xf32>, vector<4xf32>
    affine.vector_store %1, %A[0, %n] : memref<8x8xf32>, vector<4xf32>
    affine.prefetch %A[%i, 1], write, locality<3>, data {note} : memref<8x8xf32>
    affine.dma_start %A[%i, 0], %A[0, symbol(%n)], %tag[0], %n, : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
    affine.dma_start %A[%i, 0], %A[0, 0], %tag[0], %n, %n, %n : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
    affine.dma_wait %tag[%i mod 1], %n : memref<1xi32>
  }
  return
}

func.func @computed_symbols_and_dimensions(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %zero = arith.constant 0 : index
    %twice = arith.addi %n, %n : index
    %buffer = memref.alloc(%twice) : memref<?xf32>
    %size = memref.dim %buffer, %zero : memref<?xf32>
    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %digits:2 = affine.delinearize_index %next into (4) : index, index
    %0 = affine.load %A[%digits#1 + symbol(%size) + symbol(%twice)] : memref<?xf32>
  }
  return
}

// What construction simplifies, and what it leaves.
func.func private @maps() attributes {
  sums = affine_map<(d0, d1)[s0] -> (4 + d0, s0 + d1, d1 + d0, d0 + 2 + d1 + 3, d0 * 2 + d0, d0 - d0)>,
  products = affine_map<(d0)[s0, s1] -> (2 * d0 * 3, s0 * d0, d0 * 2 * s0, s1 * s0, d0 * 0)>,
  quotients = affine_map<(d0, d1) -> ((d0 * 8) floordiv 4, (d0 * 4 + d1) floordiv 4, (d0 * 4 + d1) ceildiv 4, -7 floordiv 2, d0 floordiv 0)>,
  remainders = affine_map<(d0, d1)[s0] -> ((d0 * 4 + d1) mod 2, d0 mod 8 mod 4, d0 - (d0 floordiv 3) * 3, d0 - (d0 floordiv s0) * s0, -7 mod 2)>
}

// The size of a tensor from outside the loops is a symbol, wherever it is asked for.
// CHECK-LABEL: @tensor_size_as_symbol(
// CHECK:         affine.for %{{.*}} = 0 to %dim
func.func @tensor_size_as_symbol(%t: tensor<?xf32>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %n = tensor.dim %t, %zero : tensor<?xf32>
    affine.for %j = 0 to %n {
    }
  }
  return
}
