// MLIR's verifier accepts these, but they cannot run.
// RUN: plumb opt %s --lower-affine --split-input-file --verify-diagnostics

func.func @endless() {
  // expected-error @below {{cannot run with a step of 0}}
  affine.for %i = 0 to 4 step 0 {
  }
  return
}

// -----

func.func @backwards() {
  // expected-error @below {{cannot run with a step of -1}}
  affine.parallel (%i) = (4) to (0) step (-1) {
  }
  return
}

// -----

func.func @rank(%tag: memref<1xi32>, %n: index) {
  // expected-error @below {{has 2 subscripts for a memref of rank 1}}
  affine.dma_wait %tag[0, 0], %n : memref<1xi32>
  return
}
