// RUN: plumb opt %s --canonicalize --cse -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t

// CHECK-LABEL: @constant_size(
// CHECK:         %[[A:.*]] = memref.alloca() : memref<4xi32>
// CHECK-NOT:     memref.cast
// CHECK:         return %{{.*}}, %c4
func.func @constant_size(%x: i32) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloca(%c4) : memref<?xi32>
  memref.store %x, %a[%c0] : memref<?xi32>
  %y = memref.load %a[%c0] : memref<?xi32>
  %n = memref.dim %a, %c0 : memref<?xi32>
  return %y, %n : i32, index
}

// CHECK-LABEL: @unread(
// CHECK-NEXT:    return
func.func @unread(%x: i32) {
  %c0 = arith.constant 0 : index
  %a = memref.alloc() : memref<2xi32>
  %b = memref.realloc %a : memref<2xi32> to memref<4xi32>
  memref.store %x, %b[%c0] : memref<4xi32>
  memref.dealloc %b : memref<4xi32>
  return
}

// A buffer that is the value of a store is still in use, and keeps its type.
// CHECK-LABEL: @stored_buffer(
// CHECK:         %[[CAST:.*]] = memref.cast
// CHECK:         memref.store %[[CAST]]
func.func @stored_buffer() -> index {
  %c0 = arith.constant 0 : index
  %a = memref.alloca() : memref<3xi32>
  %cast = memref.cast %a : memref<3xi32> to memref<?xi32>
  %cell = memref.alloca() : memref<memref<?xi32>>
  memref.store %cast, %cell[] : memref<memref<?xi32>>
  %b = memref.load %cell[] : memref<memref<?xi32>>
  %n = memref.dim %b, %c0 : memref<?xi32>
  return %n : index
}

// CHECK-LABEL:   @equal_allocations(
// CHECK-COUNT-2:   memref.alloca
func.func @equal_allocations(%x: i32, %y: i32) -> i32 {
  %p = memref.alloca() : memref<i32>
  %q = memref.alloca() : memref<i32>
  memref.store %x, %p[] : memref<i32>
  memref.store %y, %q[] : memref<i32>
  %a = memref.load %p[] : memref<i32>
  %b = memref.load %q[] : memref<i32>
  %d = arith.subi %a, %b : i32
  return %d : i32
}

// CHECK-LABEL: @sharper_subview(
// CHECK:         memref.subview %arg0[1, 2] [1, 3] [1, 2] : memref<4x8xi32> to memref<3xi32, strided<[2], offset: 10>>
func.func @sharper_subview(%a: memref<4x8xi32>) -> i32 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %b = memref.cast %a : memref<4x8xi32> to memref<?x?xi32>
  %v = memref.subview %b[1, %c2] [1, %c3] [1, %c2]
      : memref<?x?xi32> to memref<?xi32, strided<[?], offset: ?>>
  %x = memref.load %v[%c2] : memref<?xi32, strided<[?], offset: ?>>
  return %x : i32
}

// The two views have one type, but the second starts further in.
// CHECK-LABEL:   @shifted_again(
// CHECK-COUNT-2:   memref.subview
func.func @shifted_again(%a: memref<16xi32>, %x: index) -> i32 {
  %c1 = arith.constant 1 : index
  %o = arith.andi %x, %c1 : index
  %v = memref.subview %a[%o] [6] [2] : memref<16xi32> to memref<6xi32, strided<[2], offset: ?>>
  %w = memref.subview %v[%o] [6] [1]
      : memref<6xi32, strided<[2], offset: ?>> to memref<6xi32, strided<[2], offset: ?>>
  %r = memref.load %w[%c1] : memref<6xi32, strided<[2], offset: ?>>
  return %r : i32
}

// So does a reinterpret_cast to the type that it had.
// CHECK-LABEL: @restrided(
// CHECK:         memref.reinterpret_cast
func.func @restrided(%a: memref<16xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %v = memref.subview %a[0] [4] [2] : memref<16xi32> to memref<4xi32, strided<[2]>>
  %any = memref.cast %v : memref<4xi32, strided<[2]>> to memref<4xi32, strided<[?]>>
  %w = memref.reinterpret_cast %any to offset: [0], sizes: [4], strides: [3]
      : memref<4xi32, strided<[?]>> to memref<4xi32, strided<[?]>>
  %r = memref.load %w[%c1] : memref<4xi32, strided<[?]>>
  return %r : i32
}

