// Constants keep their values, and branches their arguments.
// RUN: plumb build %s -O0 -o - --emit=ll | FileCheck %s
// RUN: plumb build %s -O0 -o %t.bc && llvm-dis %t.bc -o - | FileCheck %s

// CHECK: @rows = {{.*}} {{\[}}[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 -4]]
llvm.mlir.global @rows(dense<[[1, 2], [3, -4]]> : tensor<2x2xi16>) : !llvm.array<2 x array<2 x i16>>
// CHECK: @flags = {{.*}} [i1 true, i1 false]
llvm.mlir.global @flags(dense<[true, false]> : tensor<2xi1>) : !llvm.array<2 x i1>
// CHECK: @narrowed = {{.*}} [i32 -1, i32 2]
llvm.mlir.global @narrowed(dense<[-1, 2]> : tensor<2xindex>) : !llvm.array<2 x i32>
// CHECK: @bytes = {{.*}} c"8@"
llvm.mlir.global @bytes(dense<[1.0, 2.0]> : tensor<2xf8E4M3FN>) : !llvm.array<2 x i8>
// CHECK: @pairs = {{.*}} { float 1.000000e+00, float 2.000000e+00 }]
llvm.mlir.global @pairs(dense<(1.0, 2.0)> : tensor<1xcomplex<f32>>) : !llvm.array<1 x struct<(f32, f32)>>
// CHECK: @huge = {{.*}} zeroinitializer
llvm.mlir.global @huge(dense<0.0> : tensor<4000000000xf32>) : !llvm.array<4000000000 x f32>
// CHECK: @scattered = {{.*}} [i32 0, i32 0, i32 5]
llvm.mlir.global @scattered(sparse<[[2]], [5]> : tensor<3xi32>) : !llvm.array<3 x i32>
// CHECK: @blob = {{.*}} [i32 1, i32 2]
llvm.mlir.global @blob(dense_resource<blob> : tensor<2xi32>) : !llvm.array<2 x i32>
// CHECK: @wide = {{.*}} i128 -18446744073709551617
llvm.mlir.global @wide(-18446744073709551617 : i128) : i128

// CHECK-LABEL: @two_edges(
// CHECK:         br i1 %0, label %[[JOIN:.*]], label %[[EDGE:.*]], !llvm.loop ![[LOOP:.*]]
// CHECK:       [[JOIN]]:
// CHECK-NEXT:    phi i32 [ %1, %{{.*}} ], [ %2, %[[EDGE]] ]
// CHECK:       ![[LOOP]] = distinct !{![[LOOP]], ![[HINT:.*]]}
// CHECK:       ![[HINT]] = !{!"llvm.loop.vectorize.enable", i1 false}
llvm.func @two_edges(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
      {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>>}
^join(%x: i32):
  llvm.return %x : i32
}

{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
