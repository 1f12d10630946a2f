// Every kind of attribute and type prints as MLIR prints it, in each mode.
// DEFINE: %{flags} =
// DEFINE: %{compare} = plumb opt %s --allow-unregistered-dialect %{flags} > %t.ours && \
// DEFINE:   mlir-opt %s --allow-unregistered-dialect %{flags} | diff -B - %t.ours
// RUN: %{compare}
// RUN: FileCheck %s < %t.ours
// REDEFINE: %{flags} = --mlir-print-op-generic
// RUN: %{compare}
// REDEFINE: %{flags} = --mlir-print-debuginfo
// RUN: %{compare}
// REDEFINE: %{flags} = --mlir-print-local-scope --mlir-print-debuginfo
// RUN: %{compare}
// REDEFINE: %{flags} = --mlir-elide-elementsattrs-if-larger=2
// RUN: %{compare}

// Aliases go by depth, then types first, then by name and by first use.
// CHECK:      !tuple = tuple<i1,
// CHECK-NEXT: #distinct = distinct[0]<42 : i32>
// CHECK-NEXT: #loc = loc("b":1:1)
// CHECK:      #map = affine_map<(d0) -> (d0 + 9)>
// CHECK:      #set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>
// CHECK:      #loc5 = loc(callsite(#loc3 at #loc4))
module @named attributes {a.map = affine_map<(d0) -> (d0 + 9)>} {
  // CHECK: a = [1.000000e+00, 2, 3 : i32, 0x7FF0000000000000 : f64]
  "t.numbers"() {a = [1.0, 2, 3 : i32, 0x7FF0000000000000 : f64], b = 0.1 : f16, c = -1 : si1,
                 d = 1 : ui1, e = true, f = -170141183460469231731687303715884105728 : i128,
                 g = 255 : ui8, h = 0.333333333333333 : f64, i = 3 : index} : () -> ()
  // CHECK: {"a b", s = "a\0A\22\\\C3\A9" : i32, symbol = @"a b"::@c}
  "t.text"() {"a b", s = "a\n\"\\é" : i32, symbol = @"a b"::@c} : () -> ()
  "t.opaque"() {a = #t.x<1> : i32, b = #t<"x y">, c = !t.y, d = !t<1>, e = [unit, {}]} : () -> ()
  "t.arrays"() {a = array<i1: true, false>, b = array<f32: 1.0>, c = array<i8>,
                d = array<ui8: 255>, e = array<i8: -1>} : () -> ()
  "t.elements"() {a = dense<> : tensor<0x2xi32>, b = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i32>>,
                  c = dense<["a", "b", "c"]> : tensor<3x!t.s>, d = dense<[7, 7, 7]> : vector<3xi8>,
                  e = dense<[[[1.5], [2.5]], [[3.5], [4.5]]]> : tensor<2x2x1xbf16>,
                  f = sparse<[[0, 0], [1, 1]], [1, 2]> : tensor<2x2xi32>,
                  g = sparse<> : tensor<2xf32>, h = dense<[true, false]> : vector<2xi1>} : () -> ()
  // Past 100 elements the bytes are printed, with eight i1 to a byte.
  // CHECK: dense<"0x0102030405060708090A0B0C0D">
  "t.bytes"() {a = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>} : () -> ()
  "t.resources"() {a = dense_resource<second> : tensor<1xi32>, b = dense_resource<first> : tensor<1xi32>,
                   c = dense_resource<second> : tensor<4xi8>} : () -> ()
  "t.distinct"() {a = distinct[7]<>, b = distinct[3]<42 : i32>, c = distinct[7]<>} : () -> ()
  "t.location"() {a = loc(callsite("x"("b":1:1) at fused<"m">["c":1:1 to 2:3, "c":4:1 to :5]))} : () -> ()
  "t.affine"() {
    a = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>,
    b = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 - 3, -d0, (d0 + d1) floordiv 2, d0 - (d1 + s0),
                                    d0 * s0 mod 4, -(d0 floordiv 2), (d0 ceildiv 2) * 3)>} : () -> ()
  "t.types"() {a = memref<2x?xf32, strided<[?, 1], offset: 3>, 3>, b = memref<*xf32, 2 : i32>,
               c = memref<2xf32, affine_map<(d0) -> (d0 + 1)>, "x">, d = tensor<2xf8E5M2, 3>,
               e = vector<[2]x3xsi4>, f = () -> (() -> ()), g = (none, index) -> (tensor<*xf80>, i0),
               h = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>} : () -> ()
  // A generic op's aliases are numbered from its regions, then its types, then its attributes.
  "t.order"() <{unaliased = affine_map<(d0) -> (d0 + 2)>}> ({
  ^entry(%x: i32 loc("x")):
    "t.inner"(%x) {a = affine_map<(d0) -> (d0 + 3)>} : (i32) -> ()
  }, {}, {^empty:}) {a = affine_map<(d0) -> (d0 + 4)>} : () -> memref<2xf32, affine_map<(d0) -> (d0 + 5)>>
}

// Blobs are listed as they were used, and an unused one is dropped.
// CHECK:      builtin: {
// CHECK-NEXT:   second: "0x0400000002000000",
// CHECK-NEXT:   first: "0x0800000001000000"
// CHECK-NEXT: }
{-#
  dialect_resources: {
    builtin: { first: "0x0800000001000000", second: "0x0400000002000000", unused: "0x0400000003000000" }
  },
  external_resources: { tool: { a: true, b: "x", c: "0x0400000001000000" }, other: { d: false } }
#-}
