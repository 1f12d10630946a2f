// Unreachable ops may use their own results, which is then all that could replace them.
// RUN: split-file %s %t
// RUN: plumb opt %t/cycles.mlir --inline=default-pipeline= | FileCheck %s
// RUN: plumb opt %t/cycles.mlir --apply-rules=file=%t/rules.mlir | FileCheck %s --check-prefix=RULES

// CHECK:      %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[NONE:.*]] = ub.poison
// CHECK-NEXT: arith.muli %[[NONE]], %[[SUM]]
// RULES:      %[[SUM:.*]] = arith.addi %[[SUM]]

//--- cycles.mlir
func.func @cycles(%x: i32) -> i32 {
  return %x : i32
^never:
  %zero = arith.constant 0 : i32
  %sum = arith.addi %sum, %zero : i32
  %a = call @same(%b) : (i32) -> i32
  %b = call @same(%a) : (i32) -> i32
  %product = arith.muli %b, %sum : i32
  return %product : i32
}
func.func private @same(%x: i32) -> i32 {
  return %x : i32
}

//--- rules.mlir
func.func @zero.match(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
}
func.func @zero.replace(%x: i32) -> i32 {
  return %x : i32
}
