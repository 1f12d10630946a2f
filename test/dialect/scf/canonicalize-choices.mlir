// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize

// CHECK-LABEL: @known(
// CHECK-NEXT: vector.print %arg1
// CHECK-NEXT: return %arg0
func.func @known(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %two = arith.constant 2 : index
  scf.if %false { vector.print %x : i32 }
  %r = scf.index_switch %two -> i32
    case 1 { scf.yield %y : i32 }
    case 2 { vector.print %y : i32
             scf.yield %x : i32 }
    default { scf.yield %y : i32 }
  return %r : i32
}

// CHECK-LABEL: @results(
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (i32)
// CHECK:      return %arg1, %[[S]], %[[R]]
func.func @results(%c: i1, %x: i32, %y: i32) -> (i32, i32, i32) {
  %r:4 = scf.if %c -> (i32, i32, i32, i32) {
    %sum = arith.addi %x, %y : i32
    scf.yield %x, %x, %sum, %sum : i32, i32, i32, i32
  } else {
    scf.yield %x, %y, %x, %y : i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#3 : i32, i32, i32
}

// CHECK-LABEL: @adjacent(
// CHECK-NOT:  arith.xori
// CHECK:      scf.if %arg0 -> (i32, i32)
// CHECK:        vector.print %true
// CHECK-NOT:  scf.if
func.func @adjacent(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %a = scf.if %c -> i32 {
    %sum = arith.addi %x, %y : i32
    scf.yield %sum : i32
  } else {
    scf.yield %y : i32
  }
  %b = scf.if %not -> i32 {
    %product = arith.muli %a, %x : i32
    scf.yield %product : i32
  } else {
    vector.print %c : i1
    scf.yield %a : i32
  }
  scf.if %not { vector.print %b : i32 } else {}
  return %a, %b : i32, i32
}

// CHECK-LABEL: @apart(
// CHECK-COUNT-2: scf.if
func.func @apart(%c: i1, %x: i32, %y: i32) {
  scf.if %c { vector.print %x : i32 }
  vector.print %y : i32
  scf.if %c { vector.print %x : i32 }
  return
}

// CHECK-LABEL: @nested(
// CHECK:      scf.if
// CHECK-NEXT:   vector.print
func.func @nested(%c: i1, %d: i1, %x: i32) {
  scf.if %c {
    scf.if %d { vector.print %x : i32 }
  }
  return
}

// CHECK-LABEL: @nested_with_else(
// CHECK-COUNT-2: scf.if
func.func @nested_with_else(%c: i1, %d: i1, %x: i32) {
  scf.if %c {
    scf.if %d { vector.print %x : i32 } else { vector.print %d : i1 }
  }
  return
}

// CHECK-LABEL: @regions(
// CHECK-NOT: scf.execute_region
// CHECK:     cf.cond_br
// CHECK:     scf.execute_region no_inline
func.func @regions(%c: i1, %x: i32, %y: i32) -> i32 {
  %a = scf.execute_region -> i32 {
    cf.cond_br %c, ^one, ^other
  ^one:
    scf.execute_region { vector.print %x : i32
                         scf.yield }
    scf.yield %x : i32
  ^other:
    scf.yield %y : i32
  }
  %b = scf.execute_region -> i32 no_inline {
    vector.print %a : i32
    scf.yield %a : i32
  }
  return %b : i32
}
