// RUN: plumb opt %s --affine-loop-skew --mlir-print-local-scope --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-loop-skew --affine-loop-tile=tile-size=3 | FileCheck %s --check-prefix=TILED
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-skew --affine-loop-tile=tile-size=3
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-skew=factor=-3

// CHECK-LABEL: func.func @backward
// CHECK:         affine.for {{.*}} = affine_map<(d0) -> (d0 * 2)>{{.*}} to affine_map<(d0) -> (d0 * 2 + 7)>
// TILED-LABEL: func.func @backward
// TILED-COUNT-2: step 3
func.func @backward(%a: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 7 {
      %v = affine.load %a[%i - 1, %j + 2] : memref<9x9xi32>
      affine.store %v, %a[%i, %j] : memref<9x9xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @forward
// CHECK-NOT:     affine_map
func.func @forward(%a: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 9 {
      %v = affine.load %a[%i - 1, %j] : memref<9x9xi32>
      affine.store %v, %a[%i, %j] : memref<9x9xi32>
    }
  }
  return
}

// WHY: cannot skew for tiling: it would exchange two accesses
func.func @one_cell(%a: memref<index>) {
  affine.for %i = 0 to 20 {
    affine.for %j = 0 to 20 {
      affine.store %j, %a[] : memref<index>
    }
  }
  return
}
