// An inner bound that divides by a symbol must not leave the loop that keeps the divisor positive.
// RUN: plumb opt %s --affine-loop-coalescing --affine-loop-interchange=permutation=1,0 \
// RUN:   --affine-loop-fusion --affine-loop-tile=tile-size=2 --remarks -o %t 2>&1 | FileCheck %s
// RUN: plumb check %s %t --effort 0.2

#share = affine_map<()[s0] -> (8 floordiv s0)>

// CHECK-DAG: cannot coalesce: an inner bound may divide by zero
// CHECK-DAG: cannot interchange: an inner bound may divide by zero
// CHECK-DAG: cannot fuse: {{.*}} an inner bound may divide by zero
func.func @shares(%m: memref<8x8xi32>, %k: index, %x: i32) {
  %mask = arith.constant 7 : index
  %n = arith.andi %k, %mask : index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #share()[%n] {
      affine.store %x, %m[%i, %j] : memref<8x8xi32>
    }
  }
  affine.for %j = 0 to 8 {
    %y = affine.load %m[0, %j] : memref<8x8xi32>
    affine.store %y, %m[7, %j] : memref<8x8xi32>
  }
  return
}

// CHECK-DAG: cannot tile: an inner bound may divide by zero
func.func @triangle(%m: memref<8x8x8xi32>, %k: index, %x: i32) {
  %mask = arith.constant 7 : index
  %n = arith.andi %k, %mask : index
  affine.for %i = 0 to 1 {
    affine.for %j = 0 to affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n] {
      affine.for %l = 0 to #share()[%n] {
        affine.store %x, %m[%i, %j, %l] : memref<8x8x8xi32>
      }
    }
  }
  return
}
