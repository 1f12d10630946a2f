// RUN: plumb opt %s --lower-to-llvm -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: %mlir-runner %t --entry-point-result=void | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK: llvm.mlir.global private constant @dense(dense<{{.*}}alignment = 64
// CHECK: llvm.mlir.global external @huge(dense<0> : tensor<50000000xi8>)
// CHECK: llvm.mlir.global external @elsewhere() {{.*}} : !llvm.array<2 x i32>{{$}}
memref.global "private" constant @dense : memref<2x2xindex> = dense<[[1, 2], [3, 4]]> {alignment = 64}
memref.global @huge : memref<50000000xi8> = dense<0>
memref.global "private" @elsewhere : memref<2xi32>
memref.global "private" @scalar : memref<i32, 1> = dense<5>
memref.global "private" @blank : memref<2xi32> = uninitialized
memref.global "private" @blob : memref<2xi32> = dense_resource<pair>
memref.global "private" @sparse : memref<2x2xi32> = sparse<[[1, 0]], [6]>
memref.global "private" @backwards : memref<3xi32, strided<[-2], offset: 1>> = dense<[7, 8, 9]>
memref.global "private" @turned : memref<2x2xi32, affine_map<(i, j) -> (j, i)>> = dense<[[1, 2], [3, 4]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index

  // OUT: 3
  %dense = memref.get_global @dense : memref<2x2xindex>
  %0 = memref.load %dense[%c1, %c0] : memref<2x2xindex>
  vector.print %0 : index

  // OUT-NEXT: 5
  %scalar = memref.get_global @scalar : memref<i32, 1>
  %blank = memref.get_global @blank : memref<2xi32>
  %again = memref.get_global @blank : memref<2xi32>
  %1 = memref.load %scalar[] : memref<i32, 1>
  memref.store %1, %blank[%c1] : memref<2xi32>
  %2 = memref.load %again[%c1] : memref<2xi32>
  vector.print %2 : i32

  // OUT-NEXT: 258
  %blob = memref.get_global @blob : memref<2xi32>
  %3 = memref.load %blob[%c1] : memref<2xi32>
  vector.print %3 : i32

  // OUT-NEXT: 6
  // OUT-NEXT: 0
  %sparse = memref.get_global @sparse : memref<2x2xi32>
  %4 = memref.load %sparse[%c1, %c0] : memref<2x2xi32>
  %5 = memref.load %sparse[%c0, %c1] : memref<2x2xi32>
  vector.print %4 : i32
  vector.print %5 : i32

  // OUT-NEXT: 9
  %backwards = memref.get_global @backwards : memref<3xi32, strided<[-2], offset: 1>>
  %6 = memref.load %backwards[%c2] : memref<3xi32, strided<[-2], offset: 1>>
  vector.print %6 : i32

  // OUT-NEXT: 2
  %turned = memref.get_global @turned : memref<2x2xi32, affine_map<(i, j) -> (j, i)>>
  %7 = memref.load %turned[%c0, %c1] : memref<2x2xi32, affine_map<(i, j) -> (j, i)>>
  vector.print %7 : i32
  return
}

{-# dialect_resources: { builtin: { pair: "0x040000000100000002010000" } } #-}
