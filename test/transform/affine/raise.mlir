// RUN: plumb opt %s --raise-scf-to-affine --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-raise-from-memref | FileCheck %s --check-prefix=ACCESS
// RUN: plumb opt %s --raise-scf-to-affine --remarks 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @triangle
// CHECK:       affine.for %[[I:.*]] = 0 to %dim
// CHECK-NEXT:  affine.for %[[J:.*]] = affine_map<(d0) -> (d0 + 1)>(%[[I]]) to min
// CHECK-NEXT:  affine.if
// CHECK-NEXT:  affine.load %arg0[%[[J]] - 1]
// CHECK-NEXT:  affine.store %{{.*}}, %arg0[%[[J]] floordiv 2]
func.func @triangle(%A: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %from = arith.addi %i, %c1 : index
    %far = arith.addi %i, %c5 : index
    %to = arith.minsi %far, %n : index
    scf.for %j = %from to %to step %c1 {
      %late = arith.cmpi sgt, %j, %c2 : index
      scf.if %late {
        %k = arith.subi %j, %c1 : index
        %half = arith.divsi %j, %c2 : index
        %a = memref.load %A[%k] : memref<?xi32>
        memref.store %a, %A[%half] : memref<?xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @narrow_counter
// CHECK:       affine.for %[[I:.*]] = 0 to {{.*}} iter_args
// CHECK:       affine.load %arg0[%[[I]] + 1]
func.func @narrow_counter(%A: memref<9xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c7 = arith.constant 7 : i32
  %n = arith.andi %x, %c7 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 : i32 {
    %next = arith.addi %i, %c1 : i32
    %at = arith.index_cast %next : i32 to index
    %a = memref.load %A[%at] : memref<9xi32>
    %p = arith.muli %a, %i : i32
    %t = arith.addi %s, %p : i32
    scf.yield %t : i32
  }
  return %r : i32
}

// A variable that was a symbol of an apply becomes a dimension.
// CHECK-LABEL: @parallel
// CHECK:       affine.parallel (%[[I:.*]]) = (0) to (8) step (2)
// CHECK:       affine.store %{{.*}}, %arg0[%[[I]] + 1]
func.func @parallel(%A: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c8) step (%c2) {
    %k = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%i]
    memref.store %k, %A[%k] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: @machine_numbers
// CHECK:       affine.for
// CHECK:       memref.store
// CHECK:       memref.store
// CHECK:       scf.if
// WHY-COUNT-2: cannot raise to affine: a subscript is not affine
// WHY:         cannot raise to affine: the condition is not affine, or could overflow
func.func @machine_numbers(%A: memref<256xi32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %low = arith.constant -4 : index
  %huge = arith.constant 6148914691236517205 : index
  scf.for %i = %low to %c3 step %c1 {
    %rest = arith.remsi %i, %c3 : index
    %k = arith.addi %rest, %c3 : index
    memref.store %x, %A[%k] : memref<256xi32>
    %wraps = arith.muli %i, %huge : index
    %hash = arith.remui %wraps, %c3 : index
    memref.store %x, %A[%hash] : memref<256xi32>
    %below = arith.cmpi slt, %i, %n : index
    scf.if %below {
      memref.store %x, %A[%c0] : memref<256xi32>
    }
  }
  return
}

// ACCESS-LABEL: @in_affine_loop
// ACCESS:       affine.load %arg0[%{{.*}} * 2]
// ACCESS:       memref.store
func.func @in_affine_loop(%A: memref<8xindex>) {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 4 {
    %k = arith.muli %i, %c2 : index
    %a = memref.load %A[%k] : memref<8xindex>
    %at = arith.remui %a, %c8 : index
    memref.store %i, %A[%at] : memref<8xindex>
  }
  return
}

// Each product wraps around to 0.
// CHECK-LABEL: @wrapping_subscript
// CHECK:       memref.store
func.func @wrapping_subscript(%m: memref<1xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c13 = arith.constant 13 : index
  %huge = arith.constant 0x4000000000000000 : index
  scf.for %i = %c0 to %c13 step %c4 {
    %j = arith.muli %i, %huge : index
    memref.store %x, %m[%j] : memref<1xi32>
  }
  return
}
