// RUN: plumb opt %s --split-input-file --verify-diagnostics --lower-to-llvm

func.func @f(%s: vector<[4]xf32>) {
  // expected-error @+1 {{scalable vectors are not supported}}
  %0 = vector.reduction <add>, %s : vector<[4]xf32> into f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{scalable vectors are not supported}}
  %0 = vector.vscale
  return
}

// -----

func.func @f(%x: f32) -> vector<100000x100000x100000xf32> {
  // expected-error @+1 {{too many elements}}
  %0 = vector.broadcast %x : f32 to vector<100000x100000x100000xf32>
  return %0 : vector<100000x100000x100000xf32>
}

// -----

func.func @f(%p: memref<2x3xf32>) -> memref<vector<2x3xf32>> {
  // expected-error @+1 {{padded or packed in memory}}
  %0 = vector.type_cast %p : memref<2x3xf32> to memref<vector<2x3xf32>>
  return %0 : memref<vector<2x3xf32>>
}
