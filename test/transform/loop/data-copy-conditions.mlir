// A copy must not touch memory that conditions keep the loop away from.
// RUN: plumb opt %s --affine-data-copy-generate --remarks -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: mlir-opt %t | FileCheck %s
// RUN: plumb check %s %t --effort 0.2

memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>

// CHECK-LABEL: @clamp
// CHECK:       memref.alloc() : memref<4xi32, 1>
func.func @clamp(%m: memref<4xi32>, %most: i32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<4xi32>
    %is_over = arith.cmpi sgt, %x, %most : i32
    scf.if %is_over {
      affine.store %most, %m[%i] : memref<4xi32>
    }
  }
  return
}

func.func @clamp_constant() {
  %table = memref.get_global @table : memref<4xi32>
  %most = arith.constant 9 : i32
  call @clamp(%table, %most) : (memref<4xi32>, i32) -> ()
  return
}

// WHY: cannot copy a memref: it may have been freed
func.func @freed(%is_done: i1, %x: i32) {
  %m = memref.alloc() : memref<4xi32>
  scf.if %is_done {
    memref.dealloc %m : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    scf.if %is_done {
    } else {
      affine.store %x, %m[%i] : memref<4xi32>
    }
  }
  return
}
