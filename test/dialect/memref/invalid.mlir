// RUN: plumb opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%i: index) {
  // expected-error @+1 {{needs 0 size operands}}
  %0 = memref.alloc(%i) : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 2 symbol operands}}
  %0 = memref.alloc() : memref<4xf32, strided<[?], offset: ?>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a power of two}}
  %0 = memref.alloca() {alignment = 12} : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32>) {
  // expected-error @+1 {{of rank 1}}
  %0 = memref.realloc %a : memref<2x2xf32> to memref<8xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>) {
  // expected-error @+1 {{needs 1 size operands}}
  %0 = memref.realloc %a : memref<2xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>) {
  // expected-error @+1 {{needs 1 indices}}
  %0 = memref.load %a[] : memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error @+1 {{differs in shape}}
  memref.copy %a, %b : memref<2xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%a: memref<i32>, %x: i32) {
  // expected-error @+1 {{needs floats}}
  %0 = memref.atomic_rmw addf %x, %a[] : (i32, memref<i32>) -> i32
  return
}

// -----

func.func @f(%a: memref<i32>) {
  // expected-error @+1 {{locality must be}}
  memref.prefetch %a[], read, locality<4>, data : memref<i32>
  return
}

// -----

func.func @f(%a: memref<i32>, %i: index) {
  // expected-error @+1 {{too few operands for its stride}}
  "memref.dma_start"(%a, %a, %i, %a, %i) : (memref<i32>, memref<i32>, index, memref<i32>, index) -> ()
  return
}

// -----

func.func @f(%a: memref<f32>, %i: index) {
  // expected-error @+1 {{rank 1 or more}}
  %0 = memref.dim %a, %i : memref<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{no 'memref.global' called @f}}
  %0 = memref.get_global @f : memref<f32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{cannot cast}}
  %0 = memref.cast %a : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f(%a: memref<*xf32>) {
  // expected-error @+1 {{one must be ranked}}
  %0 = memref.cast %a : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{only the memory space}}
  %0 = memref.memory_space_cast %a : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{power of two}}
  %0 = memref.assume_alignment %a, 3 : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @+1 {{must be memref<3xf32, strided<[2], offset: 2>>}}
  %0 = memref.subview %a[2] [3] [2] : memref<8xf32> to memref<3xf32, strided<[2]>>
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{without some unit dimensions}}
  %0 = memref.subview %a[0, 0] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @+1 {{runs past dimension 0}}
  %0 = memref.subview %a[2] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 2>>
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @+1 {{runs past dimension 0}}
  %0 = memref.subview %a[0] [3] [9223372036854775807] : memref<8xf32> to memref<3xf32, strided<[9223372036854775807]>>
  return
}

// -----

func.func @f(%a: memref<8xf32>, %i: index) {
  // expected-error @+1 {{offset: ?}}
  %0 = memref.reinterpret_cast %a to offset: [%i], sizes: [2], strides: [1] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @+1 {{do not multiply to 8}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [3, 3] : memref<8xf32> into memref<3x3xf32>
  return
}

// -----

func.func @f(%a: memref<8xf32>) {
  // expected-error @+1 {{entry 0 of 'output_shape' must be 2}}
  %0 = memref.expand_shape %a [[0, 1]] output_shape [4, 2] : memref<8xf32> into memref<2x4xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32>) {
  // expected-error @+1 {{where dimension 0 is due}}
  %0 = memref.collapse_shape %a [[1, 0]] : memref<2x2xf32> into memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  %0 = memref.collapse_shape %a [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%a: memref<2x3xf32>) {
  // expected-error @+1 {{strided<[1, 3]>}}
  %0 = memref.transpose %a (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%a: memref<2x2xf32>) {
  // expected-error @+1 {{needs a permutation}}
  %0 = memref.transpose %a (i, j) -> (i, i) : memref<2x2xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %s: memref<?xi32>) {
  // expected-error @+1 {{static length 1}}
  %0 = memref.reshape %a(%s) : (memref<4xf32>, memref<?xi32>) -> memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<8xi8>, %i: index) {
  // expected-error @+1 {{same memory space}}
  %0 = memref.view %a[%i][] : memref<8xi8> to memref<2xf32, 1>
  return
}

// -----

func.func @f(%a: memref<i32>) {
  %0 = memref.generic_atomic_rmw %a[] : memref<i32> {
  ^bb0(%old: i32):
    // expected-error @+1 {{may touch memory}}
    %new = memref.load %a[] : memref<i32>
    memref.atomic_yield %new : i32
  }
  return
}

// -----

// expected-error @+1 {{static shape}}
memref.global @g : memref<?xf32>

// -----

// expected-error @+1 {{inside a function}}
%0 = memref.alloca() : memref<f32>
