// RUN: plumb opt %s --allow-unregistered-dialect --optimise-loops --remarks 2>&1 | FileCheck %s

// CHECK: remark: 'affine.for' op left to LLVM: its block has no terminator
func.func @no_terminator(%x: memref<9000xi32>, %value: i32) {
  "some.region"() ({
    affine.for %i = 0 to 9000 {
      affine.store %value, %x[%i] : memref<9000xi32>
    }
  }) : () -> ()
  return
}

// CHECK: remark: 'affine.for' op left to LLVM: it accesses this kind of memory
!high = memref<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x9000xi32>
func.func @high_rank(%x: !high, %value: i32) {
  affine.for %i = 0 to 9000 {
    affine.store %value, %x[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, %i] : !high
  }
  return
}
