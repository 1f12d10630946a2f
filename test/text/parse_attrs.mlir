// RUN: plumb opt %s --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s
// RUN: plumb opt %s --allow-unregistered-dialect -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect | diff -B - %t

#seven = 7 : i8

// CHECK: [1, -1 : i8, -128 : i8, 255 : ui8, 127 : si8, 16 : index, true, false, 0 : i0, 7 : i8]
"t.integers"() {a = [1, 255 : i8, -128 : i8, 0xff : ui8, 127 : si8, 0x10 : index, 1 : i1, false, 0 : i0, #seven]} : () -> ()
// CHECK: [18446744073709551616 : i128, -9223372036854775808, -1 : i65]
"t.wide"() {a = [0x10000000000000000 : i128, -9223372036854775808, 36893488147419103231 : i65]} : () -> ()
// CHECK: [1.000000e+00, -0.000000e+00 : f32, 1.500000e-03 : f32, 0x7FC00001 : f32, 1.000000e+00 : f16, 0x7F80 : bf16]
"t.floats"() {a = [1., -0.0 : f32, 1.5E-3 : f32, 0x7fc00001 : f32, 0x3c00 : f16, 1.0e99 : bf16]} : () -> ()
// CHECK: ["a\22b\\c\0A\09\00", "\CF\80", "typed" : i32, unit, i32, @a, @"b c"::@d]
"t.text"() {a = ["a\"b\\c\n\t\00", "π", "typed" : i32, unit, i32, @"a", @"b c" :: @d]} : () -> ()
// CHECK: {a = {}, "b c", z = {x = 2 : i64, y = []}}
"t.dictionary"() {z = {y = [], x = 2}, "b c", "a" = {}} : () -> ()
// CHECK: [array<i8>, array<i1: true, false>, array<i8: -1, 3>, array<f32: 1.500000e+00, -2.000000e+00>]
"t.arrays"() {a = [array<i8>, array<i1: true, false>, array<i8: 255, 3>, array<f32: 1.5, -2.0>]} : () -> ()

// CHECK: a = dense<{{\[}}[1, 2], [3, -4]]> : tensor<2x2xi8>, b = dense<5> : vector<2xindex>
"t.dense"() {a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, b = dense<[5, 5]> : vector<2xindex>} : () -> ()
// CHECK: a = dense<> : tensor<0xf32>, b = dense<> : tensor<2x0xi1>
"t.empty"() {a = dense<> : tensor<0xf32>, b = dense<[[], []]> : tensor<2x0xi1>} : () -> ()
// CHECK: a = dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i16>>, b = dense<["x", "y"]> : tensor<2x!t.s>
"t.other"() {a = dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i16>>, b = dense<["x", "y"]> : tensor<2x!t.s>} : () -> ()
// CHECK: a = dense<[1, 258]> : tensor<2xi16>, b = dense<1.000000e+00> : tensor<9xf32>
"t.hex"() {a = dense<"0x01000201"> : tensor<2xi16>, b = dense<"0x0000803F"> : tensor<9xf32>} : () -> ()
// CHECK: a = dense<[true, false, true]> : tensor<3xi1>, b = dense<true> : tensor<20xi1>
"t.bits"() {a = dense<"0x05"> : tensor<3xi1>, b = dense<"0xFF"> : tensor<20xi1>} : () -> ()
// CHECK: a = sparse<{{\[}}[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>, b = sparse<> : tensor<4xf32>, c = sparse<1, 9> : tensor<2x2xi8>
"t.sparse"() {a = sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>, b = sparse<> : tensor<4xf32>, c = sparse<1, 9> : tensor<2x2xi8>} : () -> ()
// CHECK: dense_resource<weights> : tensor<2xi16>
"t.resource"() {a = dense_resource<weights> : tensor<2xi16>} : () -> ()

// CHECK: [distinct[0]<1 : i32>, distinct[1]<1 : i32>, distinct[0]<1 : i32>, distinct[2]<>]
"t.distinct"() {a = [distinct[9]<1 : i32>, distinct[4]<1 : i32>, distinct[9]<1 : i32>, distinct[0]<>]} : () -> ()

// CHECK: affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 + 3, (d0 floordiv 4) mod s0, -d1, (d0 + 1) ceildiv 2, 14)>
"t.map"() {a = affine_map<(i, mod)[n] -> (i - 2 * mod + 3, i floordiv 4 mod n, -mod, (i + 1) ceildiv 2, 2 + 3 * 4)>} : () -> ()
// CHECK: a = affine_set<(d0)[s0] : (d0 - 1 >= 0, -d0 + s0 >= 0, d0 mod 2 == 0)>, b = affine_set<() : (0 == 0)>
"t.set"() {a = affine_set<(i)[n] : (i >= 1, i <= n, i mod 2 == 0)>, b = affine_set<() : ()>} : () -> ()

// CHECK: [#arith.fastmath<nnan,ninf>, #arith.overflow<nsw>, #t.thing<[1]> : i32, #t<"x">]
"t.dialects"() {a = [#arith.fastmath<ninf, nnan>, #arith<overflow<nsw>>, #t.thing<[1]> : i32, #t<"x">]} : () -> ()

{-#
  dialect_resources: { builtin: { weights: "0x0200000001000200" } }
#-}
