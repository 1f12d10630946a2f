// RUN: plumb opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot be public}}
func.func @f()

// -----

// expected-error @+1 {{a body cannot be empty}}
func.func @f() {}

// -----

// expected-error @+1 {{have names or none has}}
func.func private @f(%a: i32, i32)

// -----

// expected-error @+1 {{on input #0, which needs a dialect's prefix}}
func.func private @f(i32 {plain})

// -----

// expected-error @+1 {{has 2 entries in 'res_attrs' for 1}}
func.func private @f() -> i32 attributes {res_attrs = [{}, {}]}

// -----

// expected-error @+1 {{cannot be given as attributes}}
func.func private @f() attributes {sym_name = "g"}

// -----

// expected-error @+1 {{entry block argument #0 of type f32}}
func.func @f(i32) {
^entry(%x: f32):
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{has 1 operand, but the function's results number 0}}
  return %x : i32

}

// -----

func.func @f() {
  // expected-error @+1 {{@missing, which is not defined}}
  call @missing() : () -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{argument #0 of type i1}}
  %r = call @g(%c) : (i1) -> i32
  return
}
func.func private @g(i32) -> i32

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{has 0 results}}
  call @g(%x) : (i32) -> ()
  return
}
func.func private @g(i32) -> i32

// -----

func.func @f() {
  // expected-error @+1 {{must have the function's type}}
  %r = constant @g : () -> ()
  return
}
func.func private @g(i32) -> i32
