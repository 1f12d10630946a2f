// RUN: plumb opt %s --convert-to-llvm=filter-dialects=arith | FileCheck %s
// RUN: plumb opt %s --pass-pipeline='builtin.module(func.func(convert-arith-to-llvm))' | FileCheck %s
// RUN: not plumb opt %s --convert-to-llvm=filter-dialects=arth 2>&1 | FileCheck %s --check-prefix=TYPO

// TYPO: error: the dialect 'arth' has no direct lowering to llvm

// A step casts only where types disagree, once for each value, and keeps what is unused.
// CHECK-LABEL: func.func @f(
// CHECK-NEXT:    %[[I:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK-NEXT:    %[[SUM:.*]] = llvm.add %[[I]], %[[I]]
// CHECK-NEXT:    %[[PRODUCT:.*]] = llvm.mul %[[SUM]], %[[I]]
// CHECK-NEXT:    %[[BACK:.*]] = builtin.unrealized_conversion_cast %[[PRODUCT]] : i64 to index
// CHECK-NEXT:    llvm.fadd %arg1, %arg1
// CHECK-NEXT:    return %[[BACK]], %[[BACK]]
func.func @f(%i: index, %x: f32) -> (index, index) {
  %sum = arith.addi %i, %i : index
  %product = arith.muli %sum, %i : index
  %unused = arith.addf %x, %x : f32
  return %product, %product : index, index
}
