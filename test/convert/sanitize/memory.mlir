// RUN: sh %S/Inputs/calls.sh %s > %t && FileCheck %s --implicit-check-not={{.}} --match-full-lines < %t

// CALL: shape 1 2 3
// CHECK: 1
// CHECK: exit 0
// CALL: shape 1 0 4
// CALL: shape 1 -1 0
func.func @shape(%m: memref<3x4xi32>, %i: index, %j: index) -> i32 {
  // CHECK: {{.*}}memory.mlir:[[@LINE+4]]:8: error: index [0, 4] is outside the shape 3x4
  // CHECK: exit 1
  // CHECK: {{.*}}:[[@LINE+2]]:8: error: index [-1, 0] is outside the shape 3x4
  // CHECK: exit 1
  %v = memref.load %m[%i, %j] : memref<3x4xi32>
  return %v : i32
}

// CALL: affine 0:5 4
// CHECK: %arg0 = [0, 7, 7, 7, 7]
// CHECK: exit 0
// CALL: affine 0:5 5
// CHECK: {{.*}}: error: index [5] is outside the shape 5
// CHECK: exit 1
func.func @affine(%m: memref<?xi8>, %n: index) {
  %c = arith.constant 7 : i8
  affine.for %i = 0 to %n {
    affine.store %c, %m[%i + 1] : memref<?xi8>
  }
  return
}

// CALL: subview 2 6 1
// CHECK: 2
// CHECK: exit 0
// CALL: subview 2 0 2
// CHECK: {{.*}}: error: index [2] is outside the shape 2
// CHECK: exit 1
// CALL: subview 2 7 1
// CHECK: {{.*}}: error: byte 32 is outside an allocation of 32 bytes
// CHECK: exit 1
func.func @subview(%m: memref<8xi32>, %at: index, %i: index) -> i32 {
  %view = memref.subview %m[%at] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
  %v = memref.load %view[%i] : memref<2xi32, strided<[1], offset: ?>>
  return %v : i32
}

// CALL: bytes 4
// CHECK: exit 0
// CALL: bytes 5
// CHECK: {{.*}}: error: byte 8 is outside an allocation of 8 bytes
// CHECK: {{.*}}:[[@LINE+3]]:{{.*}}: note: allocated here
// CHECK: exit 1
func.func @bytes(%at: index) {
  %m = memref.alloca() : memref<8xi8>
  %view = memref.view %m[%at][] : memref<8xi8> to memref<f32>
  %c = arith.constant 1.0 : f32
  memref.store %c, %view[] : memref<f32>
  return
}

// CALL: reinterpret 3 3
// CHECK: 3
// CHECK: exit 0
// CALL: reinterpret 3 -1
// CHECK: {{.*}}: error: byte -2 is outside an allocation of 8 bytes
// CHECK: exit 1
func.func @reinterpret(%m: memref<4xi16>, %at: index) -> i16 {
  %view = memref.reinterpret_cast %m to offset: [%at], sizes: [], strides: []
      : memref<4xi16> to memref<i16, strided<[], offset: ?>>
  %v = memref.load %view[] : memref<i16, strided<[], offset: ?>>
  return %v : i16
}

// CALL: dma 1 0 3
// CHECK: %arg1 = {{\[\[}}0, 1], [1, 1]]
// CHECK: exit 0
// CALL: dma 1 0 4
// CHECK: {{.*}}: error: index [2, 0] is outside the shape 2x2
// CHECK: exit 1
func.func @dma(%from: memref<8xi32>, %to: memref<2x2xi32, 1>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %from[%c0], %to[%c0, %c1], %n, %tag[%c0]
      : memref<8xi32>, memref<2x2xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %n : memref<1xi32>
  return
}

// CALL: copy 0:2 0:2
// CHECK: exit 0
// CALL: copy 0:2 0:3
// CHECK: {{.*}}: error: copy from the shape [2] to the shape [3]
// CHECK: exit 1
func.func @copy(%from: memref<?xf32>, %to: memref<?xf32>) {
  memref.copy %from, %to : memref<?xf32> to memref<?xf32>
  return
}

// CALL: cast 0:2x3
// CHECK: exit 0
// CALL: cast 0:2x4
// CHECK: {{.*}}: error: failed cast: the memref has [2, 4] where the type states [2, 3]
// CHECK: exit 1
// CALL: cast 0:2
// CHECK: {{.*}}: error: failed cast: the memref has [1] where the type states [2]
// CHECK: exit 1
// CALL: cast 0:2x3@strides=6x2
// CHECK: {{.*}}: error: failed cast: the memref has [6, 2] where the type states [6, 1]
// CHECK: exit 1
func.func @cast(%m: memref<*xf32>) {
  %ranked = memref.cast %m : memref<*xf32> to memref<?x3xf32, strided<[?, 1]>>
  return
}

