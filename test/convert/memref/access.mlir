// RUN: plumb opt %s --lower-to-llvm -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-translate %t --mlir-to-llvmir -o /dev/null
// RUN: plumb run %s -e hinted '[[1,2,3],[4,5,6]]' 0:1 1 | FileCheck %s --check-prefix=HINTED
// RUN: plumb run %s -e integers '[5]' -3 | FileCheck %s --check-prefix=INTS --match-full-lines
// RUN: plumb run %s -e floats '[nan]' 2 | FileCheck %s --check-prefix=FLOATS --match-full-lines
// RUN: plumb run %s -e narrow 3 | FileCheck %s --check-prefix=NARROW --match-full-lines

// Static strides are constants, and only the aligned pointer is read.
// CHECK-LABEL: llvm.func @hinted(
// CHECK-NOT:     llvm.extractvalue
// CHECK:         llvm.intr.assume {{.*}} ["separate_storage"(%arg1, %arg8
// CHECK:         llvm.intr.prefetch
// CHECK:         llvm.mul {{.*}} overflow<nsw, nuw>
// CHECK:         llvm.getelementptr inbounds|nuw %arg1
// CHECK-NEXT:    llvm.load {{.*}} {alignment = 2 : i64, nontemporal}
// HINTED: %arg1 = [5]
func.func @hinted(%a: memref<2x3xi32>, %b: memref<1xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %from, %to = memref.distinct_objects %a, %b : memref<2x3xi32>, memref<1xi32>
  memref.prefetch %to[%c0], write, locality<3>, data : memref<1xi32>
  %x = memref.load %from[%i, %i] {nontemporal = true, alignment = 2} : memref<2x3xi32>
  memref.store %x, %to[%c0] : memref<1xi32>
  return
}

// Each update yields the element as it was.
// CHECK-LABEL: llvm.func @integers(
// CHECK:         llvm.atomicrmw add
// CHECK:         llvm.cmpxchg
// INTS:      5
// INTS-NEXT: 2
// INTS-NEXT: -6
// INTS-NEXT: -3
// INTS-NEXT: %arg0 = [0]
func.func @integers(%a: memref<1xi32>, %x: i32) -> (i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %0 = memref.atomic_rmw addi %x, %a[%c0] : (i32, memref<1xi32>) -> i32
  %1 = memref.atomic_rmw muli %x, %a[%c0] : (i32, memref<1xi32>) -> i32
  %2 = memref.atomic_rmw maxu %x, %a[%c0] : (i32, memref<1xi32>) -> i32
  %3 = memref.atomic_rmw xori %x, %a[%c0] : (i32, memref<1xi32>) -> i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// A NaN equals nothing, but the exchange compares bits, so it ends.
// FLOATS:      nan
// FLOATS-NEXT: nan
// FLOATS-NEXT: 2
// FLOATS-NEXT: %arg0 = [-2]
func.func @floats(%a: memref<1xf32>, %x: f32) -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %0 = memref.atomic_rmw mulf %x, %a[%c0] : (f32, memref<1xf32>) -> f32
  %1 = memref.atomic_rmw maxnumf %x, %a[%c0] : (f32, memref<1xf32>) -> f32
  %2 = memref.generic_atomic_rmw %a[%c0] : memref<1xf32> {
  ^bb0(%old: f32):
    %new = arith.negf %old : f32
    memref.atomic_yield %new : f32
  }
  return %0, %1, %2 : f32, f32, f32
}

// NARROW: -2
func.func @narrow(%x: i3) -> i3 {
  %a = memref.alloca() : memref<i3>
  memref.store %x, %a[] : memref<i3>
  %0 = memref.atomic_rmw addi %x, %a[] : (i3, memref<i3>) -> i3
  %1 = memref.atomic_rmw mins %x, %a[] : (i3, memref<i3>) -> i3
  return %1 : i3
}