// CHECK-LABEL: @round_trips(
// CHECK-NEXT:    memref.copy %arg0, %arg1
// CHECK-NEXT:    return
func.func @round_trips(%a: memref<2x6xi32>, %out: memref<2x6xi32>) {
  %0 = memref.subview %a[0, 0] [2, 6] [1, 1] : memref<2x6xi32> to memref<2x6xi32>
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<2x6xi32> into memref<12xi32>
  %2 = memref.expand_shape %1 [[0, 1]] output_shape [2, 6] : memref<12xi32> into memref<2x6xi32>
  %3 = memref.transpose %2 (i, j) -> (j, i) : memref<2x6xi32> to memref<6x2xi32, strided<[1, 6]>>
  %4 = memref.transpose %3 (i, j) -> (j, i) : memref<6x2xi32, strided<[1, 6]>> to memref<2x6xi32>
  %5:6 = memref.extract_strided_metadata %4
      : memref<2x6xi32> -> memref<i32>, index, index, index, index, index
  %6 = memref.reinterpret_cast %5#0 to offset: [0], sizes: [2, 6], strides: [6, 1]
      : memref<i32> to memref<2x6xi32>
  %7 = memref.cast %6 : memref<2x6xi32> to memref<*xi32>
  memref.copy %7, %out : memref<*xi32> to memref<2x6xi32>
  memref.copy %out, %out : memref<2x6xi32> to memref<2x6xi32>
  return
}

// CHECK-LABEL: @merged_reshapes(
// CHECK-NEXT:    memref.expand_shape %arg0 {{\[\[}}0], [1, 2]] output_shape [2, 2, 3]
// CHECK-NEXT:    memref.copy
func.func @merged_reshapes(%a: memref<2x6xi32>, %out: memref<2x2x3xi32>) {
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x6xi32> into memref<12xi32>
  %1 = memref.expand_shape %0 [[0, 1, 2]] output_shape [2, 2, 3]
      : memref<12xi32> into memref<2x2x3xi32>
  memref.copy %1, %out : memref<2x2x3xi32> to memref<2x2x3xi32>
  return
}

// The shape is read as it was at the reshape.
// CHECK-LABEL: @reshaped_size(
// CHECK-NOT:     memref.dim
func.func @reshaped_size(%a: memref<2x3xi32>) -> index {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %shape = memref.alloca() : memref<1xindex>
  memref.store %c6, %shape[%c0] : memref<1xindex>
  %flat = memref.reshape %a(%shape) : (memref<2x3xi32>, memref<1xindex>) -> memref<?xi32>
  memref.store %c0, %shape[%c0] : memref<1xindex>
  %n = memref.dim %flat, %c0 : memref<?xi32>
  return %n : index
}

// CHECK-LABEL: @scopes(
// CHECK:         memref.alloca_scope {{.*}} {
// CHECK-NEXT:      memref.alloca()
// CHECK-NOT:     memref.alloca_scope {{.*}} {
func.func @scopes(%x: i32) -> i32 {
  %y = memref.alloca_scope -> i32 {
    %cell = memref.alloca() : memref<i32>
    memref.store %x, %cell[] : memref<i32>
    %v = memref.load %cell[] : memref<i32>
    memref.alloca_scope.return %v : i32
  }
  %z = memref.alloca_scope -> i32 {
    %v = arith.muli %y, %y : i32
    memref.alloca_scope.return %v : i32
  }
  %r = arith.addi %y, %z : i32
  return %r : i32
}

// Without the scope, each turn would keep its stack.
// CHECK-LABEL: @scope_of_llvm_alloca(
// CHECK:         memref.alloca_scope
func.func @scope_of_llvm_alloca(%x: i32) {
  %count = arith.constant 4 : i64
  affine.for %i = 0 to 8 {
    memref.alloca_scope {
      %p = llvm.alloca %count x i32 : (i64) -> !llvm.ptr
      llvm.store %x, %p : i32, !llvm.ptr
    }
  }
  return
}
