// A constant's number counts as a value of the result's type, whatever type it is written with.
// RUN: plumb opt %s --canonicalize | FileCheck %s
// RUN: plumb check %s --canonicalize
// RUN: plumb check %s --int-range-optimizations
// RUN: plumb check %s --sccp

// CHECK-LABEL: @switch(
// CHECK-NEXT:    arith.constant 2 : i32
func.func @switch() -> i32 {
  %flag = llvm.mlir.constant(1 : index) : i64
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.switch %flag : i64, [default: ^exit(%one : i32), 1: ^exit(%two : i32)]
^exit(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @resized(
// CHECK-DAG:     arith.constant 2147483647 : i32
// CHECK-DAG:     arith.constant 1065353217 : i32
// CHECK-DAG:     arith.constant 2 : i32
func.func @resized() -> (i32, i32, i32) {
  %wide = llvm.mlir.constant(-1 : i64) : i32
  %float = llvm.mlir.constant(1.0 : f32) : i32
  %truth = llvm.mlir.constant(true) : i32
  %one = arith.constant 1 : i32
  %a = arith.shrui %wide, %one : i32
  %b = arith.addi %float, %one : i32
  %c = arith.addi %truth, %one : i32
  return %a, %b, %c : i32, i32, i32
}
