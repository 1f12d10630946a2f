// RUN: plumb opt %s --affine-loop-tile=tile-size=2 -o %t
// RUN: FileCheck %s --check-prefix=TILE < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-loop-invariant-code-motion -o %t
// RUN: FileCheck %s --check-prefix=HOIST < %t
// RUN: plumb check %s %t --effort 0.2

// The last two loops add into one element, in an order that must stay.
// TILE-LABEL:   @first_loops
// TILE-COUNT-2: step 2
// TILE-NOT:     step 2
// TILE:         return
func.func @first_loops(%m: memref<3x5x5xf32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 5 {
      affine.for %k = 0 to 5 {
        %sum = affine.load %m[%i, 0, 0] : memref<3x5x5xf32>
        %x = affine.load %m[%i, %j, %k] : memref<3x5x5xf32>
        %next = arith.addf %sum, %x : f32
        affine.store %next, %m[%i, 0, 0] : memref<3x5x5xf32>
      }
    }
  }
  return
}

// The first inner loop always has a turn. The second has none where its load is out of bounds.
// HOIST-LABEL: @triangles
// HOIST-NEXT:  arith.constant
// HOIST-NEXT:  affine.for
// HOIST-NEXT:  affine.load
// HOIST:       scf.if
func.func @triangles(%m: memref<4x4xi32> {llvm.noalias}, %v: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %x = affine.load %v[%i] : memref<4xi32>
      affine.store %x, %m[%i, %j] : memref<4x4xi32>
    }
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %x = affine.load %v[%i - 1] : memref<4xi32>
      affine.store %x, %m[%j, %i] : memref<4x4xi32>
    }
  }
  return
}
