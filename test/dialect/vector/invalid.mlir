// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot stretch}}
  vector.broadcast %v : vector<4xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{index #0 must be from 0 to 3}}
  vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<2x3xf32>) {
  // expected-error @+1 {{has a position that holds 'vector<3xf32>'}}
  vector.insert %v, %a[0] : vector<4xf32> into vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{leaves dimension 0}}
  vector.extract_strided_slice %v {offsets = [9223372036854775807], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{mask entry #1 must be below 8}}
  vector.shuffle %v, %v [0, 8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  // expected-error @+1 {{must list each dimension}}
  vector.transpose %a, [1, 1] : vector<2x3xf32> to vector<3x2xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  // expected-error @+1 {{must keep the number of elements}}
  vector.shape_cast %a : vector<2x3xf32> to vector<5xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{must keep the number of bits}}
  vector.bitcast %v : vector<4xf32> to vector<3xf64>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>) {
  // expected-error @+1 {{cannot have the type}}
  vector.deinterleave %a : vector<2x3xf32> -> vector<2x1xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has a size of 0, so all must be}}
  vector.constant_mask [1, 0] : vector<2x3xi1>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot combine 'f32' by 'xor'}}
  vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %x: f32) {
  // expected-error @+1 {{must reduce distinct dimensions}}
  vector.multi_reduction <add>, %v, %x [1] : vector<4xf32> to f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %a: vector<2x3xf32>, %x: f32) {
  // expected-error @+1 {{disagree on the size of d1}}
  vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> ()>], iterator_types = ["reduction", "reduction"]} %a, %v, %x : vector<2x3xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %x: f32, %k: vector<4xi1>) {
  // expected-error @+1 {{needs a mask of type 'vector<2x3xi1>'}}
  vector.mask %k { vector.multi_reduction <add>, %a, %x [0, 1] : vector<2x3xf32> to f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %k: vector<4xi1>) {
  // expected-error @+1 {{cannot mask 'arith.addf'}}
  vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs 1 indices, but has 0}}
  vector.load %m[] : memref<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<2x3xf32>, %m: memref<4xf32>, %i: index) {
  // expected-error @+1 {{needs a memref of at least its vector's rank}}
  vector.store %a, %m[%i] : memref<4xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%x: f32, %m: memref<4xf32>, %i: index) {
  // expected-error @+1 {{needs an affine map}}
  vector.transfer_read %m[%i], %x : memref<4xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %m: memref<4xf32>, %i: index) {
  // expected-error @+1 {{results are distinct dimensions}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{must keep the scalar type}}
  vector.type_cast %m : memref<4xf32> to memref<vector<5xf32>>
  return
}

// -----

func.func @f(%v: vector<f32>, %t: tensor<f32>) {
  // expected-error @+1 {{must yield the tensor that it writes}}
  "vector.transfer_write"(%v, %t) <{in_bounds = [], permutation_map = affine_map<() -> ()>,
      operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (vector<f32>, tensor<f32>) -> ()
  return
}
