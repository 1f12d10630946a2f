// RUN: sh %S/Inputs/calls.sh %s > %t && FileCheck %s --implicit-check-not=error --implicit-check-not=warning < %t

llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func internal @read(%p: !llvm.ptr, %i: i64) -> i32 {
  %at = llvm.getelementptr inbounds %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %v = llvm.load %at : !llvm.ptr -> i32
  llvm.return %v : i32
}

// CALL: grown 1 0
// CHECK: exit 0
// CALL: grown 2 0
// CHECK: warning: result 0 is poison
// CALL: grown 1000 0
// CHECK: error: byte 4000 is outside an allocation of 12 bytes
// CALL: grown 1 4
// CHECK: error: free of what is not a heap allocation
llvm.func @grown(%i: i64, %skew: i64) -> i32 {
  %2 = llvm.mlir.constant(2 : i64) : i64
  %4 = llvm.mlir.constant(4 : i64) : i64
  %12 = llvm.mlir.constant(12 : i64) : i64
  %old = llvm.call @calloc(%2, %4) : (i64, i64) -> !llvm.ptr
  %p = llvm.call @realloc(%old, %12) : (!llvm.ptr, i64) -> !llvm.ptr
  %v = llvm.call @read(%p, %i) : (!llvm.ptr, i64) -> i32
  %q = llvm.getelementptr %p[%skew] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.call @free(%q) : (!llvm.ptr) -> ()
  llvm.return %v : i32
}

// CALL: null
// CHECK: error: access through a null pointer
llvm.func @null(%i: i8) -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %v = llvm.load %null : !llvm.ptr -> i32
  llvm.return %v : i32
}

// A member that was never inserted is poison in memory too, and a frozen one is not.
// CALL: members 5
// CHECK: warning: result 1 is poison
// CHECK: exit 0
!pair = !llvm.struct<(i8, i64)>
llvm.func @members(%x: i8) -> !llvm.struct<(i8, i64, i64)> {
  %1 = llvm.mlir.constant(1 : i64) : i64
  %none = llvm.mlir.undef : !pair
  %half = llvm.insertvalue %x, %none[0] : !pair
  %p = llvm.alloca %1 x !pair : (i64) -> !llvm.ptr
  llvm.store %half, %p : !pair, !llvm.ptr
  %back = llvm.load %p : !llvm.ptr -> !pair
  %a = llvm.extractvalue %back[0] : !pair
  %b = llvm.extractvalue %back[1] : !pair
  %c = llvm.freeze %b : i64
  %r0 = llvm.mlir.poison : !llvm.struct<(i8, i64, i64)>
  %r1 = llvm.insertvalue %a, %r0[0] : !llvm.struct<(i8, i64, i64)>
  %r2 = llvm.insertvalue %b, %r1[1] : !llvm.struct<(i8, i64, i64)>
  %r3 = llvm.insertvalue %c, %r2[2] : !llvm.struct<(i8, i64, i64)>
  llvm.return %r3 : !llvm.struct<(i8, i64, i64)>
}

// CALL: lanes [1,2,3,4] 3
// CHECK: warning: result 0 is poison in 1 of its 2 elements, from [1]
// CHECK: exit 0
// CALL: lanes [1,2,3,4] 2
// CHECK: exit 0
// CALL: lanes [1,2,3,4] 4
// CHECK: warning: result 0 is poison in 2 of its 2 elements
llvm.func @lanes(%v: vector<4xi8>, %at: i32) -> vector<2xi16> {
  %x = llvm.mlir.constant(9 : i8) : i8
  %holed = llvm.shufflevector %v, %v [3, 2, -1, 0] : vector<4xi8>
  %mended = llvm.insertelement %x, %holed[%at : i32] : vector<4xi8>
  %r = llvm.bitcast %mended : vector<4xi8> to vector<2xi16>
  llvm.return %r : vector<2xi16>
}

// More lanes than one mask of the runtime holds.
// CALL: wide 69
// CHECK: warning: result 0 is poison in 1 of its 70 elements, from [69]
llvm.func @wide(%n: i64) -> vector<70xi8> {
  %1 = llvm.mlir.constant(1 : i64) : i64
  %x = llvm.mlir.constant(9 : i8) : i8
  %p = llvm.alloca %1 x vector<70xi8> : (i64) -> !llvm.ptr
  "llvm.intr.memset"(%p, %x, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %v = llvm.load %p : !llvm.ptr -> vector<70xi8>
  llvm.return %v : vector<70xi8>
}

// CALL: promises 1 2
// CHECK: exit 0
// CALL: promises 3 2
// CHECK: error: a condition or a loop bound is poison
// CALL: promises 0 0
// CHECK: error: a condition or a loop bound is poison
// CALL: promises 2 4
// CHECK: error: what was promised never to happen has happened
llvm.func @promises(%a: i32, %b: i32) {
  %both = llvm.or disjoint %a, %b : i32
  %zeros = "llvm.intr.cttz"(%both) <{is_zero_poison = true}> : (i32) -> i32
  llvm.switch %zeros : i32, ^never [0: ^odd]
^odd:
  llvm.return
^never:
  llvm.unreachable
}
