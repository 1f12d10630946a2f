// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{either tensors or memrefs}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{a result for each tensor}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{must have the type of its init}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%s: f32, %u: memref<*xf32>) {
  // expected-error @+1 {{must be a ranked tensor or memref}}
  linalg.fill ins(%s : f32) outs(%u : memref<*xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs 2 in 'ins' and 1 in 'outs'}}
  linalg.add ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%i: memref<4xi32>) {
  // expected-error @+1 {{not defined on elements of type}}
  linalg.exp ins(%i : memref<4xi32>) outs(%i : memref<4xi32>)
  return
}

// -----

func.func @f(%i: memref<4xi32>, %h: memref<4xindex>) {
  // expected-error @+1 {{cannot convert}}
  linalg.copy ins(%i : memref<4xi32>) outs(%h : memref<4xindex>)
  return
}

// -----

func.func @f(%s: f32, %i: memref<4xi32>) {
  // expected-error @+1 {{yields f32 for an init}}
  linalg.fill ins(%s : f32) outs(%i : memref<4xi32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>, %l: memref<5xf32>) {
  // expected-error @+1 {{size 5 in dimension 0, but its loop has 4 turns}}
  linalg.copy ins(%m : memref<4xf32>) outs(%l : memref<5xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{its subscript reaches 6}}
  linalg.conv_1d ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>, %q: memref<4x4xf32>) {
  // expected-error @+1 {{has rank 1, but needs 2}}
  linalg.matmul ins(%m, %q : memref<4xf32>, memref<4x4xf32>) outs(%q : memref<4x4xf32>)
  return
}

// -----

func.func @f(%c: memref<1x4x1xf32>, %k: memref<1x1x1xf32>) {
  // expected-error @+1 {{'strides' must be a dense list of 1 i64}}
  linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>}
      ins(%c, %k : memref<1x4x1xf32>, memref<1x1x1xf32>) outs(%c : memref<1x4x1xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs a #linalg.elementwise_kind}}
  linalg.elementwise kind=7 ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%q: memref<4x4xf32>) {
  // expected-error @+1 {{no transpose or broadcast}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, n)>,
      affine_map<(m, n, k) -> (k, n)>,
      affine_map<(m, n, k) -> (m, n)>] ins(%q, %q : memref<4x4xf32>, memref<4x4xf32>) outs(%q : memref<4x4xf32>)
  return
}

// -----

func.func @f(%q: memref<4x4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{must subscript at least two}}
  linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
      affine_map<(m, n, k) -> (n)>,
      affine_map<(m, n, k) -> (m, n)>] ins(%q, %m : memref<4x4xf32>, memref<4xf32>) outs(%q : memref<4x4xf32>)
  return
}

// -----

func.func @f(%q: memref<4x4xf32>) {
  // expected-error @+1 {{requires attribute 'indexing_maps'}}
  linalg.contract ins(%q, %q : memref<4x4xf32>, memref<4x4xf32>) outs(%q : memref<4x4xf32>)
  return
}

// -----

func.func @f(%q: memref<4x4xf32>) {
  // expected-error @+1 {{twice in 'permutation'}}
  linalg.transpose ins(%q : memref<4x4xf32>) outs(%q : memref<4x4xf32>) permutation = [0, 0]
  return
}

// -----

func.func @f(%m: memref<4xf32>, %q: memref<4x4xf32>) {
  // expected-error @+1 {{has 2 in 'dimensions', but the rank is 2}}
  linalg.broadcast ins(%m : memref<4xf32>) outs(%q : memref<4x4xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%q: memref<4x4xf32>, %m: memref<4xf32>) {
  // expected-error @+1 {{in increasing order}}
  linalg.reduce { arith.addf } ins(%q : memref<4x4xf32>) outs(%m : memref<4xf32>) dimensions = [1, 0]
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{unknown op}}
  linalg.map { arith.nothing } ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{has 1 in 'dimension'}}
  linalg.softmax dimension(1) ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{has 2 maps for 1 operands}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{and no symbols}}
  linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>], iterator_types = ["parallel"]}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{size no operand gives}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i)>], iterator_types = ["parallel"]}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{must be "parallel" or "reduction"}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{a body with 1 arguments}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%m : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%i: memref<4xi32>) {
  // expected-error @+1 {{argument 0 of the body must be}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%i : memref<4xi32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{directly inside a structured op}}
  linalg.index 0 : index
  return
}

// -----

func.func @f(%o: tensor<3xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs a padding value}}
  linalg.pack %o inner_dims_pos = [0] inner_tiles = [2] into %p
      : tensor<3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%p: tensor<2x2xf32>, %t: tensor<4xf32>) {
  // expected-error @+1 {{needs a packed type like}}
  linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %t
      : tensor<2x2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%p: tensor<2x2xf32>, %t: tensor<4xf32>) {
  // expected-error @+1 {{tiles of size 1 or more}}
  linalg.unpack %p inner_dims_pos = [0] inner_tiles = [0] into %t
      : tensor<2x2xf32> -> tensor<4xf32>
  return
}
