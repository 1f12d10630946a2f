// A graph region lets an op use its own result, which nothing may follow for ever.
// RUN: plumb opt %s --canonicalize --allow-unregistered-dialect | FileCheck %s

// CHECK-DAG: affine.apply
// CHECK-DAG: affine.min
// CHECK-DAG: affine.load
%0 = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%0]
%1 = affine.min affine_map<()[s0, s1] -> (s0, s1)>()[%0, %1]
%A = memref.alloc() : memref<4xf32>
%2 = affine.load %A[%1] : memref<4xf32>
"user.keep"(%2) : (f32) -> ()
