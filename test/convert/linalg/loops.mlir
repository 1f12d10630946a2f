// Each kind of loop does what MLIR's own loops do.
// RUN: mlir-opt %s --convert-linalg-to-loops -o %t.peer
// RUN: plumb check %t.peer %s --effort 0.2 --assume-no-overlap -e static -e windows -e random
// RUN: plumb opt %s --convert-linalg-to-affine-loops | tee %t.affine | mlir-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AFFINE --implicit-check-not=linalg.
// RUN: plumb opt %s --convert-linalg-to-loops \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SCF --implicit-check-not=linalg.
// RUN: plumb opt %s --convert-linalg-to-parallel-loops | tee %t.parallel \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PARALLEL --implicit-check-not=linalg.
// RUN: plumb check %s %t.affine --effort 0.2
// RUN: plumb check %s %t.parallel --effort 0.2 --assume-no-overlap
// RUN: plumb check %s --linalg-generalize-named-ops --effort 0.2

!any = memref<?x?xf32>

// CHECK-LABEL: @dynamic(
// AFFINE-COUNT-3: affine.for %{{.*}} = 0 to %
// SCF-COUNT-3:    scf.for
// PARALLEL:       scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL-NEXT:  scf.for
func.func @dynamic(%a: !any, %b: !any, %c: !any) {
  linalg.matmul ins(%a, %b : !any, !any) outs(%c : !any)
  return
}

// CHECK-LABEL: @static(
func.func @static(%a: memref<2x3x4xi32>, %b: memref<4x2x3xi32>, %c: memref<3xi32>,
                  %d: memref<i32>) {
  linalg.transpose ins(%a : memref<2x3x4xi32>) outs(%b : memref<4x2x3xi32>) permutation = [2, 0, 1]
  linalg.reduce { arith.subi } ins(%a : memref<2x3x4xi32>) outs(%c : memref<3xi32>)
      dimensions = [0, 2]
  linalg.broadcast ins(%c : memref<3xi32>) outs(%a : memref<2x3x4xi32>) dimensions = [0, 2]
  linalg.mul ins(%d, %d : memref<i32>, memref<i32>) outs(%d : memref<i32>)
  return
}

// A pooling's window gives sizes alone.
// CHECK-LABEL: @windows(
// AFFINE:        affine.load %arg0[%{{.*}}, %{{.*}} * 2 + %{{.*}} * 3, %{{.*}}]
// CHECK-NOT:     load %arg1
func.func @windows(%a: memref<1x9x2xi8>, %window: memref<2xi8>, %c: memref<1x3x2xi32>) {
  linalg.pooling_nwc_max_unsigned
      {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%a, %window : memref<1x9x2xi8>, memref<2xi8>) outs(%c : memref<1x3x2xi32>)
  return
}

// CHECK-LABEL: @random(
func.func @random(%least: f64, %most: f64, %seed: i32, %a: memref<3x4xf32>) {
  linalg.fill_rng_2d ins(%least, %most, %seed : f64, f64, i32) outs(%a : memref<3x4xf32>)
  return
}

// A size that changes from turn to turn is no affine symbol.
// CHECK-LABEL: @growing(
// AFFINE-COUNT-2: scf.for
func.func @growing(%a: memref<4xi32>, %x: i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.for %n = %zero to %four step %one {
    %part = memref.subview %a[0] [%n] [1] : memref<4xi32> to memref<?xi32, strided<[1]>>
    linalg.fill ins(%x : i32) outs(%part : memref<?xi32, strided<[1]>>)
  }
  return
}
