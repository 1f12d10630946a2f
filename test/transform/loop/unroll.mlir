// RUN: plumb opt %s --affine-loop-unroll=unroll-factor=3 --mlir-print-local-scope | FileCheck %s
// RUN: plumb opt %s --affine-loop-unroll=unroll-factor=-1 --remarks 2> %t.remarks | FileCheck %s --check-prefix=FULL
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-loop-unroll="unroll-factor=-1 unroll-full-threshold=7" | FileCheck %s --check-prefix=SHORT
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-unroll=unroll-factor=3
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-unroll="unroll-factor=5 cleanup-unroll unroll-num-reps=2"
// RUN: plumb opt %s --affine-loop-unroll -o %t
// RUN: plumb run -O0 %t -e dynamic 1:16 -9223372036854775808 | count 0
// RUN: not plumb opt %s --affine-loop-unroll=unroll-factor=0

// CHECK-LABEL: func.func @sum
// CHECK:         affine.for {{.*}} = 0 to 6 step 3 iter_args
// CHECK-COUNT-3:   arith.addf
// CHECK:         affine.for {{.*}} = 6 to 8 iter_args
// FULL-LABEL: func.func @sum
// FULL-NOT:      affine.for
// FULL-COUNT-8:  arith.addf
// SHORT-LABEL: func.func @sum
// SHORT-NEXT:    affine.for
func.func @sum(%a: memref<8xf32>, %x: f32) -> f32 {
  %r = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
    %v = affine.load %a[%i] : memref<8xf32>
    %t = arith.addf %s, %v : f32
    affine.yield %t : f32
  }
  return %r : f32
}

// CHECK-LABEL: func.func @dynamic
// CHECK:         affine.for {{.*}} step 3
// CHECK:         affine.for
// WHY: cannot unroll fully: the number of turns is not known
func.func @dynamic(%a: memref<16xi32>, %n: index) {
  affine.for %i = 6 to min affine_map<()[n] -> (n, 16)>()[%n] {
    %v = affine.load %a[%i] : memref<16xi32>
    %w = arith.addi %v, %v : i32
    affine.store %w, %a[%i] : memref<16xi32>
  }
  return
}

// No affine bound says where the rest of a partial tile starts, so each group is tested.
// CHECK-LABEL: func.func @in_a_tile
// CHECK:         affine.for {{.*}} step 3
// CHECK-NEXT:    affine.if
// CHECK-COUNT-3:   arith.addi
// CHECK:         else
// CHECK-NEXT:    affine.for
// SHORT-LABEL: func.func @in_a_tile
// SHORT-COUNT-3: affine.for {{.*}} to min
func.func @in_a_tile(%a: memref<20xi32>) {
  affine.for %t = 0 to 20 step 8 {
    affine.for %i = affine_map<(t) -> (t)>(%t) to min affine_map<(t) -> (t + 8, 20)>(%t) {
      %v = affine.load %a[%i] : memref<20xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%i] : memref<20xi32>
    }
  }
  return
}

// FULL-LABEL: func.func private @huge
// FULL-NEXT:     affine.for
// WHY: cannot unroll fully: the result would have over 131,072 ops
func.func private @huge(%a: memref<?xi32>, %x: i32) {
  affine.for %i = 0 to 1000000000 {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  return
}
