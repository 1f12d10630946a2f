// What LLVM could not take is refused by the verifier.
// RUN: plumb opt %s --split-input-file --verify-diagnostics

llvm.func @f(%a: f32) {
  // expected-error @below {{signless integer}}
  %0 = llvm.add %a, %a : f32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{needs i32 to be narrower than i32}}
  %0 = llvm.sext %a : i32 to i32
  llvm.return
}

// -----

llvm.func @f(%a: vector<2xi32>) {
  // expected-error @below {{needs the same lanes}}
  %0 = llvm.sitofp %a : vector<2xi32> to f32
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{to be the same size}}
  %0 = llvm.bitcast %a : i32 to f64
  llvm.return
}

// -----

llvm.func @f(%a: i64) {
  // expected-error @below {{must yield i64}}
  %0 = llvm.bitcast %a : i64 to !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{does not fit the type f64}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{does not fit}}
  %0 = llvm.mlir.constant(dense<1> : vector<3xi32>) : vector<4xi32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{LLVM has values of}}
  %0 = llvm.mlir.poison : !llvm.struct<(index)>
  llvm.return
}

// -----

llvm.func @f(%a: !llvm.struct<(i32)>) {
  // expected-error @below {{names no member}}
  %0 = llvm.extractvalue %a[1] : !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @f(%a: vector<2xi32>) {
  // expected-error @below {{picks lane 4}}
  %0 = llvm.shufflevector %a, %a [4] : vector<2xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{index #1 selects no part}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{power of two}}
  %0 = llvm.load %p {alignment = 3 : i64} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{does not allow this ordering}}
  %0 = llvm.load %p atomic release {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %a: i7) {
  // expected-error @below {{cannot access i7 atomically}}
  %0 = llvm.atomicrmw add %p, %a seq_cst : !llvm.ptr, i7
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %a: i32) {
  // expected-error @below {{no such update of i32}}
  %0 = llvm.atomicrmw fadd %p, %a seq_cst : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%a: vector<4xf32>) {
  // expected-error @below {{at lane 3}}
  %0 = llvm.intr.vector.extract %a[3] : vector<2xf32> from vector<4xf32>
  llvm.return
}

// -----

llvm.func @f(%a: vector<4xf32>) {
  // expected-error @below {{3 by 2 matrix}}
  %0 = llvm.intr.matrix.transpose %a {rows = 3 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{calls @missing}}
  llvm.call @missing() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%a: i32) {
  // expected-error @below {{the callee's inputs}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{refers to @missing}}
  %0 = llvm.mlir.addressof @missing : !llvm.ptr
  llvm.return
}

// -----

// expected-error @below {{must be external}}
llvm.func internal @f()

// -----

// expected-error @below {{does not fit}}
llvm.mlir.global @g("abc") : !llvm.array<2 x i8>

// -----

// expected-error @below {{has no values}}
llvm.func @f(!llvm.array<2 x void>)

// -----

// expected-error @below {{not yet given}}
llvm.func @f() attributes {a = #llvm.loop_unroll<count = 1, count = 2>}
