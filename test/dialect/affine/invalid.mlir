// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{is no valid symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    // expected-error @below {{is no valid symbol}}
    affine.if affine_set<()[s0] : (s0 >= 0)>()[%0] {
    }
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %0 = arith.addi %i, %n : index
    %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%0)
    // expected-error @below {{is no valid dimension}}
    %2 = affine.load %A[%1] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  %0 = affine.for %i = 0 to 4 iter_args(%at = %n) -> index {
    // expected-error @below {{is no valid dimension}}
    %1 = affine.load %A[%at] : memref<?xf32>
    affine.yield %at : index
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{is no valid dimension}}
    affine.parallel (%j) = (0) to (%i) {
    }
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    %zero = arith.constant 0 : index
    %B = memref.alloc(%i) : memref<?xf32>
    %size = memref.dim %B, %zero : memref<?xf32>
    // expected-error @below {{is no valid symbol}}
    affine.for %j = 0 to %size {
    }
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{takes as a symbol}}
    %0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%i]
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs a map with one result}}
  %0 = affine.apply affine_map<() -> (1, 2)>()
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{gives 0 dimensions and 1 symbols}}
  %0 = affine.apply affine_map<(d0) -> (d0)>()[%n]
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{has 1 operands for 2}}
  %0 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%n)
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{at least one result}}
  %0 = affine.max affine_map<() -> ()>()
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs 'min' before}}
  affine.for %i = 0 to affine_map<() -> (1, 2)>() {
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{positive integer as its step}}
  affine.for %i = 0 to 4 step -1 {
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{1 initial values are given with 2 types}}
  %0:2 = affine.for %i = 0 to 4 iter_args(%a = %n) -> (index, index) {
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %n) -> index {
    // expected-error @below {{differs in type}}
    affine.yield %A : memref<?xf32>
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs an else region}}
  %0 = affine.if affine_set<() : ()>() -> index {
    affine.yield %n : index
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs one upper bound for each}}
  affine.parallel (%i, %j) = (0, 0) to (4) {
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs constants as its steps}}
  affine.parallel (%i) = (0) to (4) step (%n) {
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{must be a float to suit}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addf") -> index {
    affine.yield %n : index
  }
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{has 2 subscripts for a memref of rank 1}}
  %0 = affine.load %A[0, 0] : memref<?xf32>
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{a vector of the memref's elements}}
  %0 = affine.vector_load %A[0] : memref<?xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{must end with a count}}
  affine.dma_start %A[0], %A[0], %A[0], %n, %n : memref<?xf32>, memref<?xf32>, memref<?xf32>
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs an affine map as 'tag_map'}}
  "affine.dma_wait"(%A, %n) : (memref<?xf32>, index) -> ()
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs 1 or 2 indices}}
  %0 = affine.linearize_index [%n, %n, %n] by (4) : index
  return
}

// -----

func.func @f(%A: memref<?xf32>, %n: index) {
  // expected-error @below {{needs a positive basis}}
  %0:2 = affine.delinearize_index %n into (0) : index, index
  return
}
