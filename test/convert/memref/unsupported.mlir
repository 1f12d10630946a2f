// RUN: plumb opt %s --lower-to-llvm --split-input-file --verify-diagnostics -o /dev/null

#tiles = affine_map<(i) -> (i floordiv 2, i mod 3)>
func.func @f(%a: memref<4xf32, #tiles>) {
  // expected-error @+1 {{a layout with no strides}}
  %0 = memref.cast %a : memref<4xf32, #tiles> to memref<*xf32>
  memref.dealloc %0 : memref<*xf32>
  return
}

// -----

func.func @f(%a: memref<i256>, %x: i256) {
  // expected-error @+1 {{no atomic instruction is so wide}}
  %0 = memref.atomic_rmw addi %x, %a[] : (i256, memref<i256>) -> i256
  return
}

// -----

// expected-error @+1 {{a layout with symbols}}
memref.global @g : memref<2xf32, strided<[?]>> = uninitialized

// -----

// expected-error @+1 {{more elements than an index can count}}
memref.global @g : memref<4294967296x4294967296xf32> = uninitialized

// -----

// expected-error @+1 {{undefined for some of its elements}}
memref.global @g : memref<2xi8, affine_map<(i) -> (i mod -3 + 10, i)>> = dense<[1, 2]>
