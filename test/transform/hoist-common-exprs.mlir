// RUN: plumb opt %s --hoist-common-exprs -o %t
// RUN: FileCheck %s < %t
// RUN: plumb opt %t --hoist-common-exprs | diff - %t
// RUN: plumb check --effort 0.2 %s %t

// CHECK-LABEL: func.func @largest(
// CHECK-NEXT:    %[[K:.*]] = arith.constant 3
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %arg1, %[[K]]
// CHECK-NEXT:    %[[PRODUCT:.*]] = arith.muli %[[SUM]], %arg2
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.subi %[[PRODUCT]], %[[SUM]]
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    } else {
// CHECK-NEXT:      scf.yield %[[PRODUCT]]
func.func @largest(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %k = arith.constant 3 : i32
    %sum = arith.addi %x, %k : i32
    %again = arith.addi %x, %k : i32
    %product = arith.muli %again, %y : i32
    %own = arith.subi %product, %sum : i32
    scf.yield %own : i32
  } else {
    %k = arith.constant 3 : i32
    %sum = arith.addi %x, %k : i32
    %product = arith.muli %y, %sum : i32
    scf.yield %product : i32
  }
  return %r : i32
}

// CHECK-LABEL: func.func @guarded(
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.divsi %[[SUM]]
// CHECK-NEXT:      memref.load
// CHECK:         } else {
// CHECK-NEXT:      arith.divsi %[[SUM]]
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      memref.load
func.func @guarded(%c: i1, %x: i32, %y: i32, %m: memref<i32>) -> (i32, i32) {
  %r:2 = scf.if %c -> (i32, i32) {
    %sum = arith.addi %x, %y : i32
    %q = arith.divsi %sum, %y : i32
    %v = memref.load %m[] : memref<i32>
    scf.yield %q, %v : i32, i32
  } else {
    %sum = arith.addi %x, %y : i32
    %q = arith.divsi %sum, %y : i32
    memref.store %q, %m[] : memref<i32>
    %v = memref.load %m[] : memref<i32>
    scf.yield %v, %q : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: func.func @cascades(
// CHECK-NEXT:    arith.muli
// CHECK-NOT:     arith.muli
// CHECK:         return
func.func @cascades(%c: i1, %i: index, %x: i32, %m: memref<4xi32>) {
  affine.if affine_set<(i) : (i >= 2)>(%i) {
    scf.if %c {
      %square = arith.muli %x, %x : i32
      affine.store %square, %m[0] : memref<4xi32>
    } else {
      %square = arith.muli %x, %x : i32
      affine.store %square, %m[1] : memref<4xi32>
    }
  } else {
    %square = arith.muli %x, %x : i32
    affine.for %j = 2 to 4 {
      affine.store %square, %m[%j] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @with_regions(
// CHECK-NEXT:    %[[INNER:.*]] = scf.if %arg1
// CHECK:         scf.if %arg0
// CHECK-NEXT:      scf.yield %[[INNER]]
func.func @with_regions(%c: i1, %d: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %s = scf.if %d -> i32 {
      %t = arith.xori %x, %y : i32
      scf.yield %t : i32
    } else {
      scf.yield %y : i32
    }
    scf.yield %s : i32
  } else {
    %s = scf.if %d -> i32 {
      %t = arith.xori %x, %y : i32
      scf.yield %t : i32
    } else {
      scf.yield %y : i32
    }
    %u = arith.addi %s, %s : i32
    scf.yield %u : i32
  }
  return %r : i32
}

// Flags differ, a constant is alone, and one case of three lacks the product.
// CHECK-LABEL: func.func @not_common(
// CHECK-NEXT:    scf.index_switch
func.func @not_common(%i: index, %x: i8) -> (i8, i8) {
  %r:2 = scf.index_switch %i -> i8, i8
  case 0 {
    %k = arith.constant 1 : i8
    %sum = arith.addi %x, %k overflow<nsw> : i8
    %square = arith.muli %x, %x : i8
    scf.yield %sum, %square : i8, i8
  }
  case 1 {
    %k = arith.constant 1 : i8
    %sum = arith.addi %x, %k : i8
    scf.yield %sum, %k : i8, i8
  }
  default {
    %k = arith.constant 1 : i8
    %sum = arith.addi %x, %k : i8
    %square = arith.muli %x, %x : i8
    scf.yield %square, %sum : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}
