// In a module, a value may depend on itself.
// RUN: plumb opt %s --allow-unregistered-dialect --canonicalize --cse | FileCheck %s

// CHECK: %[[X:.*]] = arith.addi %[[X]],
%zero = arith.constant 0 : i32
%x = arith.addi %x, %zero : i32
"test.use"(%x) : (i32) -> ()
