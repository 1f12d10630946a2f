// RUN: sh %S/Inputs/calls.sh %s > %t && FileCheck %s --implicit-check-not=error < %t

// CALL: shifted 0 0
// CHECK: exit 0
// CALL: shifted 0 8
// CHECK: exit 0
// CALL: shifted 0 1
func.func @shifted(%m: memref<16xf32>, %by: index) {
  affine.parallel (%i) = (0) to (8) {
    // CHECK: :[[@LINE+2]]:{{.*}}: error: two turns of a parallel loop race for byte 4 of an allocation of 64 bytes
    // CHECK: :[[@LINE+2]]:{{.*}}: note: the other turn accessed it here
    %v = affine.load %m[%i] : memref<16xf32>
    affine.store %v, %m[%i + %by] : memref<16xf32>
  }
  return
}

// CALL: overlap 0 0
// CHECK: exit 0
// CALL: overlap 0 0@arg0+1
// CHECK: error: two turns of a parallel loop race
func.func @overlap(%from: memref<4xi8>, %to: memref<4xi8>) {
  scf.forall (%i) in (4) {
    %v = memref.load %from[%i] : memref<4xi8>
    memref.store %v, %to[%i] : memref<4xi8>
  }
  return
}

// Atomic updates race only with plain accesses.
// CALL: atomic 0 false
// CHECK: %arg0 = 4
// CHECK: exit 0
// CALL: atomic 0 true
// CHECK: error: two turns of a parallel loop race
func.func @atomic(%m: memref<f32>, %peeks: i1) {
  %one = arith.constant 1.0 : f32
  scf.forall (%i) in (2) {
    %old = memref.atomic_rmw addf %one, %m[] : (f32, memref<f32>) -> f32
    %new = memref.generic_atomic_rmw %m[] : memref<f32> {
    ^bb0(%x: f32):
      %sum = arith.addf %x, %one : f32
      memref.atomic_yield %sum : f32
    }
    scf.if %peeks {
      %v = memref.load %m[] : memref<f32>
    }
  }
  return
}

// A turn's own buffers are private to it, but shared by the turns of a loop inside it.
// CALL: private 1
// CHECK: exit 0
// CALL: private 2
// CHECK: error: two turns of a parallel loop race
func.func @private(%inner: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %stack = memref.alloca() : memref<index>
    %heap = memref.alloc() : memref<index>
    memref.store %i, %heap[] : memref<index>
    scf.parallel (%j) = (%c0) to (%inner) step (%c1) {
      memref.copy %heap, %stack : memref<index> to memref<index>
    }
    memref.store %i, %stack[] : memref<index>
    memref.dealloc %heap : memref<index>
  }
  return
}

// Loops in sequence do not race. A write races with the reads of all earlier turns, not only its own.
// CALL: write_last 0 9
// CHECK: exit 0
// CALL: write_last 0 3
// CHECK: error: two turns of a parallel loop race
func.func @write_last(%m: memref<index>, %writer: index) {
  scf.forall (%i) in (1) {
    memref.store %i, %m[] : memref<index>
  }
  scf.forall (%i) in (4) {
    %v = memref.load %m[] : memref<index>
    %writes = arith.cmpi eq, %i, %writer : index
    scf.if %writes {
      memref.store %v, %m[] : memref<index>
    }
  }
  return
}
