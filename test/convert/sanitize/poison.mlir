// RUN: sh %S/Inputs/calls.sh %s > %t && FileCheck %s --implicit-check-not=error --implicit-check-not=warning < %t

// CALL: divide -128 2
// CHECK: exit 0
// CALL: divide 1 0
// CHECK: error: division by zero
// CALL: divide -128 -1
// CHECK: error: signed division of the minimum by -1
func.func @divide(%a: i8, %b: i8) {
  %unused = arith.floordivsi %a, %b : i8
  return
}

// CALL: affine_divide 7 2
// CHECK: exit 0
// CALL: affine_divide 7 0
// CHECK: error: division by zero
func.func @affine_divide(%a: index, %b: index) -> index {
  %r = affine.apply affine_map<(d)[s] -> (d mod s)>(%a)[%b]
  return %r : index
}

// CALL: step 0 0
// CHECK: exit 0
// CALL: step 4 0
// CHECK: error: the step of a loop is not positive
func.func @step(%n: index, %step: index) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %step {
  }
  return
}

// CALL: assert true
// CHECK: exit 0
// CALL: assert false
// CHECK: poison.mlir:[[@LINE+2]]:3: error: an assertion failed
func.func @assert(%holds: i1) {
  cf.assert %holds, "it holds"
  return
}

// Each result has one lane that keeps its promise, and then one that breaks it.
// CALL: promises [1,127] [1,1] [7,8]
// CHECK: warning: result 0 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 2 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 3 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 4 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 5 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 6 is poison in 1 of its 2 elements, from [1]
// CHECK: warning: result 7 is poison in 1 of its 2 elements, from [0]
// CHECK: exit 0
!v = vector<2xi8>
func.func @promises(%a: !v, %b: !v, %c: !v) -> (!v, !v, !v, !v, !v, !v, vector<2xi4>, !v) {
  %nsw = arith.addi %a, %b overflow<nsw> : !v
  %nuw = arith.addi %a, %b overflow<nuw> : !v
  %product = arith.muli %a, %c overflow<nuw> : !v
  %shifted = arith.shrui %a, %c : !v
  %doubled = arith.shli %a, %b overflow<nsw> : !v
  %quotient = arith.divsi %c, %a exact : !v
  %narrow = arith.trunci %c overflow<nsw> : !v to vector<2xi4>
  %half = arith.shrsi %c, %b exact : !v
  return %nsw, %nuw, %product, %shifted, %doubled, %quotient, %narrow, %half
      : !v, !v, !v, !v, !v, !v, vector<2xi4>, !v
}

// CALL: convert [-128.9,127.9,-0.9] [-0.9,255.9,0]
// CHECK: exit 0
// CALL: convert [-129,128,nan] [-1,256,inf]
// CHECK: warning: result 0 is poison in 3 of its 3
// CHECK: warning: result 1 is poison in 3 of its 3
func.func @convert(%s: vector<3xf32>, %u: vector<3xf32>) -> (vector<3xi8>, vector<3xi8>) {
  %signed = arith.fptosi %s : vector<3xf32> to vector<3xi8>
  %unsigned = arith.fptoui %u : vector<3xf32> to vector<3xi8>
  return %signed, %unsigned : vector<3xi8>, vector<3xi8>
}

// The bounds of i32 are no f16.
// CALL: convert_half -65504
// CHECK: exit 0
// CALL: convert_half -inf
// CHECK: warning: result 0 is poison
func.func @convert_half(%x: f16) -> i32 {
  %r = arith.fptosi %x : f16 to i32
  return %r : i32
}

// CALL: fast 1 2
// CHECK: exit 0
// CALL: fast 1 0
// CHECK: warning: result 1 is poison
// CALL: fast 0 0
// CHECK: warning: result 0 is poison
func.func @fast(%a: f32, %b: f32) -> (f32, f32) {
  %nnan = arith.divf %a, %b fastmath<nnan> : f32
  %ninf = arith.divf %a, %b fastmath<ninf> : f32
  return %nnan, %ninf : f32, f32
}

func.func private @second(%a: i32, %b: i32) -> (i32, i32) {
  return %b, %a : i32, i32
}

