// Rewrites that agree on a careless comparison are not called equal.
// DEFINE: %{check} = plumb check %s --effort 0.2 --save %t --tool
// DEFINE: %{expect} = | FileCheck %s --check-prefix

// Printed poison matches anything, and the text around it still counts.
// RUN: %{check} 'sed "s/^  %%lane = .*/%%lane = arith.constant -77 : i32/"' -e prints
// RUN: %{check} 'sed "s/^  affine.store .*/& affine.store %%one, %%m[1, 1] : memref<2x2xi32>/"' -e prints
// RUN: not %{check} 'sed "s/^  vector.print %%one/vector.print %%two/"' -e prints %{expect}=LATER
// LATER: differs: line 2 of the output is '1' before and '2' after
// RUN: not %{check} 'sed "s/^  affine.store %%one/affine.store %%two/"' -e prints %{expect}=ELEMENT
// ELEMENT: differs: line 5 of the output is ' [1,   <poison>]]' before and ' [2,   <poison>]]' after
// RUN: not %{check} 'sed "/^  affine.store %%one/d"' -e prints %{expect}=LOST
// LOST: is ' [1,   <poison>]]' before and ' [<poison>,   <poison>]]' after
func.func private @printMemrefI32(memref<*xi32>)
func.func @prints() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %lane = ub.poison : i32
  %v = vector.from_elements %lane, %two : vector<2xi32>
  vector.print %v : vector<2xi32>
  vector.print %one : i32
  %m = memref.alloca() : memref<2x2xi32>
  affine.store %one, %m[1, 0] : memref<2x2xi32>
  %any = memref.cast %m : memref<2x2xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// An external function can tell zeros from uninitialised memory.
// RUN: not %{check} 'sed "/^  linalg.fill/d"' -e hands_over %{expect}=FILL
// FILL: 'call @consume([0, 0])' before
func.func private @consume(memref<2xi32>)
func.func @hands_over() {
  %zero = arith.constant 0 : i32
  %m = memref.alloca() : memref<2xi32>
  linalg.fill ins(%zero : i32) outs(%m : memref<2xi32>)
  call @consume(%m) : (memref<2xi32>) -> ()
  return
}

// RUN: %{check} cat -e counts %{expect}=STATE
// STATE:      @counts: equal on 2 inputs
// STATE-NEXT:   each input started from the globals' initial values
// RUN: not %{check} 'sed "s/@shared/@other/"' -e counts %{expect}=GLOBAL
// GLOBAL: inconclusive: {{.*}} the public global @shared is gone
// RUN: not %{check} 'sed "s/^  %%old = .*/%%old = arith.constant false/"' -e counts > %t.report
// RUN: FileCheck %s --check-prefix=SECOND < %t.report
// SECOND:      differs: result 0 is 1 before and 0 after
// SECOND:      it needs a second call
// RUN: sed -n 's/^  before: //p' %t.report | sh | grep -x 1
memref.global @shared : memref<i1> = dense<false>
func.func @counts(%x: i1) -> i1 {
  %m = memref.get_global @shared : memref<i1>
  %old = memref.load %m[] : memref<i1>
  memref.store %x, %m[] : memref<i1>
  return %old : i1
}

// RUN: not %{check} 'sed "s/^\(func.*%%to: memref<f32>\)/\1 {llvm.noalias}/"' -e adds %{expect}=NOALIAS
// NOALIAS: inconclusive: {{.*}} a new llvm.noalias
// RUN: %{check} 'sed "s/^\(func.*%%to: memref<f32>\)/\1 {llvm.noalias}/"' -e adds --assume-no-overlap
// RUN: not %{check} 'sed "s/^  %%sum = arith.addf %%x, %%x/& fastmath<reassoc>/"' -e adds %{expect}=FLAGS
// FLAGS: inconclusive: {{.*}} new fast-math flags
// RUN: %{check} 'sed "s/^  %%sum = arith.addf %%x, %%x/& fastmath<reassoc>/"' -e adds --rtol 1e-6
func.func @adds(%from: memref<f32>, %to: memref<f32>) {
  %x = memref.load %from[] : memref<f32>
  %sum = arith.addf %x, %x : f32
  memref.store %sum, %to[] : memref<f32>
  return
}

// RUN: not %{check} 'sed "s/0000 : f128/0002 : f128/"' -e wide --ulps 1
// RUN: %{check} 'sed "s/0000 : f128/0002 : f128/"' -e wide --ulps 2
func.func @wide() -> f128 {
  %one = arith.constant 0x3FFF0000000000000000000000000000 : f128
  return %one : f128
}

// RUN: echo 'func.func @f() { return } module { func.func @g() { return } }' \
// RUN:   | not plumb check --cse %{expect}=NESTED
// NESTED: @g: inconclusive: it is in a nested module
// RUN: echo 'func.func @f() { return } func.func @_mlir_ciface_g() { return }' \
// RUN:   | plumb check --cse | grep '^@_mlir_ciface_g: equal'

// Turns run in order, so no run shows what depends on that.
// DEFINE: %{parallel} = 'sed "s/^  affine.for %%i = 0 to 4/affine.parallel (%%i) = (0) to (4)/"'
// RUN: not %{check} %{parallel} -e calls_out %{expect}=ORDER
// RUN: not %{check} %{parallel} -e exchanges %{expect}=ORDER
// RUN: %{check} %{parallel} -e totals
// ORDER: inconclusive: {{.*}} depends on the order of its turns
func.func private @show(%i: index) {
  vector.print %i : index
  return
}
func.func @calls_out() {
  affine.for %i = 0 to 4 { func.call @show(%i) : (index) -> () }
  return
}
func.func @exchanges(%m: memref<i64>) {
  affine.for %i = 0 to 4 {
    %x = arith.index_cast %i : index to i64
    %old = memref.atomic_rmw assign %x, %m[] : (i64, memref<i64>) -> i64
  }
  return
}
func.func @totals(%m: memref<i64>, %x: i64) {
  affine.for %i = 0 to 4 { %old = memref.atomic_rmw addi %x, %m[] : (i64, memref<i64>) -> i64 }
  return
}
