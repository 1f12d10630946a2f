// RUN: plumb opt %s --lower-to-llvm --split-input-file --verify-diagnostics

func.func @f(%m: memref<4xi32>) -> memref<4xindex> {
  // expected-error @below {{cannot change size in place}}
  %r = arith.index_cast %m : memref<4xi32> to memref<4xindex>
  return %r : memref<4xindex>
}

// -----

func.func @f(%v: vector<100000x100000x2xf32>) -> vector<100000x100000x2xf32> {
  // expected-error @below {{too many rows}}
  %r = arith.negf %v : vector<100000x100000x2xf32>
  return %r : vector<100000x100000x2xf32>
}

// -----

func.func @f(%v: vector<[4]xf32>) -> vector<[4]xf32> {
  // expected-error @below {{one lane at a time}}
  %r = math.erf %v : vector<[4]xf32>
  return %r : vector<[4]xf32>
}
