// RUN: plumb opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{use of undefined value '%x'}}
"t.use"(%x) : (i1) -> ()

// -----

// expected-note @+1 {{first defined here}}
%x = "t.def"() : () -> i1
// expected-error @+1 {{redefinition of '%x'}}
%x = "t.def"() : () -> i1

// -----

// expected-note @+1 {{first defined here}}
%x = "t.def"() : () -> i1
// expected-error @+1 {{redefinition of '%x'}}
"t.op"() ({ ^entry(%x: i1): }) : () -> ()

// -----

// expected-note @+1 {{defined here}}
%x = "t.def"() : () -> i1
// expected-error @+1 {{'%x' is used as 'i2' but has type 'i1'}}
"t.use"(%x) : (i2) -> ()

// -----

// expected-note @+1 {{used here}}
"t.use"(%x) : (i2) -> ()
// expected-error @+1 {{'%x' is defined as 'i1' but was used as 'i2'}}
%x = "t.def"() : () -> i1

// -----

%x = "t.def"() : () -> i1
// expected-error @+1 {{there is no '%x#1'}}
"t.use"(%x#1) : (i1) -> ()

// -----

// expected-error @+1 {{there is no '%x#1'}}
"t.use"(%x#1) : (i1) -> ()
%x = "t.def"() : () -> i1

// -----

"t.op"() ({ %x = "t.def"() : () -> i1 }) : () -> ()
// expected-error @+1 {{use of undefined value '%x'}}
"t.use"(%x) : (i1) -> ()

// -----

// expected-note @+1 {{defined here}}
%x = "t.def"() : () -> i1
func.func @f() -> i1 {
  // expected-error @+1 {{across the boundary of an isolated op}}
  return %x : i1
}

// -----

func.func @f() -> i1 {
  // expected-error @+1 {{across the boundary of an isolated op}}
  return %x : i1
}
// expected-note @+1 {{defined here}}
%x = "t.def"() : () -> i1

// -----

// expected-error @+1 {{has 1 results, not 2}}
%a, %b = "t.def"() : () -> i1

// -----

// expected-error @+1 {{at least one result}}
%a:0 = "t.def"() : () -> ()

// -----

// expected-error @+1 {{expected '='}}
%a "t.def"() : () -> i1

// -----

// expected-error @+1 {{has 1 operands but lists 0 types}}
"t.op"(%a) : () -> ()

// -----

// expected-error @+1 {{needs a function type}}
"t.op"() : i1

// -----

// expected-error @+1 {{cannot be empty}}
""() : () -> ()

// -----

// expected-error @+1 {{unknown op 'arith.nothing'}}
"arith.nothing"() : () -> ()

// -----

// expected-error @+1 {{only the generic form}}
t.op

// -----

// expected-error @+1 {{requires 1 result}}
"arith.constant"() <{value = 1}> : () -> ()

// -----

// expected-error @+1 {{requires 1 region}}
"builtin.module"() : () -> ()

// -----

// expected-error @+1 {{needs a dictionary}}
"arith.constant"() <1> : () -> i64

// -----

// expected-warning @+1 {{has no property 'colour'}}
"arith.constant"() <{value = 1, colour}> : () -> i64

// -----

// expected-error @+1 {{is not a terminator}}
"arith.constant"()[^a] : () -> i1

// -----

// expected-error @+1 {{has no block '^nowhere'}}
"t.op"() ({ "t.jump"()[^nowhere] : () -> () }) : () -> ()

// -----

"t.op"() ({
// expected-note @+1 {{first defined here}}
^a:
// expected-error @+1 {{redefinition of '^a'}}
^a:
}) : () -> ()

// -----

// expected-error @+1 {{takes no label}}
func.func @f(%x: i1) { ^entry: return }

// -----

// expected-error @+1 {{has no result number}}
func.func @f(%x#0: i1) { return }

// -----

func.func @f(%c: i1) {
  scf.if %c {
    // expected-error @+1 {{unknown op 'call'}}
    call @f(%c) : (i1) -> ()
  }
  return
}

// -----

// expected-error @+1 {{undefined alias '#never'}}
"t.op"() : () -> () loc(#never)

// -----

// expected-error @+1 {{not a location}}
"t.op"() : () -> () loc(#one)
#one = 1

// -----

// What is missing is reported where it belongs, and not at the next token.
// expected-error @+1 {{expected ':'}}
"t.op"() // comment

"t.next"() : () -> ()

// -----

func.func @bound_from_own_body(%n: index) {
  // expected-error @+1 {{does not dominate}}
  scf.for %i = %inner to %n step %n {
    // expected-note @+1 {{defined here}}
    %inner = arith.constant 0 : index
  }
  return
}
