// RUN: plumb opt %s --split-input-file --verify-diagnostics

func.func @kinds(%i: i32) {
  // expected-error @+1 {{one of the letters S, R, C and O for each of its 1 axes}}
  tir.block "b" axes "SS" at(%i) from(%i) extent(%i) : i32 {
  ^bb0(%v: i32, %is_first: i1):
  }
  return
}

// -----

func.func @no_condition(%zero: i32) {
  %r = tir.reduce identity(%zero : i32) source {
    // expected-error @+1 {{what its parent takes}}
    tir.yield %zero : i32
  } combiner {
  ^bb0(%a: i32, %b: i32):
    tir.yield %a : i32
  }
  return
}

// -----

func.func @ramp(%i: i32) {
  // expected-error @+1 {{one fixed dimension}}
  %r = tir.ramp %i, %i : vector<2x2xi32>
  return
}

// -----

func.func @kind(%i: i32) {
  // expected-error @+1 {{as its tir.kind}}
  scf.for %j = %i to %i step %i : i32 {
  } {tir.kind = "threads"}
  return
}
