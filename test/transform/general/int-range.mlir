// RUN: plumb opt %s --int-range-optimizations -o %t
// RUN: FileCheck %s < %t
// RUN: plumb check %s %t --effort 0.1

// CHECK-LABEL: @counter
// CHECK-NOT:   arith.cmpi
// CHECK-NOT:   arith.remsi
// CHECK:       return
func.func @counter(%x: index) -> index {
  %lo = arith.constant 0 : index
  %one = arith.constant 1 : index
  %hi = arith.constant 8 : index
  %r = scf.for %i = %lo to %hi step %one iter_args(%s = %x) -> index {
    %inside = arith.cmpi slt, %i, %hi : index
    %same = arith.remsi %i, %hi : index
    %a = arith.select %inside, %same, %x : index
    %t = arith.addi %s, %a : index
    scf.yield %t : index
  }
  return %r : index
}

// An unsigned counter passes through negative numbers, and a carried value keeps growing.
// CHECK-LABEL: @unsettled
// CHECK:       arith.cmpi slt
// CHECK:       arith.cmpi ult
func.func @unsettled() -> (i8, i1) {
  %lo = arith.constant 100 : i8
  %hi = arith.constant 150 : i8
  %one = arith.constant 1 : i8
  %zero = arith.constant 0 : i8
  %ten = arith.constant 10 : i8
  %r = scf.for unsigned %i = %lo to %hi step %one iter_args(%s = %zero) -> (i8) : i8 {
    %negative = arith.cmpi slt, %i, %zero : i8
    %a = arith.extui %negative : i1 to i8
    %t = arith.addi %s, %a : i8
    scf.yield %t : i8
  }
  %few = arith.cmpi ult, %r, %ten : i8
  return %r, %few : i8, i1
}
