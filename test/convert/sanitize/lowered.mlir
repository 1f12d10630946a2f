// A module that MLIR or Plumb has lowered has the faults of its source, less those of shapes.

// RUN: mlir-opt %s --lower-affine --convert-scf-to-cf --expand-strided-metadata --lower-affine \
// RUN:   --convert-to-llvm --reconcile-unrealized-casts -o %t.theirs
// RUN: plumb opt %s --lower-to-llvm -o %t.ours
// DEFINE: %{file} = %t.theirs
// DEFINE: %{run} = plumb run %{file} -O0 --sanitize --signature '(memref<4xi32>, index) -> i32' 3
// DEFINE: %{all} = { %{run} 1 && %{run} 2 && not %{run} 8; } 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=warning --implicit-check-not=error
// RUN: %{all}
// REDEFINE: %{file} = %t.ours
// RUN: %{all}

// CHECK: warning: result 0 is poison
// CHECK: {{^}}3
// CHECK: error: byte 32 is outside an allocation of 32 bytes
// CHECK: note: allocated here
func.func @spread(%from: memref<4xi32>, %i: index) -> i32 {
  %m = memref.alloc() : memref<8xi32>
  %even = memref.subview %m[0] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2]>>
  memref.copy %from, %even : memref<4xi32> to memref<4xi32, strided<[2]>>
  %v = memref.load %m[%i] : memref<8xi32>
  memref.dealloc %m : memref<8xi32>
  return %v : i32
}
