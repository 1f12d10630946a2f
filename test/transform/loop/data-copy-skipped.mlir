// A nest that skips its accesses may name memory that it must not touch.
// RUN: plumb opt %s --affine-data-copy-generate=fast-mem-space=0 -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check -O0 --effort 0.1 %s %t

memref.global "private" constant @table : memref<4xi32> = dense<[1,2,3,4]>

// CHECK-LABEL: @const_empty
// CHECK:       memref<i1>
func.func @const_empty(%n: index) {
  %g = memref.get_global @table : memref<4xi32>
  %z = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %m = arith.minsi %n, %c0 : index
  affine.for %i = 0 to %m { affine.store %z, %g[1] : memref<4xi32> }
  return
}

// CHECK-LABEL: @freed_empty
// CHECK-NOT:   affine.load
func.func @freed_empty(%n: index) {
  %g = memref.alloc() : memref<4xi32>
  %z = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %m = arith.minsi %n, %c0 : index
  memref.dealloc %g : memref<4xi32>
  affine.for %i = 0 to %m { affine.store %z, %g[1] : memref<4xi32> }
  return
}

// CHECK-LABEL: @freed_by_view
// CHECK-NOT:   affine.load
func.func @freed_by_view(%c: i1) {
  %g = memref.alloc() : memref<4xi32>
  %v = memref.cast %g : memref<4xi32> to memref<?xi32>
  %z = arith.constant 0 : i32
  scf.if %c { memref.dealloc %v : memref<?xi32> }
  affine.for %i = 0 to 4 { scf.if %c {} else { affine.store %z, %g[%i] : memref<4xi32> } }
  return
}
