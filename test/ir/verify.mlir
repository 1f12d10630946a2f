// RUN: plumb opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @use_before_definition() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  "test.use"(%late) : (i32) -> ()
  // expected-note @+1 {{operand defined here}}
  %late = arith.constant 1 : i32
  return
}

// -----

func.func @defined_on_one_path(%c: i1) -> i32 {
  cf.cond_br %c, ^then, ^join
^then:
  // expected-note @+1 {{operand defined here}}
  %x = arith.constant 1 : i32
  cf.br ^join
^join:
  // expected-error @+1 {{does not dominate}}
  return %x : i32
}

// -----

// Order means nothing in unreachable code, in a module, or in an unknown op.
"test.use"(%global) : (i32) -> ()
%global = "test.define"() : () -> i32
func.func @unordered() {
  "test.graph"() ({
    %a = "test.cycle"(%a) : (i32) -> i32
  }) : () -> ()
  return
^unreachable:
  %b = arith.addi %b, %b : i32
  return
}

// -----

// expected-note @+1 {{defined here}}
%outer = arith.constant 1 : i32
"func.func"() <{sym_name = "isolated", function_type = () -> ()}> ({
  // expected-error @+1 {{across the boundary of an isolated op}}
  "test.use"(%outer) : (i32) -> ()
  "func.return"() : () -> ()
}) : () -> ()

// -----

// expected-note @+1 {{first definition}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol 'twice'}}
func.func private @twice()

// -----

func.func @no_terminator() {
  // expected-error @+1 {{is no terminator}}
  %x = arith.constant 1 : i32
}

// -----

func.func @early_terminator() {
  // expected-error @+1 {{must be the last op}}
  return
  return
}

// -----

func.func @branch_type(%x: i32) {
  // expected-error @+1 {{passes 'i32' to argument #0 of successor #0, which is 'f32'}}
  cf.br ^next(%x : i32)
^next(%y: f32):
  return
}

// -----

func.func @operand_count(%x: i32) {
  // expected-error @+1 {{requires 2 operands, but has 1}}
  %y = "arith.addi"(%x) : (i32) -> i32
  return
}

// -----

func.func @result_count(%x: i32) {
  // expected-error @+1 {{requires 1 result, but has 0}}
  "arith.addi"(%x, %x) : (i32, i32) -> ()
  return
}

// -----

func.func @missing_property(%x: i32) {
  // expected-error @+1 {{requires attribute 'predicate'}}
  %y = "arith.cmpi"(%x, %x) : (i32, i32) -> i1
  return
}

// -----

func.func @segments(%n: index) {
  // expected-error @+1 {{has 1 operands, but 'operandSegmentSizes' adds up to 2}}
  %m = "memref.alloc"(%n) <{operandSegmentSizes = array<i32: 1, 1>}> : (index) -> memref<?xf32>
  return
}
