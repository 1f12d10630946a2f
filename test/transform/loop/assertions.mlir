// An assertion may be all that keeps later turns from trapping, so they must not overtake it.
// RUN: plumb opt %s --affine-loop-distribute | FileCheck %s --check-prefix=SPLIT
// RUN: plumb opt %s --affine-loop-fusion --remarks 2> %t | FileCheck %s --check-prefix=FUSE
// RUN: FileCheck %s --check-prefix=WHY < %t
// RUN: plumb check -O0 --effort 0.1 %s --affine-loop-fusion --affine-loop-unroll-jam --affine-loop-distribute

// SPLIT-LABEL: @local_store
// SPLIT:         cf.assert
// SPLIT:         affine.for
// SPLIT-NEXT:    affine.store
func.func @local_store(%n: index) {
  %t = memref.alloca() : memref<4xindex>
  %last = arith.constant 3 : index
  affine.for %i = 0 to 40 {
    affine.store %i, %t[%i] : memref<4xindex>
    %ok = arith.cmpi slt, %i, %last : index
    cf.assert %ok, "too far"
  }
  return
}

// Printing always returns.
// SPLIT-LABEL:   @printing
// SPLIT-COUNT-2: affine.for
func.func @printing() {
  %t = memref.alloca() : memref<4xindex>
  affine.for %i = 0 to 4 {
    affine.store %i, %t[%i] : memref<4xindex>
    vector.print %i : index
  }
  return
}

// FUSE-LABEL: @division
// FUSE:         cf.assert
// FUSE:         affine.for
// FUSE:         arith.divsi
// WHY: cannot fuse: an op that may trap would overtake one that may end the program
func.func @division(%x: i32) -> i32 {
  %t = memref.alloca() : memref<4xi32>
  %zero = arith.constant 0 : i32
  affine.store %zero, %t[0] : memref<4xi32>
  affine.store %x, %t[1] : memref<4xi32>
  affine.for %i = 0 to 2 {
    %d = affine.load %t[%i] : memref<4xi32>
    %k = arith.index_cast %i : index to i32
    %ok = arith.cmpi eq, %k, %d : i32
    cf.assert %ok, "not in order"
  }
  %r = affine.for %i = 0 to 2 iter_args(%s = %x) -> i32 {
    %d = affine.load %t[%i] : memref<4xi32>
    %q = arith.divsi %d, %x : i32
    affine.yield %q : i32
  }
  return %r : i32
}
