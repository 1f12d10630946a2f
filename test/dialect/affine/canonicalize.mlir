// RUN: plumb opt %s --canonicalize --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.5

// CHECK-LABEL: func.func @compose(
// CHECK:         affine.for %[[I:.*]] = 0 to 8 {
// CHECK-NEXT:      affine.load %arg0[%[[I]] * 2 + 5]
// CHECK-NEXT:      affine.store %{{.*}}, %arg0[%[[I]]] : memref<32xi32>
func.func @compose(%A: memref<32xi32>) {
  %three = arith.constant 3 : index
  %cast = memref.cast %A : memref<32xi32> to memref<?xi32>
  affine.for %i = 0 to 8 {
    %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %1 = affine.apply affine_map<(d0, d1)[s0] -> (d0 + d1 + s0)>(%0, %0)[%three]
    %2 = affine.load %A[%1] : memref<32xi32>
    affine.store %2, %cast[(%i floordiv 3) * 3 + %i mod 3] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: func.func @loop_bounds_decide(
// CHECK:         affine.for %[[I:.*]] = 0 to 16 step 4 {
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 4 {
// CHECK-NEXT:        affine.load %arg0[%[[I]] floordiv 4, %[[J]]]
// CHECK-NEXT:        affine.store %{{.*}}, %arg0[%[[J]] mod 3, (%[[J]] + 1) mod 4]
func.func @loop_bounds_decide(%A: memref<4x4xi32>) {
  affine.for %i = 0 to 16 step 4 {
    affine.for %j = 0 to 4 {
      %0 = affine.load %A[(%i + %j) floordiv 4, (%i + %j) mod 4] : memref<4x4xi32>
      affine.store %0, %A[%j mod 3, (%i + %j + 1) mod 4] : memref<4x4xi32>
    }
  }
  return
}

// x - (x floordiv q + q) is not x mod q.
// CHECK-LABEL: func.func @not_a_remainder(
// CHECK-NOT:     mod
// CHECK:         return
func.func @not_a_remainder(%x: i16, %y: i8) -> index {
  %i = arith.index_cast %x : i16 to index
  %u = arith.index_castui %y : i8 to index
  %q = affine.apply affine_map<()[s0, s1] -> (s0 floordiv (s1 + 1) + s1 + 1)>()[%i, %u]
  %r = affine.apply affine_map<()[s0, s1] -> (s0 - s1)>()[%i, %q]
  return %r : index
}

// CHECK-LABEL: func.func @extremes(
// CHECK:         %[[MIN:.*]] = affine.min affine_map<()[s0] -> (7, s0 + 3, s0 * 2)>
// CHECK-NEXT:    %[[MAX:.*]] = affine.apply affine_map<()[s0] -> (s0 + 2)>
// CHECK-NEXT:    %[[MIXED:.*]] = affine.max affine_map<()[s0] -> (0, s0)>()[%[[MIN]]]
// CHECK-NEXT:    return %[[MIN]], %[[MAX]], %[[MIXED]], %c-4
func.func @extremes(%x: i8) -> (index, index, index, index) {
  %i = arith.index_cast %x : i8 to index
  %seven = arith.constant -7 : index
  %0 = affine.min affine_map<(d0) -> (d0 + 3, 7, 9)>(%i)
  %1 = affine.min affine_map<(d0, d1) -> (d0, d1 * 2)>(%0, %i)
  %2 = affine.max affine_map<(d0) -> (d0, d0 + 2, d0 + 2)>(%i)
  %3 = affine.max affine_map<(d0) -> (d0, 0)>(%1)
  %4 = affine.min affine_map<(d0) -> (d0 floordiv 2, d0 ceildiv 2)>(%seven)
  return %1, %2, %3, %4 : index, index, index, index
}

// A product of two induction variables has no affine.apply.
// CHECK-LABEL: func.func @product_of_variables(
// CHECK:         affine.min affine_map<()[s0] -> (s0 * s0)>
func.func @product_of_variables(%A: memref<16xindex>) {
  affine.for %i = 0 to 4 {
    %0 = affine.min affine_map<()[s0, s1] -> (s0 * s1, 100)>()[%i, %i]
    affine.store %0, %A[%i] : memref<16xindex>
  }
  return
}

// CHECK-LABEL: func.func @idle_loops(
// CHECK-NEXT:    return %arg0, %arg1, %arg1, %arg0, %arg1
func.func @idle_loops(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %0 = affine.for %i = 5 to 5 iter_args(%x = %a) -> i32 {
    %twice = arith.addi %x, %x : i32
    affine.yield %twice : i32
  }
  %1 = affine.for %i = 0 to 3 iter_args(%x = %a) -> i32 {
    affine.yield %b : i32
  }
  %2:2 = affine.for %i = 0 to 1 iter_args(%x = %a, %y = %b) -> (i32, i32) {
    affine.yield %y, %x : i32, i32
  }
  %3 = affine.for %i = 0 to 9 iter_args(%x = %b) -> i32 {
    affine.yield %x : i32
  }
  return %0, %1, %2#0, %2#1, %3 : i32, i32, i32, i32, i32
}

// The results depend on how often these run.
// CHECK-LABEL: func.func @busy_loops(
// CHECK-COUNT-3: affine.for
func.func @busy_loops(%a: i32, %b: i32, %x: i2) -> (i32, i32, index) {
  %n = arith.index_cast %x : i2 to index
  %0:2 = affine.for %i = 0 to 2 iter_args(%p = %a, %q = %b) -> (i32, i32) {
    affine.yield %q, %p : i32, i32
  }
  %1 = affine.for %i = 0 to %n iter_args(%p = %a) -> i32 {
    affine.yield %b : i32
  }
  %2 = affine.for %i = 0 to 4 iter_args(%p = %n) -> index {
    affine.yield %i : index
  }
  return %0#0, %1, %2 : i32, i32, index
}

// CHECK-LABEL: func.func @conditions(
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 8 {
// CHECK-NEXT:      affine.store %arg1
// CHECK-NEXT:      affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%[[I]]) {
// CHECK-NEXT:        affine.store %arg2
// CHECK-NEXT:      }{{$}}
// CHECK-NEXT:    }
func.func @conditions(%A: memref<8xi32>, %a: i32, %b: i32) {
  %eight = arith.constant 8 : index
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 12)>()[%eight] {
    %0 = affine.if affine_set<(d0) : (d0 * 2 - 5 == 0)>(%i) -> i32 {
      affine.yield %b : i32
    } else {
      affine.yield %a : i32
    }
    affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%eight] {
      affine.store %0, %A[%i] : memref<8xi32>
    }
    affine.if affine_set<(d0) : (d0 - 3 >= 0, d0 >= 0)>(%i) {
      affine.store %b, %A[%i] : memref<8xi32>
    } else {
    }
  }
  return
}

// CHECK-LABEL: func.func @constant_digits(
// CHECK:         return %c-1, %c1, %c3, %c-5
func.func @constant_digits() -> (index, index, index, index) {
  %x = arith.constant -5 : index
  %four = arith.constant 4 : index
  %0:3 = affine.delinearize_index %x into (3, %four) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1, %0#2] by (3, %four) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}

// CHECK-LABEL: func.func @split_then_join(
// CHECK:         %[[X:.*]] = arith.index_cast
// CHECK-NEXT:    %[[A:.*]]:3 = affine.delinearize_index %[[X]] into (2, 3, 4)
// CHECK-NEXT:    %[[B:.*]]:2 = affine.delinearize_index %[[X]] into (2, 12)
// CHECK-NEXT:    %[[OTHER:.*]] = affine.linearize_index [%[[A]]#1, %[[A]]#2] by (5)
// CHECK-NEXT:    return %[[X]], %[[B]]#1, %[[OTHER]], %c0
func.func @split_then_join(%x: i16) -> (index, index, index, index) {
  %i = arith.index_cast %x : i16 to index
  %0:4 = affine.delinearize_index %i into (2, 1, 3, 4) : index, index, index, index
  %all = affine.linearize_index [%0#0, %0#2, %0#3] by (3, 4) : index
  %tail = affine.linearize_index [%0#1, %0#2, %0#3] by (3, 4) : index
  %other = affine.linearize_index [%0#2, %0#3] by (5) : index
  return %all, %tail, %other, %0#1 : index, index, index, index
}

// CHECK-LABEL: func.func @digits_in_maps(
// CHECK:         %[[X:.*]] = arith.index_cast
// CHECK-NEXT:    %[[D:.*]]:2 = affine.delinearize_index
// CHECK-NEXT:    affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%[[X]]]
// CHECK-NEXT:    affine.apply {{.*}}()[%[[D]]#0, %[[D]]#1]
func.func @digits_in_maps(%x: i16) -> (index, index) {
  %i = arith.index_cast %x : i16 to index
  %0:2 = affine.delinearize_index %i into (5) : index, index
  %1 = affine.apply affine_map<(d0, d1) -> (d0 * 10 + d1 * 2 + 1)>(%0#0, %0#1)
  %2 = affine.apply affine_map<(d0, d1) -> (d0 * 6 + d1)>(%0#0, %0#1)
  return %1, %2 : index, index
}

// Only a disjoint join can be undone.
// CHECK-LABEL: func.func @join_then_split(
// CHECK:         %[[HIGH:.*]] = arith.index_cast
// CHECK-NEXT:    %[[LOW:.*]] = arith.index_castui
// CHECK-NEXT:    %[[A:.*]]:2 = affine.delinearize_index %[[LOW]] into (2, 4)
// CHECK-NEXT:    affine.linearize_index [
// CHECK-NEXT:    %[[B:.*]]:2 = affine.delinearize_index
// CHECK-NEXT:    return %[[HIGH]], %[[A]]#0, %[[A]]#1, %[[B]]#1
func.func @join_then_split(%x: i8, %y: i3) -> (index, index, index, index) {
  %high = arith.index_cast %x : i8 to index
  %low = arith.index_castui %y : i3 to index
  %0 = affine.linearize_index disjoint [%high, %low] by (8) : index
  %1:3 = affine.delinearize_index %0 into (2, 4) : index, index, index
  %2 = affine.linearize_index [%high, %low] by (4) : index
  %3:2 = affine.delinearize_index %2 into (4) : index, index
  return %1#0, %1#1, %1#2, %3#1 : index, index, index, index
}
