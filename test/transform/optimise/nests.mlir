// What the optimiser takes as a nest, and what it leaves.
// RUN: plumb opt %s --raise-scf-to-affine --optimise-loops=vector-bytes=16 --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t
// RUN: plumb check -O0 --effort 0.1 %s --raise-scf-to-affine --optimise-loops="min-work=0 small-size=2 vector-bytes=16"
// RUN: plumb build %s -O3 --target=aarch64-linux-gnu -o - --emit=s | FileCheck %s --check-prefix=NEON
// RUN: plumb build %s -O3 --target=x86_64-linux-gnu --cpu=x86-64-v3 -o - --emit=s | FileCheck %s --check-prefix=AVX2
// RUN: not plumb opt %s --optimise-loops=vector-bytes=24 2>&1 | FileCheck %s --check-prefix=BAD

// NEON: fadd v{{[0-9]+}}.4s
// AVX2: vaddps {{.*}}%ymm
// AVX2-NOT: zmm
// BAD: error: --optimise-loops needs vector-bytes of 16, 32 or 64

// Loops in scf with dynamic sizes, and a scalar that is allocated inside them. The original loops
// remain for overlapping arguments and for small sizes.
// CHECK-LABEL: func.func @dynamic(
// CHECK:         call @
// CHECK:         affine.for
// CHECK:       func.func private
// CHECK:         arith.cmpi sgt, %{{.*}}, %c32
// CHECK:         scf.if
// CHECK:           arith.addf {{.*}} : vector<4xf32>
// CHECK:         } else {
// CHECK-NEXT:      affine.for
func.func @dynamic(%A: memref<?x?xf32>, %sums: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    %sum = memref.alloca() : memref<f32>
    memref.store %zero, %sum[] : memref<f32>
    %columns = memref.dim %A, %c1 : memref<?x?xf32>
    scf.for %j = %c0 to %columns step %c1 {
      %a = memref.load %A[%i, %j] : memref<?x?xf32>
      %old = memref.load %sum[] : memref<f32>
      %new = arith.addf %old, %a : f32
      memref.store %new, %sum[] : memref<f32>
    }
    %total = memref.load %sum[] : memref<f32>
    memref.store %total, %sums[%i] : memref<?xf32>
  }
  return
}

// Values that trade places from turn to turn, and are used afterwards.
// SAYS: remark: runs in vectors
func.func @carried(%x: memref<?xi32>, %n: index, %p: i32, %q: i32) -> (i32, i32) {
  %last:2 = affine.for %i = 0 to %n step 3 iter_args(%a = %p, %b = %q) -> (i32, i32) {
    %old = affine.load %x[%i] : memref<?xi32>
    %twice = arith.addi %old, %old : i32
    affine.store %twice, %x[%i] : memref<?xi32>
    %sum = arith.subi %a, %twice : i32
    affine.yield %b, %sum : i32, i32
  }
  return %last#0, %last#1 : i32, i32
}

// SAYS: remark: 'affine.for' op left to LLVM: it holds 'arith.divsi'
func.func @may_trap(%x: memref<9000xi32>, %by: i32) {
  affine.for %i = 0 to 9000 {
    %old = affine.load %x[%i] : memref<9000xi32>
    %new = arith.divsi %old, %by : i32
    affine.store %new, %x[%i] : memref<9000xi32>
  }
  return
}

// SAYS: remark: 'affine.for' op left to LLVM: two of its memrefs may overlap
func.func @view(%x: memref<9001xi32>) {
  %rest = memref.subview %x[1] [9000] [1] : memref<9001xi32> to memref<9000xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 9000 {
    %old = affine.load %x[%i] : memref<9001xi32>
    affine.store %old, %rest[%i] : memref<9000xi32, strided<[1], offset: 1>>
  }
  return
}

// SAYS: remark: 'affine.for' op left to LLVM: a bound or subscript has a very large constant
func.func @huge(%x: memref<4xi32>, %value: i32) {
  affine.for %i = 9223372036854775800 to 9223372036854775804 {
    affine.store %value, %x[%i - 9223372036854775800] : memref<4xi32>
  }
  return
}

// SAYS: remark: 'affine.for' op left to LLVM: it is too small to gain
func.func @small(%x: memref<64xi32>, %value: i32) {
  affine.for %i = 0 to 64 {
    affine.store %value, %x[%i] : memref<64xi32>
  }
  return
}
