// RUN: plumb opt %s --affine-scalrep -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.2

// CHECK-LABEL: @temporary
// CHECK-NOT:   alloc
// CHECK:       %[[A:.*]] = affine.load
// CHECK:       %[[S:.*]] = arith.muli %[[A]], %[[A]]
// CHECK-NEXT:  affine.store %[[S]]
// CHECK-NEXT:  }
func.func @temporary(%A: memref<4x4xi32>) {
  %T = memref.alloc() : memref<4x4xi32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 3 {
      %a = affine.load %A[%i, %j + 1] : memref<4x4xi32>
      affine.store %a, %T[%j, %i] : memref<4x4xi32>
      %t = affine.load %T[%j, %i] : memref<4x4xi32>
      %k = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
      %b = memref.load %A[%i, %k] : memref<4x4xi32>
      %s = arith.muli %t, %b : i32
      affine.store %t, %A[%i, %j] : memref<4x4xi32>
      affine.store %s, %A[%i, %j] : memref<4x4xi32>
    }
  }
  memref.dealloc %T : memref<4x4xi32>
  return
}

// The inner loop writes only past the diagonal.
// CHECK-LABEL: @into_loop
// CHECK-NOT:   affine.load
func.func @into_loop(%A: memref<6xi32>, %x: i32) {
  affine.for %i = 0 to 6 {
    affine.store %x, %A[%i] : memref<6xi32>
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to 6 {
      %a = affine.load %A[%i] : memref<6xi32>
      affine.store %a, %A[%j] : memref<6xi32>
    }
  }
  return
}

// CHECK-LABEL: @later_turn
// CHECK:       affine.store
// CHECK:       affine.load
// CHECK:       affine.store
// CHECK:       affine.load
func.func @later_turn(%S: memref<1xi32>, %x: i32) -> i32 {
  affine.store %x, %S[0] : memref<1xi32>
  affine.for %i = 0 to 3 {
    %s = affine.load %S[0] : memref<1xi32>
    %t = arith.addi %s, %x : i32
    affine.store %t, %S[0] : memref<1xi32>
  }
  %r = affine.load %S[0] : memref<1xi32>
  return %r : i32
}

// CHECK-LABEL: @branches
// CHECK:       affine.store %arg1, %arg0[0]
// CHECK:       affine.load %arg0[0]
// CHECK:       return %arg1
func.func @branches(%A: memref<2xi32>, %x: i32, %p: i1) -> i32 {
  affine.store %x, %A[0] : memref<2xi32>
  affine.store %x, %A[1] : memref<2xi32>
  cf.cond_br %p, ^double, ^join
^double:
  %v = affine.load %A[0] : memref<2xi32>
  %w = arith.addi %v, %v : i32
  affine.store %w, %A[0] : memref<2xi32>
  %again = arith.cmpi sgt, %w, %v : i32
  cf.cond_br %again, ^double, ^join
^join:
  %r = affine.load %A[1] : memref<2xi32>
  return %r : i32
}

// CHECK-LABEL:   @widths
// CHECK-COUNT-2: affine.vector_store
// CHECK:         affine.load
func.func @widths(%A: memref<8xi32>, %x: i32, %w: vector<4xi32>, %n: vector<2xi32>) -> i32 {
  affine.store %x, %A[2] : memref<8xi32>
  affine.vector_store %w, %A[1] : memref<8xi32>, vector<4xi32>
  affine.vector_store %n, %A[1] : memref<8xi32>, vector<2xi32>
  %r = affine.load %A[2] : memref<8xi32>
  return %r : i32
}

// What one branch stores does not reach the other, except in a later turn.
// CHECK-LABEL: @other_branch
// CHECK:       } else {
// CHECK-NEXT:  scf.yield %arg1
// CHECK:       } else {
// CHECK-NEXT:  affine.load
func.func @other_branch(%m: memref<3xi32>, %x: i32, %y: i32, %p: i1) -> i32 {
  affine.store %x, %m[0] : memref<3xi32>
  %r = scf.if %p -> i32 {
    affine.store %y, %m[0] : memref<3xi32>
    scf.yield %y : i32
  } else {
    %old = affine.load %m[0] : memref<3xi32>
    scf.yield %old : i32
  }
  affine.store %x, %m[1] : memref<3xi32>
  affine.for %i = 0 to 2 {
    affine.if affine_set<(d0) : (d0 == 0)>(%i) {
      affine.store %y, %m[1] : memref<3xi32>
    } else {
      %old = affine.load %m[1] : memref<3xi32>
      affine.store %old, %m[2] : memref<3xi32>
    }
  }
  return %r : i32
}

// The guard copies the function after a symbol has become an induction variable.
// CHECK-LABEL: @index_then_guard_apart(
// CHECK-NOT:   affine.load
// CHECK:       return
func.func @index_then_guard(%a: memref<8xindex>, %b: memref<8xi32>, %c: memref<8xi32>) {
  affine.for %i = 0 to 4 {
    affine.store %i, %a[0] : memref<8xindex>
    %k = affine.load %a[0] : memref<8xindex>
    %m = affine.apply affine_map<()[s] -> (s + 1)>()[%k]
    %x = memref.load %b[%m] : memref<8xi32>
    affine.store %x, %b[0] : memref<8xi32>
    affine.store %x, %c[1] : memref<8xi32>
    %y = affine.load %b[0] : memref<8xi32>
    affine.store %y, %c[2] : memref<8xi32>
  }
  return
}
