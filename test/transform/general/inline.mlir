// RUN: plumb opt %s --inline=default-pipeline= --remarks -o %t 2> %t.remarks
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=WHY < %t.remarks
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.1
// RUN: plumb opt %s --inline | FileCheck %s --check-prefix=CLEAN
// RUN: plumb opt %s --inline=inlining-threshold=1 | FileCheck %s --check-prefix=NONE
// RUN: not plumb opt %s --inline=default-pipeline=nonsense 2>&1 | grep nonsense

// CHECK-NOT: @magnitude
func.func private @magnitude(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %a, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %flipped = arith.subi %zero, %a : i32
  return %flipped : i32
^keep:
  return %a : i32
}

// CHECK-LABEL: @blocks
// CHECK:       cf.br ^[[REST:.*]](%arg0 : i32)
// CHECK:       ^[[REST]](
// CHECK:       scf.if
// CHECK-NEXT:    scf.execute_region
// CHECK-NOT:   call
// NONE:        call @magnitude
func.func @blocks(%x: i32, %y: i32, %c: i1) -> i32 {
  %a = call @magnitude(%x) : (i32) -> i32
  %r = scf.if %c -> i32 {
    %b = func.call @magnitude(%y) : (i32) -> i32
    scf.yield %b : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}

func.func private @scratch(%x: i32) -> i32 {
  %cell = memref.alloca() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  %y = memref.load %cell[] : memref<i32>
  return %y : i32
}

// CHECK-LABEL: @allocas
// CHECK-NEXT:  memref.alloca()
// CHECK:       affine.for
// CHECK-NEXT:    memref.alloca_scope
// CHECK-NEXT:      memref.alloca()
func.func @allocas(%x: i32) -> i32 {
  %a = call @scratch(%x) : (i32) -> i32
  %r = affine.for %i = 0 to 4 iter_args(%s = %a) -> i32 {
    %b = func.call @scratch(%s) : (i32) -> i32
    affine.yield %b : i32
  }
  return %r : i32
}

func.func private @count(%n: index) -> index {
  %zero = arith.constant 0 : index
  %r = affine.for %i = 0 to %n iter_args(%s = %zero) -> index {
    %t = arith.addi %s, %i : index
    affine.yield %t : index
  }
  return %r : index
}

// An induction variable is no symbol, and a constant is.
// CHECK-LABEL: @symbols
// CHECK:       call @count(
// CHECK-NEXT:  arith.constant
// CHECK-NEXT:  affine.for
// WHY-DAG:     no dimension or symbol
func.func @symbols() -> index {
  %five = arith.constant 5 : index
  %r = affine.for %i = 0 to 4 iter_args(%s = %five) -> index {
    %a = func.call @count(%i) : (index) -> index
    %b = func.call @count(%five) : (index) -> index
    %t = arith.addi %a, %b : index
    affine.yield %t : index
  }
  return %r : index
}

// CHECK-LABEL: @halve
// CHECK:       call @halve
// WHY-DAG:     is recursive
func.func @halve(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %more = arith.cmpi ugt, %n, %one : i32
  %r = scf.if %more -> i32 {
    %half = arith.shrui %n, %one : i32
    %a = func.call @step(%half) : (i32) -> i32
    scf.yield %a : i32
  } else {
    scf.yield %n : i32
  }
  return %r : i32
}

func.func private @step(%n: i32) -> i32 {
  %r = call @halve(%n) : (i32) -> i32
  return %r : i32
}

func.func private @square(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}

func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %r = call_indirect %f(%x) : (i32) -> i32
  return %r : i32
}

// CLEAN-LABEL: @indirect
// CLEAN-NEXT:  arith.constant 49
// CLEAN-NEXT:  call @square(%{{.*}}) {no_inline}
func.func @indirect() -> i32 {
  %seven = arith.constant 7 : i32
  %f = constant @square : (i32) -> i32
  %a = call @apply(%f, %seven) : ((i32) -> i32, i32) -> i32
  %b = call @square(%a) {no_inline} : (i32) -> i32
  return %b : i32
}
