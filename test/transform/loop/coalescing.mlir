// RUN: plumb opt %s --affine-loop-coalescing --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-coalescing

// CHECK-LABEL: func.func @carried
// CHECK-NEXT:    affine.for {{.*}} = 0 to 12 iter_args
// CHECK-NOT:     affine.for
func.func @carried(%a: memref<9x11xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 1 to 9 step 2 iter_args(%outer = %x) -> f32 {
    %row = affine.for %j = 2 to 11 step 3 iter_args(%s = %outer) -> f32 {
      %v = affine.load %a[%i, %j] : memref<9x11xf32>
      %t = arith.addf %s, %v : f32
      affine.yield %t : f32
    }
    affine.yield %row : f32
  }
  return %r : f32
}

// Two empty ranges make an empty one.
// CHECK-LABEL: func.func @dynamic
// CHECK:         affine.for
// CHECK-NOT:     affine.for
func.func @dynamic(%a: memref<8x8xindex>, %x: index) {
  %c8 = arith.constant 8 : index
  %n = arith.remui %x, %c8 : index
  affine.for %i = 4 to %n {
    affine.for %j = 4 to %n {
      affine.store %i, %a[%i, %j] : memref<8x8xindex>
    }
  }
  return
}

// There are more turns than an i8 can count.
// CHECK-LABEL: func.func @narrow
// CHECK:         scf.for
// CHECK-NOT:     scf.for
func.func @narrow(%lower: i8, %upper: i8) -> i8 {
  %c3 = arith.constant 3 : i8
  %r = scf.for %i = %lower to %upper step %c3 iter_args(%outer = %c3) -> i8 : i8 {
    %row = scf.for %j = %lower to %upper step %c3 iter_args(%s = %outer) -> i8 : i8 {
      %t = arith.muli %s, %c3 : i8
      %u = arith.addi %t, %i : i8
      %v = arith.xori %u, %j : i8
      scf.yield %v : i8
    }
    scf.yield %row : i8
  }
  return %r : i8
}

// CHECK-LABEL: func.func @triangle
// CHECK-COUNT-2: affine.for
// WHY: cannot coalesce: the number of turns of an inner loop changes
func.func @triangle(%a: memref<8x8xindex>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %i, %a[%i, %j] : memref<8x8xindex>
    }
  }
  return
}
