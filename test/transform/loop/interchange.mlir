// RUN: plumb opt %s --affine-loop-interchange --mlir-print-local-scope --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-interchange
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-interchange=permutation=2,0,1
// RUN: not plumb opt %s --affine-loop-interchange=permutation=1,1 2>&1 | FileCheck %s --check-prefix=BAD

// BAD: option 'permutation' must list each number from 0 up once

// CHECK-LABEL: func.func @matmul
// CHECK-NEXT:    = 0 to 3
// CHECK-NEXT:    = 0 to 5
// CHECK-NEXT:    = 0 to 4
func.func @matmul(%a: memref<3x5xf32>, %b: memref<5x4xf32>, %c: memref<3x4xf32> {llvm.noalias}) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 5 {
        %x = affine.load %a[%i, %k] : memref<3x5xf32>
        %y = affine.load %b[%k, %j] : memref<5x4xf32>
        %z = affine.load %c[%i, %j] : memref<3x4xf32>
        %s = math.fma %x, %y, %z : f32
        affine.store %s, %c[%i, %j] : memref<3x4xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @triangle
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to 16
// CHECK-NEXT:    affine.for {{.*}}(%[[J]]) to 9 step 2
func.func @triangle(%a: memref<18x9xindex>) {
  affine.for %i = 0 to 9 step 2 {
    affine.for %j = 0 to affine_map<(i) -> (2 * i)>(%i) {
      affine.store %j, %a[%j, %i] : memref<18x9xindex>
    }
  }
  return
}

// CHECK-LABEL: func.func @backward
// CHECK-NEXT:    = 1 to 9
// WHY: cannot interchange: it would exchange two accesses
func.func @backward(%a: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%j + 1, %i - 1] : memref<9x9xi32>
      affine.store %v, %a[%j, %i] : memref<9x9xi32>
    }
  }
  return
}
