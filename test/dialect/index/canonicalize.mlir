// RUN: plumb opt %s --canonicalize -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t

// Only the sum is the same at 32 bits.
// CHECK-LABEL: @either_width
// CHECK:         %[[Q:.*]] = index.divu
// CHECK-NEXT:    %[[C:.*]] = index.cmp ult
// CHECK-NEXT:    return %idx4294967298, %[[Q]], %[[C]]
func.func @either_width() -> (index, index, i1) {
  %big = index.constant 4294967296
  %two = index.constant 2
  %sum = index.add %big, %two
  %quotient = index.divu %big, %two
  %less = index.cmp ult(%big, %two)
  return %sum, %quotient, %less : index, index, i1
}

// CHECK-LABEL: @merged_constants
// CHECK:         index.mul %arg0, %idx9
func.func @merged_constants(%x: index) -> index {
  %three = index.constant 3
  %a = index.mul %three, %x
  %b = index.mul %a, %three
  return %b : index
}

// MLIR compares the operands in the second case too, though their difference wraps.
// CHECK-LABEL: @differences
// CHECK:         %[[D:.*]] = index.sub
// CHECK-NEXT:    index.cmp eq(%arg0, %arg1)
// CHECK-NEXT:    index.cmp ugt(%[[D]], %idx0)
func.func @differences(%x: index, %y: index) -> (i1, i1) {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %a = index.cmp eq(%d, %zero)
  %b = index.cmp ugt(%d, %zero)
  return %a, %b : i1, i1
}

// CHECK-LABEL: @extremes
// CHECK:         %[[C:.*]] = index.cmp sgt
// CHECK-NEXT:    return %true, %false, %[[C]]
func.func @extremes(%x: index) -> (i1, i1, i1) {
  %one = index.constant 1
  %two = index.constant 2
  %max = index.maxs %x, %two
  %a = index.cmp sge(%max, %two)
  %b = index.cmp eq(%max, %one)
  %c = index.cmp sgt(%max, %two)
  return %a, %b, %c : i1, i1, i1
}
