// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @+1 {{has 1 branch weights for 2}}
  cf.cond_br %c weights([1]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^exit, ^exit
^exit:
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{the flag must be an integer}}
  cf.switch %n : index, [default: ^exit]
^exit:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{expected the integer of a case}}
  cf.switch %x : i32, [default: ^exit, ]
^exit:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{has 0 case values for 1}}
  "cf.switch"(%x)[^exit, ^exit] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^exit:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{of the flag's type}}
  "cf.switch"(%x)[^exit, ^exit] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^exit:
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{share its case operands}}
  "cf.switch"(%x)[^exit, ^exit] <{case_operand_segments = array<i32: 5>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^exit:
  return
}
