// RUN: plumb opt %s --affine-loop-normalize --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: plumb opt %s --affine-loop-normalize=promote-single-iter=false | FileCheck %s --check-prefix=KEEP
// RUN: plumb check -O0 --effort 0.2 %s --affine-loop-normalize
// RUN: plumb opt %s --affine-loop-normalize -o %t
// RUN: plumb run -O0 %t -e parallel 1:16 -9223372036854775808 | count 0

// The band stays perfect.
// CHECK-LABEL: func.func @band
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 4
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to 3
// CHECK-NEXT:    affine.apply
// CHECK-NEXT:    affine.store {{.*}}[%[[I]] * 2 + 1, %[[J]] * 3 + 2]
func.func @band(%a: memref<9x11xindex>) {
  affine.for %i = 1 to 9 step 2 {
    affine.for %j = 2 to 11 step 3 {
      affine.store %i, %a[%i, %j] : memref<9x11xindex>
    }
  }
  return
}

// CHECK-LABEL: func.func @parallel
// CHECK:         affine.parallel ({{.*}}) = (0) to
// CHECK-NOT:     step
func.func @parallel(%a: memref<16xindex>, %n: index) {
  affine.parallel (%i) = (3) to (min(symbol(%n), 16)) step (2) {
    affine.store %i, %a[%i] : memref<16xindex>
  }
  return
}

// CHECK-LABEL: func.func @once
// CHECK-NOT:     affine.for
// KEEP-LABEL: func.func @once
// KEEP-NEXT:     affine.for {{.*}} = 0 to 1
func.func @once(%a: memref<8xindex>) {
  affine.for %i = 3 to 5 step 2 {
    affine.store %i, %a[%i] : memref<8xindex>
  }
  return
}

// CHECK-LABEL: func.func @moving_maximum
// CHECK:         affine.for {{.*}} = max {{.*}} step 2
// WHY: cannot normalize: the loop starts at a moving maximum
func.func @moving_maximum(%a: memref<16xindex>) {
  affine.for %t = 0 to 4 {
    affine.for %i = max affine_map<(t) -> (t * 2, 3)>(%t) to 11 step 2 {
      affine.store %t, %a[%i] : memref<16xindex>
    }
  }
  return
}
