// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{needs 1 size operands}}
  %r = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{needs 2 indices}}
  %r = tensor.extract %t[%i] : tensor<4x4xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{must agree in shape}}
  %r = tensor.cast %t : tensor<4x4xf32> to tensor<4x5xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{element width}}
  %r = tensor.bitcast %t : tensor<4x4xf32> to tensor<4x4xi64>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{the slice must be tensor<2x2xf32>}}
  %r = tensor.extract_slice %t[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{slice runs past dimension 0}}
  %r = tensor.extract_slice %t[3, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{must have size 8}}
  %r = tensor.concat dim(0) %t, %t : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{do not multiply to 8}}
  %r = tensor.collapse_shape %t [[0, 1]] : tensor<4x4xf32> into tensor<8xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{has 1 elements}}
  %r = tensor.from_elements %i : tensor<2xindex>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{region needs 1 arguments}}
  %r = tensor.generate { tensor.yield %i : index } : tensor<2xindex>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{must rise}}
  %r = tensor.gather %t[%k] gather_dims([1, 0]) : (tensor<4x4xf32>, tensor<2xindex>) -> tensor<f32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{same number of elements}}
  %r = tensor.reshape %t(%k) : (tensor<4x4xf32>, tensor<2xindex>) -> tensor<3x3xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{must have one shape}}
  %r = bufferization.to_buffer %t : tensor<4x4xf32> to memref<4x5xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>, %k: tensor<2xindex>, %i: index) {
  // expected-error @below {{takes no sizes}}
  %r = bufferization.alloc_tensor(%i) copy(%t) : tensor<4x4xf32>
  return
}