// Poison goes through a select, calls, a branch, a loop, memory, a copy and a call of libm.
// CALL: travel false 3
// CHECK: exit 0
// CALL: travel true 0
// CHECK: exit 0
// CALL: travel true 3
// CHECK: warning: result 0 is poison
// CHECK: exit 0
func.func @travel(%picks_poison: i1, %turns: index) -> (f32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %poison = ub.poison : i32
  %chosen = arith.select %picks_poison, %poison, %one : i32
  %pair:2 = call @second(%one, %chosen) : (i32, i32) -> (i32, i32)
  %f = func.constant @second : (i32, i32) -> (i32, i32)
  %back:2 = func.call_indirect %f(%pair#0, %pair#1) : (i32, i32) -> (i32, i32)
  cf.cond_br %picks_poison, ^go(%back#1 : i32), ^go(%back#0 : i32)
^go(%x: i32):
  %sum = scf.for %i = %c0 to %turns step %c1 iter_args(%s = %one) -> i32 {
    %next = arith.addi %s, %x : i32
    scf.yield %next : i32
  }
  %from = memref.alloca() : memref<2xi32>
  %to = memref.alloca() : memref<2xi32>
  memref.store %sum, %from[%c0] : memref<2xi32>
  memref.store %back#0, %from[%c1] : memref<2xi32>
  memref.copy %from, %to : memref<2xi32> to memref<2xi32>
  %first = memref.load %to[%c0] : memref<2xi32>
  %last = memref.load %to[%c1] : memref<2xi32>
  %float = arith.sitofp %first : i32 to f32
  %r = math.erf %float : f32
  return %r, %last : f32, i32
}

func.func private @putchar(i32) -> i32

// CALL: use 0 1 0
// CHECK: exit 0
// CALL: use 0 32 0
// CHECK: error: a condition or a loop bound is poison
// CALL: use 1 32 0
// CHECK: error: a condition or a loop bound is poison
// CALL: use 2 32 0
// CHECK: error: an address, an index or a size is poison
// CALL: use 3 32 0
// CHECK: error: a divisor is poison
// CALL: use 4 32 0
// CHECK: error: an argument of an external call is poison
// CALL: use 5 32 0
// CHECK: warning: a printed value is poison
// CHECK: exit 0
// CALL: use 5 1 0
// CHECK: exit 0
func.func @use(%how: index, %shift: i32, %m: memref<4xi32>) {
  %one = arith.constant 1 : i32
  %x = arith.shli %one, %shift : i32
  %i = arith.index_cast %x : i32 to index
  scf.index_switch %how
  case 0 {
    %c = arith.cmpi eq, %x, %one : i32
    scf.if %c {
    }
    scf.yield
  }
  case 1 {
    affine.for %k = 0 to %i {
    }
    scf.yield
  }
  case 2 {
    memref.store %one, %m[%i] : memref<4xi32>
    scf.yield
  }
  case 3 {
    %q = arith.divui %one, %x : i32
    scf.yield
  }
  case 4 {
    %r = func.call @putchar(%x) : (i32) -> i32
    scf.yield
  }
  default {
    vector.print %x : i32
  }
  return
}

// Long enough for the defined part to be tested in line.
// CALL: partly_filled 0 1000
// CHECK: exit 0
// CALL: partly_filled 0 998
// CHECK: warning: argument 0 is poison in 2 of its 1000 elements, from [998]
func.func @partly_filled(%out: memref<1000xi32>, %n: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<1000xi32>
  affine.for %i = 0 to %n {
    affine.store %one, %m[%i] : memref<1000xi32>
  }
  affine.for %i = 0 to 1000 {
    %v = affine.load %m[%i] : memref<1000xi32>
    affine.store %v, %out[%i] : memref<1000xi32>
  }
  memref.dealloc %m : memref<1000xi32>
  return
}

// Each turn has new memory, although lowering gives them all one slot.
// CALL: fresh_each_turn 1
// CHECK: exit 0
// CALL: fresh_each_turn 2
// CHECK: warning: result 0 is poison
func.func @fresh_each_turn(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%last = %c0) -> index {
    %m = memref.alloca() : memref<index>
    affine.if affine_set<(d) : (d == 0)>(%i) {
      affine.store %i, %m[] : memref<index>
    }
    %v = affine.load %m[] : memref<index>
    affine.yield %v : index
  }
  return %r : index
}

memref.global "private" @unset : memref<2xi32> = uninitialized
func.func private @printMemrefI32(memref<*xi32>)

// CALL: print_global 2
// CHECK: exit 0
// CALL: print_global 1
// CHECK: warning: a printed value is poison
func.func @print_global(%n: index) {
  %one = arith.constant 1 : i32
  %m = memref.get_global @unset : memref<2xi32>
  affine.for %i = 0 to %n {
    affine.store %one, %m[%i] : memref<2xi32>
  }
  %unranked = memref.cast %m : memref<2xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}

// The step past the last turn wraps, and so does the subscript. Neither promised not to.
// CALL: lowering_promises_nothing 100 5 4611686018427387904
// CHECK: {{^}}100
// CHECK: exit 0
func.func @lowering_promises_nothing(%step: i8, %m: memref<1xi8>, %i: index) -> i8 {
  %c0 = arith.constant 0 : i8
  %max = arith.constant 127 : i8
  %r = scf.for %k = %c0 to %max step %step iter_args(%last = %c0) -> i8 : i8 {
    scf.yield %k : i8
  }
  %v = affine.load %m[%i * 4] : memref<1xi8>
  return %r : i8
}
