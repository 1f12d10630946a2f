// RUN: plumb opt %s --scf-parallel-loop-fusion -o %t
// RUN: FileCheck %s --check-prefix=FUSE < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-parallel-loop-tiling="parallel-loop-tile-sizes=4,3" -o %t
// RUN: FileCheck %s --check-prefix=TILE < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-parallel-loop-tiling="parallel-loop-tile-sizes=4 no-min-max-bounds" -o %t
// RUN: FileCheck %s --check-prefix=TEST < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-forall-to-for -o %t
// RUN: FileCheck %s --check-prefix=FOR --implicit-check-not=scf.forall < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --scf-forall-to-parallel --scf-parallel-for-to-nested-fors -o %t
// RUN: FileCheck %s --check-prefix=FOR --implicit-check-not=scf.forall --implicit-check-not=scf.parallel < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: not plumb opt %s --scf-parallel-loop-tiling="parallel-loop-tile-sizes=0" 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: must be at least 1

// FUSE-LABEL: @same_point
// FUSE:       = scf.parallel
// FUSE-NOT:   scf.parallel
// TILE-LABEL: @same_point
// TILE:       scf.parallel {{.*}} step (%c4, %c3)
// TILE-NEXT:  affine.min
// TILE-NEXT:  affine.min
// TILE-NEXT:  scf.parallel
func.func @same_point(%A: memref<?x?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xi32>
  %n = memref.dim %A, %c1 : memref<?x?xi32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %a = memref.load %A[%i, %j] : memref<?x?xi32>
    %s = arith.muli %a, %x : i32
    memref.store %s, %A[%i, %j] : memref<?x?xi32>
  }
  %r = scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) init (%x) -> i32 {
    %a = memref.load %A[%i, %j] : memref<?x?xi32>
    scf.reduce(%a : i32) {
    ^bb0(%p: i32, %q: i32):
      %s = arith.addi %p, %q : i32
      scf.reduce.return %s : i32
    }
  }
  return %r : i32
}

// In order, the second loop could follow the first; in any order it cannot.
// FUSE-LABEL:   @neighbour
// FUSE-COUNT-2: scf.parallel
// TEST-LABEL:   @neighbour
// TEST:         scf.parallel {{.*}} to (%c8) step (%c2)
// TEST:         scf.if
func.func @neighbour(%A: memref<2x16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %low = arith.constant -7 : index
  scf.parallel (%i) = (%low) to (%c7) step (%c2) {
    %k = arith.addi %i, %c9 : index
    memref.store %x, %A[%c0, %k] : memref<2x16xi32>
  }
  scf.parallel (%i) = (%low) to (%c7) step (%c2) {
    %k = arith.addi %i, %c7 : index
    %a = memref.load %A[%c0, %k] : memref<2x16xi32>
    memref.store %a, %A[%c1, %k] : memref<2x16xi32>
  }
  return
}

// FOR-LABEL:   @threads
// FOR-COUNT-2: scf.for
func.func @threads(%A: memref<3x8xindex>) {
  scf.forall (%i, %j) = (0, 1) to (3, 8) step (1, 2) {
    memref.store %j, %A[%i, %j] : memref<3x8xindex>
  }
  return
}
