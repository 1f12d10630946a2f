// RUN: plumb opt %s --mem2reg -o %t
// RUN: FileCheck %s --implicit-check-not=.alloca --implicit-check-not=unrealized < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.1

// CHECK-LABEL: @regions
// CHECK:       affine.for {{.*}} iter_args(%{{.*}} = %arg0)
// CHECK:         scf.if %arg1 -> (i32)
// CHECK:         else
// CHECK:       scf.while (%{{.*}}) : (i32) -> i32
func.func @regions(%x: i32, %c: i1) -> i32 {
  %cell = memref.alloca() : memref<1xi32>
  %two = arith.constant 2 : i32
  affine.store %x, %cell[0] : memref<1xi32>
  affine.for %i = 0 to 3 {
    scf.if %c {
      %a = affine.load %cell[0] : memref<1xi32>
      %b = arith.muli %a, %a : i32
      affine.store %b, %cell[0] : memref<1xi32>
    }
  }
  scf.while : () -> () {
    %a = affine.load %cell[0] : memref<1xi32>
    %more = arith.cmpi ugt, %a, %two : i32
    scf.condition(%more)
  } do {
    %a = affine.load %cell[0] : memref<1xi32>
    %b = arith.shrui %a, %two : i32
    affine.store %b, %cell[0] : memref<1xi32>
    scf.yield
  }
  %r = affine.load %cell[0] : memref<1xi32>
  return %r : i32
}

// CHECK-LABEL: @branches
// CHECK:       scf.execute_region -> i32
// CHECK:       default: ^[[JOIN:bb[0-9]]](%arg0 : i32)
// CHECK:       2: ^[[JOIN]](%arg0 : i32)
// CHECK:       cf.br ^[[JOIN]](%arg1 : i32)
func.func @branches(%x: i32, %y: i32) -> i32 {
  %cell = memref.alloca() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  scf.execute_region {
    cf.switch %x : i32, [default: ^join, 1: ^set, 2: ^join]
  ^set:
    memref.store %y, %cell[] : memref<i32>
    cf.br ^join
  ^join:
    scf.yield
  }
  %r = memref.load %cell[] : memref<i32>
  return %r : i32
}

// CHECK-LABEL: @pointers
// CHECK:       return %arg0
func.func @pointers(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %pp = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %p, %pp : !llvm.ptr, !llvm.ptr
  %q = llvm.load %pp : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// CHECK-LABEL: @stays
// CHECK-COUNT-2: = memref.alloca
func.func @stays(%x: i32) -> i32 {
  %shared = memref.alloca() : memref<i32>
  %copy = memref.alloca() : memref<i32>
  affine.parallel (%i) = (0) to (1) {
    memref.store %x, %shared[] : memref<i32>
  }
  %a = memref.load %shared[] : memref<i32>
  memref.store %a, %copy[] : memref<i32>
  %view = memref.cast %copy : memref<i32> to memref<i32, strided<[], offset: ?>>
  %r = memref.load %view[] : memref<i32, strided<[], offset: ?>>
  return %r : i32
}
