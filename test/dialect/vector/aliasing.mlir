// The alias analysis knows which elements a vector access spans, and whether it touches them all.
// RUN: plumb opt %s --affine-scalrep -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run -O0 %t | FileCheck %s --check-prefix=OUT --match-full-lines

// The transfer writes a column, over [1, 0] and beside [0, 1].
// CHECK-LABEL: @column(
// CHECK:         vector.transfer_write
// CHECK-NEXT:    affine.load %arg0[1, 0]
// CHECK-NOT:     affine.load
func.func @column(%m: memref<2x2xi32>, %x: i32, %v: vector<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  affine.store %x, %m[1, 0] : memref<2x2xi32>
  affine.store %x, %m[0, 1] : memref<2x2xi32>
  vector.transfer_write %v, %m[%c0, %c0] {permutation_map = affine_map<(i, j) -> (i)>}
      : vector<2xi32>, memref<2x2xi32>
  %below = affine.load %m[1, 0] : memref<2x2xi32>
  %beside = affine.load %m[0, 1] : memref<2x2xi32>
  %sum = arith.addi %below, %beside : i32
  return %sum : i32
}

// A masked write may leave the store as it is.
// CHECK-LABEL: @masked(
// CHECK:         affine.store
func.func @masked(%m: memref<2x2xi32>, %x: i32, %v: vector<2xi32>, %k: vector<2xi1>) {
  %c0 = arith.constant 0 : index
  affine.store %x, %m[0, 0] : memref<2x2xi32>
  vector.mask %k {
    vector.transfer_write %v, %m[%c0, %c0] : vector<2xi32>, memref<2x2xi32>
  } : vector<2xi1>
  return
}

// CHECK-LABEL: @main(
func.func @main() {
  %m = memref.alloca() : memref<2x2xi32>
  %x = arith.constant 10 : i32
  %v = arith.constant dense<[1, 2]> : vector<2xi32>
  %k = arith.constant dense<[false, true]> : vector<2xi1>
  // OUT: 12
  %sum = call @column(%m, %x, %v) : (memref<2x2xi32>, i32, vector<2xi32>) -> i32
  vector.print %sum : i32
  // OUT-NEXT: ( 10, 2 )
  call @masked(%m, %x, %v, %k) : (memref<2x2xi32>, i32, vector<2xi32>, vector<2xi1>) -> ()
  %row = affine.vector_load %m[0, 0] : memref<2x2xi32>, vector<2xi32>
  vector.print %row : vector<2xi32>
  return
}
