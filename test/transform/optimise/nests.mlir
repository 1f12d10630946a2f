// What the optimiser takes as a nest, and what it leaves.
// RUN: plumb opt %s --raise-scf-to-affine --optimise-loops=vector-bytes=16 --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t
// RUN: plumb opt %s --optimise-loops=parallel | FileCheck %s --check-prefix=THREADS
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

// A parallel loop is a nest too. With threads, it stays as it is if it would not get them again.
// CHECK-LABEL: func.func @parallel(
// CHECK-NOT:     affine.parallel
// CHECK:         arith.addf {{.*}} : vector<4xf32>
// THREADS-LABEL: func.func @parallel(
// THREADS:         scf.parallel
func.func @parallel(%A: memref<180x180xf32>) {
  affine.parallel (%j, %i) = (0, 1) to (180, 180) step (1, 1) {
    %old = affine.load %A[%i, %j] : memref<180x180xf32>
    affine.parallel () = () to () {
      %new = arith.addf %old, %old : f32
      affine.store %new, %A[%i, %j] : memref<180x180xf32>
    }
  }
  return
}

// THREADS-LABEL: func.func @own_rows(
// THREADS-NEXT:    affine.parallel
func.func @own_rows(%A: memref<200x100xi32>) {
  affine.parallel (%i) = (0) to (200) {
    %row = memref.alloca() : memref<100xi32>
    affine.for %j = 0 to 100 {
      %a = affine.load %A[%i, %j] : memref<200x100xi32>
      affine.store %a, %row[%j] : memref<100xi32>
    }
    affine.for %j = 0 to 100 {
      %a = affine.load %row[99 - %j] : memref<100xi32>
      affine.store %a, %A[%i, %j] : memref<200x100xi32>
    }
  }
  return
}

// The loops inside one that cannot be read are still tried.
// CHECK-LABEL: func.func @inside(
// CHECK:         affine.for
// CHECK:           vector.store
func.func @inside(%x: memref<6000xi32>, %value: i32) {
  affine.for %t = 0 to 3 {
    affine.for %i = 0 to 6000 {
      affine.store %value, %x[%i] : memref<6000xi32>
    }
    %zero = arith.constant 0 : i32
    affine.store %zero, %x[%t mod 2] : memref<6000xi32>
  }
  return
}

// However many steps there are, short rows run the original loops, in single vectors.
// CHECK-LABEL: func.func private @steps_apart(
// CHECK:         memref.dim
// CHECK:         arith.cmpi sgt, %{{.*}}, %c32
// CHECK:         } else {
// CHECK-NEXT:      affine.for
// CHECK:           } {loop_annotation = 
func.func @steps(%x: memref<?xi32>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  affine.for %t = 0 to 40 {
    affine.for %i = 1 to %n {
      %left = affine.load %x[%i - 1] : memref<?xi32>
      %own = affine.load %x[%i] : memref<?xi32>
      %new = arith.muli %left, %own : i32
      affine.store %new, %y[%i] : memref<?xi32>
    }
  }
  return
}
