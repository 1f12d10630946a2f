// Every op of scf, lowered in one go and by steps, under both runners.
// RUN: plumb opt %s --convert-scf-to-cf -o %t.cf
// RUN: FileCheck %s --check-prefix=CF --implicit-check-not=scf. < %t.cf
// RUN: plumb run %s | FileCheck %s --match-full-lines
// RUN: plumb run -O0 %t.cf | FileCheck %s --match-full-lines
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=void \
// RUN:   | FileCheck %s --match-full-lines

// CF-LABEL: func.func @sum(
// CF:       ^[[TEST:bb1]](%[[I:.*]]: index, %[[SUM:.*]]: index):
// CF-NEXT:    %[[MORE:.*]] = arith.cmpi slt, %[[I]], %arg0
// CF-NEXT:    cf.cond_br %[[MORE]]
// CF:         %[[NEXT:.*]] = arith.addi %[[I]], %c1 overflow<nsw>
// CF-NEXT:    cf.br ^[[TEST]](%[[NEXT]],
// CF:         return %[[SUM]]
func.func @sum(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
    %t = arith.addi %s, %i : index
    scf.yield %t : index
  }
  return %r : index
}

// Carried values that change places are read before either is written.
func.func @fibonacci(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c1) -> (i32, i32) : i32 {
    %c = arith.addi %a, %b : i32
    scf.yield %b, %c : i32, i32
  }
  return %r#0 : i32
}

func.func @collatz(%start: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %r:2 = scf.while (%x = %start, %steps = %c0) : (i64, i64) -> (i64, i64) {
    %go = arith.cmpi ne, %x, %c1 : i64
    scf.condition(%go) %steps, %x : i64, i64
  } do {
  ^bb0(%steps: i64, %x: i64):
    %odd = arith.trunci %x : i64 to i1
    %y = scf.if %odd -> i64 {
      %m = arith.muli %x, %c3 : i64
      %p = arith.addi %m, %c1 : i64
      scf.yield %p : i64
    } else {
      %h = arith.shrui %x, %c1 : i64
      scf.yield %h : i64
    }
    %more = arith.addi %steps, %c1 : i64
    scf.yield %y, %more : i64, i64
  }
  return %r#0 : i64
}

// CF-LABEL: func.func @pick(
// CF:         cf.switch %{{.*}} : i64
func.func @pick(%i: index) -> i32 {
  %r = scf.index_switch %i -> i32
  case 2 {
    %c = arith.constant 20 : i32
    scf.yield %c : i32
  }
  case -1 {
    %c = arith.constant 10 : i32
    scf.yield %c : i32
  }
  default {
    %c = arith.constant 0 : i32
    scf.yield %c : i32
  }
  scf.index_switch %i
  default {
  }
  return %r : i32
}

func.func @magnitude(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %r = scf.execute_region -> i32 {
    %negative = arith.cmpi slt, %x, %c0 : i32
    cf.cond_br %negative, ^negate, ^keep
  ^negate:
    %n = arith.subi %c0, %x : i32
    scf.yield %n : i32
  ^keep:
    scf.yield %x : i32
  }
  return %r : i32
}

func.func @reduce(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %n) step (%c1, %c2) init (%c2, %c0)
      -> (index, index) {
    %p = arith.muli %i, %j : index
    scf.reduce(%p, %i : index, index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }, {
    ^bb0(%a: index, %b: index):
      %m = arith.maxsi %a, %b : index
      scf.reduce.return %m : index
    }
  }
  return %r#0, %r#1 : index, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %minus_one = arith.constant -1 : index

  // CHECK: 10
  // CHECK-NEXT: 0
  %sum = call @sum(%c5) : (index) -> index
  vector.print %sum : index
  %empty = call @sum(%minus_one) : (index) -> index
  vector.print %empty : index

  // CHECK-NEXT: 55
  %c10 = arith.constant 10 : i32
  %fibonacci = call @fibonacci(%c10) : (i32) -> i32
  vector.print %fibonacci : i32

  // CHECK-NEXT: 111
  %c27 = arith.constant 27 : i64
  %steps = call @collatz(%c27) : (i64) -> i64
  vector.print %steps : i64

  // MLIR 22 switches on the low 32 bits, and so takes 2^32 + 2 for 2.
  // CHECK-NEXT: 20
  // CHECK-NEXT: 10
  // CHECK-NEXT: 0
  %large = arith.constant 0x100000002 : index
  %two = call @pick(%c2) : (index) -> i32
  vector.print %two : i32
  %negative = call @pick(%minus_one) : (index) -> i32
  vector.print %negative : i32
  %other = call @pick(%large) : (index) -> i32
  vector.print %other : i32

  // CHECK-NEXT: 7
  %minus_seven = arith.constant -7 : i32
  %seven = call @magnitude(%minus_seven) : (i32) -> i32
  vector.print %seven : i32

  // CHECK-NEXT: 42
  // CHECK-NEXT: 4
  %r:2 = call @reduce(%c5) : (index) -> (index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index

  // CHECK-NEXT: 1
  // CHECK-NEXT: 4
  // CHECK-NEXT: 2
  // CHECK-NEXT: 5
  scf.forall (%i, %j) = (0, 1) to (%c2, %c5) step (1, 3) {
    %s = arith.addi %i, %j : index
    vector.print %s : index
  }
  return
}
