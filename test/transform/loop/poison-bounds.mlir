// An inner bound that may be poison must not leave a loop that may skip it.
// RUN: plumb opt %s --affine-loop-coalescing --remarks -o %t 2>&1 | FileCheck %s --check-prefix=MERGE
// RUN: plumb check -O0 --effort 0.2 %s %t
// RUN: plumb opt %s --affine-loop-interchange=permutation=1,0 --remarks -o %t 2>&1 | FileCheck %s --check-prefix=SWAP
// RUN: plumb check -O0 --effort 0.2 %s %t
// RUN: plumb opt %s --affine-loop-tile=tile-size=2 --remarks -o %t 2>&1 | FileCheck %s --check-prefix=TILE
// RUN: plumb check -O0 --effort 0.2 %s %t

// %m is poison just where %n is 0.
// MERGE: :[[@LINE+8]]:3: {{.*}}cannot coalesce: an inner bound may be poison
// SWAP: :[[@LINE+8]]:5: {{.*}}cannot interchange: an inner bound may be poison
// TILE: :[[@LINE+6]]:3: {{.*}}tiled a band of depth 2
func.func @promise(%a: memref<4x4xindex>, %x: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.andi %x, %c3 : index
  %m = arith.subi %n, %c1 overflow<nuw> : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %j, %a[%i, %j] : memref<4x4xindex>
    }
  }
  return
}

// MERGE: :[[@LINE+9]]:3: {{.*}}coalesced 2 loops
// SWAP: :[[@LINE+8]]:3: {{.*}}interchanged a band
func.func @ordinary(%a: memref<?x?xindex>, %x: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.andi %x, %c3 : index
  %size = memref.dim %a, %c1 : memref<?x?xindex>
  %half = arith.shrui %size, %c1 : index
  %m = arith.subi %half, %c1 : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %j, %a[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// MERGE: :[[@LINE+4]]:3: {{.*}}coalesced 2 loops
// SWAP: :[[@LINE+3]]:3: {{.*}}interchanged a band
func.func @always_reached(%a: memref<4x4xindex>, %size: memref<index>) {
  %m = affine.load %size[] : memref<index>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %m {
      affine.store %j, %a[%i, %j] : memref<4x4xindex>
    }
  }
  return
}

// The triangle is empty, but its tile is not.
// TILE: :[[@LINE+5]]:7: {{.*}}cannot tile: an inner bound may be poison
func.func @triangle(%a: memref<4x4xindex>) {
  %m = ub.poison : index
  affine.for %i = 1 to 2 {
    affine.for %j = 0 to affine_map<(i) -> (i - 1)>(%i) {
      affine.for %k = 0 to %m {
        affine.store %k, %a[%i, %j] : memref<4x4xindex>
      }
    }
  }
  return
}

// MERGE: :[[@LINE+6]]:3: {{.*}}cannot coalesce: an inner bound may be poison
func.func @structured(%a: memref<4x4xindex>, %x: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.andi %x, %c1 : index
  %m = arith.subi %n, %c1 overflow<nuw> : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      memref.store %j, %a[%i, %j] : memref<4x4xindex>
    }
  }
  return
}
