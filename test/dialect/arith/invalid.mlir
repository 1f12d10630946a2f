// RUN: plumb opt %s --split-input-file --verify-diagnostics
// RUN: not mlir-opt %s --split-input-file 2>/dev/null | not grep module

func.func @f() {
  // expected-error @below {{must be signless}}
  arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  // expected-error @below {{no integer, float or set of elements}}
  arith.constant "text" : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{same number in every lane}}
  arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{needs more than 8 bits, has 8}}
  arith.extsi %a : i8 to i8
  return
}

// -----

func.func @f(%x: f16) {
  // expected-error @below {{needs fewer than 16 bits}}
  arith.truncf %x : f16 to bf16
  return
}

// -----

func.func @f(%x: f16) {
  // expected-error @below {{needs 16 bits, has 32}}
  arith.bitcast %x : f16 to i32
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{an index to an integer}}
  arith.index_cast %a : i8 to i32
  return
}

// -----

func.func @f(%m: memref<4xi32>) {
  // expected-error @below {{not the shape}}
  arith.index_cast %m : memref<4xi32> to index
  return
}

// -----

func.func @f(%t: tensor<?xi32>) {
  // expected-error @below {{not the shape}}
  arith.sitofp %t : tensor<?xi32> to tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32, "a">) {
  // expected-error @below {{encoding}}
  arith.extf %t : tensor<4xf32, "a"> to tensor<4xf64>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{'arith.addi' op}}
  arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{needs 3 operands}}
  arith.select %c, %c : i1
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %t: tensor<4xf32>) {
  // expected-error @below {{shape of the result}}
  arith.select %c, %t, %t : tensor<?xi1>, tensor<4xf32>
  return
}
