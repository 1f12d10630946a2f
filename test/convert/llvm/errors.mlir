// RUN: plumb opt %s --lower-to-llvm --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @unknown_op() {
  affine.for %i = 0 to 4 {
    // expected-error @below {{'other.op' op cannot be lowered}}
    "other.op"(%i) : (index) -> ()
  }
  return
}

// -----

// expected-error @below {{'func.func' op cannot be lowered: type 'tuple<f32>' does not convert}}
func.func private @tuple(tuple<f32>)

// -----

// expected-error @below {{type 'memref<f32, "far">' does not convert}}
func.func private @space(memref<f32, "far">)

// -----

func.func @only_unused_ones_are_dropped(%c: i1) -> f32 {
  %unused = ub.poison : tuple<i8>
  %also_unused = arith.select %c, %unused, %unused : tuple<i8>
  // expected-error @below {{'ub.poison' op cannot be lowered: type 'tuple<f32>' does not convert}}
  %used = ub.poison : tuple<f32>
  %x = builtin.unrealized_conversion_cast %used : tuple<f32> to f32
  return %x : f32
}

// -----

func.func @cast(%x: i32) -> f32 {
  // expected-error @below {{nothing turns 'i32' into 'f32'}}
  %y = builtin.unrealized_conversion_cast %x : i32 to f32
  return %y : f32
}

// -----

// expected-note @below {{here, as 'llvm.func'}}
func.func private @abort(i32)

func.func @clash(%c: i1) {
  // expected-error @below {{needs the symbol 'abort', which the module has in another form}}
  cf.assert %c, "message"
  return
}

// -----

func.func private @_mlir_ciface_f()
// expected-error @below {{needs the name '_mlir_ciface_f' for its C interface, but that is taken}}
func.func private @f() attributes {llvm.emit_c_interface}

// -----

// expected-error @below {{is variadic, so it cannot have a C interface}}
func.func private @f(i32) attributes {func.varargs = true, llvm.emit_c_interface}
