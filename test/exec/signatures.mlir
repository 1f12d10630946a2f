// Every kind of value goes into a kernel and comes out again.
// DEFINE: %{run} = plumb run -O0 %s -e
// DEFINE: %{expect} = tr '\n' ';' | grep -Fx --

// RUN: %{run} integers true -4 200 -32768 0xffffff -1 -18446744073709551616 -5 255 \
// RUN:   | %{expect} '0;-3;-55;-32767;0;0;-18446744073709551615;-4;255;'
func.func @integers(%a: i1, %b: i3, %c: i8, %d: i16, %e: i24, %f: index, %g: i65, %h: i200, %u: ui8)
    -> (i1, i3, i8, i16, i24, index, i65, i200, ui8) {
  %a1 = arith.constant 1 : i1
  %b1 = arith.constant 1 : i3
  %c1 = arith.constant 1 : i8
  %d1 = arith.constant 1 : i16
  %e1 = arith.constant 1 : i24
  %f1 = arith.constant 1 : index
  %g1 = arith.constant 1 : i65
  %h1 = arith.constant 1 : i200
  %0 = arith.addi %a, %a1 : i1
  %1 = arith.addi %b, %b1 : i3
  %2 = arith.addi %c, %c1 : i8
  %3 = arith.addi %d, %d1 : i16
  %4 = arith.addi %e, %e1 : i24
  %5 = arith.addi %f, %f1 : index
  %6 = arith.addi %g, %g1 : i65
  %7 = arith.addi %h, %h1 : i200
  return %0, %1, %2, %3, %4, %5, %6, %7, %u : i1, i3, i8, i16, i24, index, i65, i200, ui8
}

// RUN: %{run} floats 0.1 -1.5 1e30 nan 1.25 -inf 0.5 | %{expect} '0.2;-3;2e+30;nan;2.5;-inf;0.5;'
// RUN: %{run} floats 0x3C00 0 50 0.1 0 3 448 | %{expect} '2;0;100;0.2;0;6;448;'
func.func @floats(%a: f16, %b: bf16, %c: f32, %d: f64, %e: f80, %f: f128, %g: f8E4M3FN)
    -> (f16, bf16, f32, f64, f80, f128, f8E4M3FN) {
  %0 = arith.addf %a, %a : f16
  %1 = arith.addf %b, %b : bf16
  %2 = arith.addf %c, %c : f32
  %3 = arith.addf %d, %d : f64
  %4 = arith.addf %e, %e : f80
  %5 = arith.addf %f, %f : f128
  return %0, %1, %2, %3, %4, %5, %g : f16, bf16, f32, f64, f80, f128, f8E4M3FN
}

// RUN: %{run} vectors '[[1, 2, 3], [4, 5, 6]]' '[1, 0, 0, 1, 1, 0, 1, 0, 1]' '[1, 2, -3]' 4 '(1, -2)' \
// RUN:   | %{expect} '[[1, 4, 9], [16, 25, 36]];[0, 1, 1, 0, 0, 1, 0, 1, 0];[1, 4, 9];4;(1, -2);'
func.func @vectors(%a: vector<2x3xf32>, %b: vector<9xi1>, %c: vector<3xi5>, %d: vector<f64>,
                   %e: complex<f32>)
    -> (vector<2x3xf32>, vector<9xi1>, vector<3xi5>, vector<f64>, complex<f32>) {
  %ones = arith.constant dense<true> : vector<9xi1>
  %0 = arith.mulf %a, %a : vector<2x3xf32>
  %1 = arith.xori %b, %ones : vector<9xi1>
  %2 = arith.muli %c, %c : vector<3xi5>
  return %0, %1, %2, %d, %e : vector<2x3xf32>, vector<9xi1>, vector<3xi5>, vector<f64>, complex<f32>
}

// RUN: %{run} layouts '[[1, 2, 3], [4, 5, 6]]' 0 0:2x3 0 0 | %{expect} \
// RUN:   '%%arg1 = [[1, 2, 3], [4, 5, 6]];%%arg2 = [[1, 2, 3], [4, 5, 6]];%%arg3 = [[1, 2, 3], [4, 5, 6]];%%arg4 = [[1, 2, 3], [4, 5, 6]];'
!backwards = memref<2x3xi32, strided<[-10, 2], offset: 3>>
!dynamic = memref<?x?xi32, strided<[?, 3], offset: ?>>
!tiled = memref<2x3xi32, affine_map<(i, j) -> (j floordiv 2, i, j mod 2)>>
func.func @layouts(%in: !tiled, %a: !backwards, %b: !dynamic, %c: memref<2x3xi32>, %d: !tiled) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %x = affine.load %in[%i, %j] : !tiled
      affine.store %x, %a[%i, %j] : !backwards
      affine.store %x, %b[%i, %j] : !dynamic
      affine.store %x, %c[%i, %j] : memref<2x3xi32>
      affine.store %x, %d[%i, %j] : !tiled
    }
  }
  return
}

// RUN: %{run} elements '[[1, 2, 3], [4, 5, 6]]' '[(1, 2), (3, 4)]' '[false, true]' '[1, -2]' \
// RUN:   | %{expect} '[4, 5, 6];(3, 4);1;-2;'
func.func @elements(%a: memref<?xvector<3xf16>>, %b: memref<2xcomplex<f64>>, %c: memref<2xi1>,
                    %d: memref<2xi130>) -> (vector<3xf16>, complex<f64>, i1, i130) {
  %0 = affine.load %a[1] : memref<?xvector<3xf16>>
  %1 = affine.load %b[1] : memref<2xcomplex<f64>>
  %2 = affine.load %c[1] : memref<2xi1>
  %3 = affine.load %d[1] : memref<2xi130>
  return %0, %1, %2, %3 : vector<3xf16>, complex<f64>, i1, i130
}

// RUN: %{run} unranked '[[[1], [2]]]' | %{expect} '3;[[[1], [2]]];'
// RUN: %{run} unranked 7:2x0 | %{expect} '2;[[], []];'
func.func @unranked(%a: memref<*xf32>) -> (index, memref<*xf32>) {
  %rank = memref.rank %a : memref<*xf32>
  return %rank, %a : index, memref<*xf32>
}

// RUN: %{run} returned '[1, 2, 3, 4, 5]' | %{expect} '[2, 4];[7, 8];9;'
memref.global constant @table : memref<2xi8> = dense<[7, 8]>
func.func @returned(%a: memref<?xi8>)
    -> (memref<2xi8, strided<[2], offset: 1>>, memref<2xi8>, memref<i8>) {
  %view = memref.subview %a[1] [2] [2] : memref<?xi8> to memref<2xi8, strided<[2], offset: 1>>
  %global = memref.get_global @table : memref<2xi8>
  %fresh = memref.alloc() : memref<i8>
  %nine = arith.constant 9 : i8
  memref.store %nine, %fresh[] : memref<i8>
  return %view, %global, %fresh : memref<2xi8, strided<[2], offset: 1>>, memref<2xi8>, memref<i8>
}

// RUN: %{run} consumed 3:1000000 | %{expect} '3;'
func.func @consumed(%a: memref<?xi8>) -> i8 {
  %first = affine.load %a[0] : memref<?xi8>
  memref.dealloc %a : memref<?xi8>
  return %first : i8
}

// RUN: not %{run} tuple 2>&1 | FileCheck %s --check-prefix=TUPLE
// TUPLE: :[[@LINE+1]]:1: error: cannot call @tuple: it takes tuple<f32>, which no array can hold
func.func @tuple(%a: tuple<f32>) {
  return
}
