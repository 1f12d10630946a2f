// Every op reads and prints as in MLIR, in both forms.
// RUN: mlir-opt %s -o %t.expected
// RUN: plumb opt %s | diff -B - %t.expected
// RUN: plumb opt %s --mlir-print-op-generic | plumb opt | diff -B - %t.expected
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: plumb opt %s --mlir-print-op-generic | diff -B - %t.generic

memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]> {alignment = 64}
memref.global "public" @scratch : memref<2x2xi8> = uninitialized
memref.global @elsewhere : memref<i32, 3>

func.func @allocation(%n: index) -> index {
  %a = memref.alloc(%n) {alignment = 32} : memref<4x?xf32>
  %b = memref.alloca()[%n] : memref<4xf32, strided<[?]>>
  %c = memref.alloc() : memref<4xf32>
  %d = memref.realloc %c(%n) : memref<4xf32> to memref<?xf32>
  %e = memref.realloc %d {alignment = 8} : memref<?xf32> to memref<2xf32>
  %g = memref.get_global @table : memref<2xf32>
  memref.dealloc %a : memref<4x?xf32>
  memref.alloca_scope {
  }
  %r = memref.alloca_scope -> index {
    memref.alloca_scope.return %n : index
  } {note}
  return %r : index
}

func.func @access(%a: memref<4x4xf32>, %u: memref<*xf32>, %tag: memref<i32>, %i: index) {
  %x = memref.load %a[%i, %i] {nontemporal = true} : memref<4x4xf32>
  %y = memref.load %a[%i, %i] {nontemporal = false, alignment = 4} : memref<4x4xf32>
  memref.store %x, %a[%i, %i] : memref<4x4xf32>
  memref.copy %a, %u : memref<4x4xf32> to memref<*xf32>
  %old = memref.atomic_rmw maximumf %x, %a[%i, %i] : (f32, memref<4x4xf32>) -> f32
  %older = memref.generic_atomic_rmw %a[%i, %i] : memref<4x4xf32> {
  ^bb0(%now: f32):
    memref.atomic_yield %now : f32
  }
  memref.prefetch %a[%i, %i], write, locality<2>, instr : memref<4x4xf32>
  memref.dma_start %a[%i, %i], %a[%i, %i], %i, %tag[], %i, %i
      : memref<4x4xf32>, memref<4x4xf32>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  %size = memref.dim %u, %i : memref<*xf32>
  %rank = memref.rank %u : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %u : memref<*xf32> -> index
  %parts:6 = memref.extract_strided_metadata %a
      : memref<4x4xf32> -> memref<f32>, index, index, index, index, index
  %scalar:2 = memref.extract_strided_metadata %tag : memref<i32> -> memref<i32>, index
  return
}

func.func @views(%a: memref<4x?xf32>, %bytes: memref<64xi8>, %shape: memref<1xi32>, %i: index) {
  %0 = memref.cast %a : memref<4x?xf32> to memref<*xf32>
  %1 = memref.memory_space_cast %a : memref<4x?xf32> to memref<4x?xf32, 1>
  %2 = memref.assume_alignment %a, 16 : memref<4x?xf32>
  %3:2 = memref.distinct_objects %a, %bytes : memref<4x?xf32>, memref<64xi8>
  %4 = memref.subview %a[1, %i] [1, %i] [1, 2]
      : memref<4x?xf32> to memref<?xf32, strided<[2], offset: ?>>
  %5 = memref.reinterpret_cast %0 to offset: [%i], sizes: [2, %i], strides: [%i, 1]
      : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %6 = memref.expand_shape %a [[0, 1], [2]] output_shape [2, 2, %i]
      : memref<4x?xf32> into memref<2x2x?xf32>
  %7 = memref.collapse_shape %a [[0, 1]] : memref<4x?xf32> into memref<?xf32>
  %8 = memref.transpose %a (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %9 = memref.reshape %a(%shape) : (memref<4x?xf32>, memref<1xi32>) -> memref<?xf32>
  %10 = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf32>
  return
}
