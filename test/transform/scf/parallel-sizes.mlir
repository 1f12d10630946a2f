// Bounds that are equal without being one value, and tiles of reductions.
// RUN: plumb opt %s --scf-parallel-loop-fusion -o %t
// RUN: FileCheck %s --check-prefix=FUSE --implicit-check-not=scf.parallel < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 -o %t
// RUN: mlir-opt %t | FileCheck %s --check-prefix=TILE
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-parallel-loop-tiling="parallel-loop-tile-sizes=4 no-min-max-bounds" -o %t
// RUN: mlir-opt %t | FileCheck %s --check-prefix=TILE
// RUN: plumb check %s %t --effort 0.2

// FUSE-LABEL:   @sizes
// FUSE-COUNT-2: scf.parallel
func.func @sizes(%a: memref<?xi32> {llvm.noalias}, %b: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  %t = memref.alloca(%n) : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %a[%i] : memref<?xi32>
    memref.store %x, %t[%i] : memref<?xi32>
  }
  %stated = memref.dim %t, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%stated) step (%c1) {
    %x = memref.load %t[%i] : memref<?xi32>
    %y = arith.muli %x, %x : i32
    memref.store %y, %t[%i] : memref<?xi32>
  }
  %again = memref.dim %a, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%again) step (%c1) {
    %x = memref.load %t[%i] : memref<?xi32>
    memref.store %x, %a[%i] : memref<?xi32>
  }
  %other = memref.dim %b, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%other) step (%c1) {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %b[%i] : memref<?xi32>
  }
  return
}

// FUSE-LABEL: @sum_and_maximum
// FUSE:       scf.parallel
// TILE-LABEL: @sum_and_maximum
// TILE:       scf.parallel {{.*}} init (%arg1, %arg1)
// TILE:       scf.parallel {{.*}} init (%c0_i32, %c-2147483648_i32)
func.func @sum_and_maximum(%a: memref<?xi32>, %start: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  %r:2 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start, %start) -> (i32, i32) {
    %x = memref.load %a[%i] : memref<?xi32>
    scf.reduce(%x, %x : i32, i32) {
    ^bb0(%left: i32, %right: i32):
      %sum = arith.addi %left, %right : i32
      scf.reduce.return %sum : i32
    }, {
    ^bb0(%left: i32, %right: i32):
      %most = arith.maxsi %left, %right : i32
      scf.reduce.return %most : i32
    }
  }
  return %r#0, %r#1 : i32, i32
}

// FUSE-LABEL: @exact_sum
// FUSE:       scf.parallel
// TILE-LABEL: @exact_sum
// TILE:       scf.parallel
// TILE-NOT:   scf.parallel
func.func @exact_sum(%a: memref<?xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    scf.reduce(%x : f32) {
    ^bb0(%left: f32, %right: f32):
      %sum = arith.addf %left, %right : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r : f32
}