// CALL: allocate 0
// CHECK: exit 0
// CALL: allocate -1
// CHECK: {{.*}}: error: allocation with a negative size
// CHECK: exit 1
func.func @allocate(%n: index) {
  %m = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  memref.dealloc %m : memref<?xf32>
  return
}

// CALL: freed false false
// CHECK: exit 0
// CALL: freed true true
// CHECK: {{.*}}: error: use of memory that has been freed
// CHECK: {{.*}}:[[@LINE+11]]:{{.*}}: note: freed here
// CHECK: exit 1
// CALL: freed true false
// CHECK: {{.*}}: error: memory is freed twice
// CHECK: {{.*}}:[[@LINE+7]]:{{.*}}: note: first freed here
// CHECK: exit 1
func.func @freed(%frees: i1, %stores: i1) {
  %m = memref.alloc() : memref<f32>
  %c = arith.constant 1.0 : f32
  memref.store %c, %m[] : memref<f32>
  scf.if %frees {
    memref.dealloc %m : memref<f32>
  }
  scf.if %stores {
    memref.store %c, %m[] : memref<f32>
  }
  memref.dealloc %m : memref<f32>
  return
}

// CALL: freed_argument
// CHECK: {{.*}}: error: use of memory that has been freed
// CHECK: {{.*}}: note: freed here
// CHECK: exit 1
func.func @freed_argument(%m: memref<f32>) -> f32 {
  memref.dealloc %m : memref<f32>
  %v = memref.load %m[] : memref<f32>
  return %v : f32
}

memref.global "private" constant @constant : memref<i32> = dense<1>
memref.global "private" @variable : memref<i32> = dense<2>

// CALL: bad_free true
// CHECK: {{.*}}: error: free of what is not a heap allocation
// CHECK: {{.*}}: note: allocated here
// CHECK: exit 1
// CALL: bad_free false
// CHECK: {{.*}}: error: free of what is not a heap allocation
// CHECK: exit 1
func.func @bad_free(%on_stack: i1) {
  %stack = memref.alloca() : memref<i32>
  %global = memref.get_global @variable : memref<i32>
  %m = arith.select %on_stack, %stack, %global : memref<i32>
  memref.dealloc %m : memref<i32>
  return
}

// CALL: store_global false 5
// CHECK: exit 0
// CALL: store_global true 5
// CHECK: {{.*}}: error: store to a constant global
// CHECK: {{.*}}: note: defined here
// CHECK: exit 1
func.func @store_global(%is_constant: i1, %v: i32) {
  %constant = memref.get_global @constant : memref<i32>
  %variable = memref.get_global @variable : memref<i32>
  %m = arith.select %is_constant, %constant, %variable : memref<i32>
  %old = memref.load %m[] : memref<i32>
  memref.store %v, %m[] : memref<i32>
  return
}

func.func private @local(%v: i32) -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  memref.store %v, %m[] : memref<i32>
  return %m : memref<i32>
}

// CALL: after_return 1
// CHECK: {{.*}}: error: use of stack memory after the end of its scope
// CHECK: {{.*}}: note: allocated here
// CHECK: exit 1
func.func @after_return(%v: i32) -> i32 {
  %m = call @local(%v) : (i32) -> memref<i32>
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}

// CALL: after_scope false 1
// CHECK: exit 0
// CALL: after_scope true 1
// CHECK: {{.*}}: error: use of stack memory after the end of its scope
// CHECK: {{.*}}: note: allocated here
// CHECK: exit 1
func.func @after_scope(%is_inner: i1, %v: i32) {
  %outer = memref.alloca() : memref<i32>
  %m = memref.alloca_scope -> memref<i32> {
    %inner = memref.alloca() : memref<i32>
    %chosen = arith.select %is_inner, %inner, %outer : memref<i32>
    memref.store %v, %chosen[] : memref<i32>
    memref.alloca_scope.return %chosen : memref<i32>
  }
  memref.store %v, %m[] : memref<i32>
  return
}

// What is returned is no leak.
// CALL: leak 3
// CHECK-DAG: {{.*}}:[[@LINE+4]]:{{.*}}: warning: 20 bytes allocated here are never freed
// CHECK-DAG: 3
// CHECK: exit 0
func.func @leak(%v: i32) -> memref<i32> {
  %lost = memref.alloc() : memref<5xi32>
  %kept = memref.alloc() : memref<i32>
  memref.store %v, %kept[] : memref<i32>
  return %kept : memref<i32>
}
