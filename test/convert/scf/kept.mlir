// RUN: plumb opt %s --convert-scf-to-cf --remarks --verify-diagnostics | FileCheck %s

// The body of an affine loop must stay one block.
// CHECK-LABEL: func.func @in_affine_loop
// CHECK:         scf.if
func.func @in_affine_loop(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{is kept: the region around it cannot hold several blocks}}
    scf.if %c {
      vector.print %i : index
    }
  }
  return
}

// CHECK-LABEL: func.func @shared_outputs
// CHECK:         scf.forall
func.func @shared_outputs(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{is kept: it has shared output tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return %r : tensor<4xf32>
}
