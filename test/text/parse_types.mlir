// RUN: plumb opt %s --allow-unregistered-dialect --mlir-print-local-scope -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-local-scope | diff -B - %t

!pair = tuple<i32, f32>
!nested = tuple<!pair, !pair>

// CHECK: () -> (i0, i1, si7, ui64, i16777215, index, none)
"t.integers"() : () -> (i0, i1, si7, ui64, i16777215, index, none)

// CHECK: (f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ)
"t.small"() : () -> (f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ)
// CHECK: (f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128)
"t.floats"() : () -> (f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU, bf16, f16, tf32, f32, f64, f80, f128)

// `0xf32` and `0x4` are sizes here, not hexadecimal numbers.
// CHECK: (tensor<0xf32>, tensor<0x4xbf16>, tensor<2x?x3xi8>, tensor<*xf32>, tensor<f32, "code">)
"t.sizes"() : () -> (tensor<0xf32>, tensor<0x4xbf16>, tensor< 2 x ? x3 x i8 >, tensor<* x f32>, tensor<f32, "code">)

// CHECK: (vector<f32>, vector<[4]x2x[8]xindex>, complex<i3>, tuple<>)
"t.vectors"() : () -> (vector<f32>, vector<[4]x2x[ 8 ] x index>, complex<i3>, tuple<>)

// The identity layout and memory space 0 are the defaults.
// CHECK: (memref<4xf32>, memref<4xf32>, memref<*xi8, 3>, memref<2xvector<2xf32>, "fast">)
"t.spaces"() : () -> (memref<4xf32, affine_map<(i) -> (i)>>, memref<4xf32, 0>, memref<*xi8, 3>, memref<2xvector<2xf32>, "fast">)

// CHECK: (memref<?x?xf32, strided<[?, -1], offset: ?>, 1>, memref<f32, strided<[]>>)
"t.strided"() : () -> (memref<?x?xf32, strided<[?, -1], offset: ?>, 1>, memref<f32, strided<[], offset: 0>>)

// Spellings that agree up to a `>` in a string or a comment are different types.
// CHECK: (tensor<f32, ">a">, tensor<f32, ">b">, tuple<i1>, tuple<i2>)
"t.lookalikes"() : () -> (tensor<f32, ">a">, tensor<f32, ">b">, tuple< // >
  i1>, tuple< // >
  i2>)

// CHECK: (() -> (), (i1) -> i2, (() -> i1) -> (() -> i2), tuple<tuple<i32, f32>, tuple<i32, f32>>)
"t.functions"() : () -> (() -> (), (i1) -> (i2), (() -> i1) -> (() -> i2), !nested)

// CHECK: (!t.plain, !t.args<(a) -> [b], {"}>"}>, !t<"quoted">, !t.short<1>)
"t.opaque"() : () -> (!t.plain, !t.args<(a) -> [b], {"}>"}>, !t<"quoted">, !t<short<1>>)
