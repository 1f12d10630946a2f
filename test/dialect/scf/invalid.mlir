// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{1 initial values are given with 0 types}}
  scf.for %i = %n to %n step %n iter_args(%a = %x) {}
  return
}

// -----

func.func @f(%n: index, %x: i32, %c: i1) {
  // expected-error @+1 {{yielded value #0 of type i1}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has 0 body arguments}}
  "scf.for"(%n, %n, %n) ({ scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @+1 {{needs an else region}}
  %r = scf.if %c -> i32 { scf.yield %x : i32 }
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @+1 {{has 1 yielded value, but}}
  scf.if %c { scf.yield %x : i32 }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{first region with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @+1 {{has 1 passed value}}
  scf.while : () -> () { scf.condition(%c) %x : i32 } do { scf.yield }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has the case 2 twice}}
  scf.index_switch %n case 2 {} case 2 {} default {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{one entry for each of 2}}
  scf.parallel (%i, %j) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{the step 0, which is not positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{has 1 results for 0 reductions}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {}
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
  // expected-error @+1 {{take two arguments of type i32}}
  scf.reduce(%x : i32) { scf.reduce.return %x : i32 }
  }
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
  // expected-error @+1 {{no parallel update}}
  scf.forall.in_parallel { %k = arith.constant 0 : i32 }
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has an empty block}}
  "scf.for"(%n, %n, %n) ({^body(%i: index):}) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{must end its body with 'scf.reduce'}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.yield
  }
  return
}
