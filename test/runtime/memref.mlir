// The built-in functions write what MLIR's runner libraries write, byte for byte.
// RUN: mlir-opt %s --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
// RUN:   --reconcile-unrealized-casts -o %t.mlir
// RUN: %mlir-runner --entry-point-result=void %t.mlir 2> %t.their.err | sed 's/0x[0-9a-f]*//' > %t.their
// RUN: plumb run -O0 %t.mlir 2> %t.our.err | sed 's/0x[0-9a-f]*//' > %t.our
// RUN: diff %t.their %t.our && diff %t.their.err %t.our.err
// RUN: plumb run -O0 %s 2> /dev/null | sed 's/0x[0-9a-f]*//' | diff %t.their -
// RUN: FileCheck %s < %t.our

// CHECK: Unranked Memref base@ =  rank = 3 offset = 0 sizes = [2, 1, 3] strides = [3, 3, 1] data =
// CHECK: Memref base@ =  rank = 2

memref.global constant @f32 : memref<2x1x3xf32> =
    dense<[[[1.0, 2.5, 1.0e-7]], [[1234567.0, -0.0, 0x7FC00000]]]>
memref.global constant @near : memref<2x1x3xf32> =
    dense<[[[1.0000001, 2.6, 1.0e-7]], [[1234567.0, 0.0, 0x7FC00000]]]>
memref.global constant @f64 : memref<f64> = dense<0xFFF0000000000000>
memref.global constant @f16 : memref<2xf16> = dense<[0.1, 65504.0]>
memref.global constant @bf16 : memref<2xbf16> = dense<[0.1, -3.0]>
memref.global constant @i8 : memref<2xi8> = dense<[72, 105]>
memref.global constant @i16 : memref<1xi16> = dense<-2>
memref.global constant @i32 : memref<3x2xi32> = dense<[[1, -2], [3, 4], [5, 6]]>
memref.global constant @index : memref<2xindex> = dense<[-1, 7]>
memref.global constant @c32 : memref<2xcomplex<f32>> = dense<[(1.0, -2.0), (0.5, 0.0)]>

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}
func.func private @printMemrefF16(memref<*xf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefBF16(memref<*xbf16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI8(memref<*xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI16(memref<*xi16>) attributes {llvm.emit_c_interface}
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefC32(memref<*xcomplex<f32>>)
func.func private @printMemrefShapeI32(memref<*xi32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI8(memref<2xi8>) attributes {llvm.emit_c_interface}
func.func private @printMemrefVector4x4xf32(memref<1x2xvector<4x4xf32>>)
    attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64
    attributes {llvm.emit_c_interface}
func.func private @printFlops(f64)

// MLIR's own crashes on this declaration.
// RUN: plumb run %s -e plain '[1, 2, 3]' '[1, 5, 6]' 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN:      2 != 5 offset = 1
// PLAIN-NEXT: 3 != 6 offset = 2
// PLAIN-NEXT: 2
func.func private @verifyMemRefI32(memref<*xi32>, memref<*xi32>) -> i64
func.func @plain(%actual: memref<*xi32>, %expected: memref<*xi32>) -> i64 {
  %mismatches = call @verifyMemRefI32(%actual, %expected) : (memref<*xi32>, memref<*xi32>) -> i64
  return %mismatches : i64
}

func.func @main() {
  %f32 = memref.get_global @f32 : memref<2x1x3xf32>
  %any_f32 = memref.cast %f32 : memref<2x1x3xf32> to memref<*xf32>
  call @printMemrefF32(%any_f32) : (memref<*xf32>) -> ()
  %near = memref.get_global @near : memref<2x1x3xf32>
  %any_near = memref.cast %near : memref<2x1x3xf32> to memref<*xf32>
  %f64 = memref.get_global @f64 : memref<f64>
  %any_f64 = memref.cast %f64 : memref<f64> to memref<*xf64>
  call @printMemrefF64(%any_f64) : (memref<*xf64>) -> ()
  %f16 = memref.get_global @f16 : memref<2xf16>
  %any_f16 = memref.cast %f16 : memref<2xf16> to memref<*xf16>
  call @printMemrefF16(%any_f16) : (memref<*xf16>) -> ()
  %bf16 = memref.get_global @bf16 : memref<2xbf16>
  %any_bf16 = memref.cast %bf16 : memref<2xbf16> to memref<*xbf16>
  call @printMemrefBF16(%any_bf16) : (memref<*xbf16>) -> ()
  %i8 = memref.get_global @i8 : memref<2xi8>
  %any_i8 = memref.cast %i8 : memref<2xi8> to memref<*xi8>
  call @printMemrefI8(%any_i8) : (memref<*xi8>) -> ()
  %i16 = memref.get_global @i16 : memref<1xi16>
  %any_i16 = memref.cast %i16 : memref<1xi16> to memref<*xi16>
  call @printMemrefI16(%any_i16) : (memref<*xi16>) -> ()
  %i32 = memref.get_global @i32 : memref<3x2xi32>
  %any_i32 = memref.cast %i32 : memref<3x2xi32> to memref<*xi32>
  call @printMemrefI32(%any_i32) : (memref<*xi32>) -> ()
  %index = memref.get_global @index : memref<2xindex>
  %any_index = memref.cast %index : memref<2xindex> to memref<*xindex>
  call @printMemrefInd(%any_index) : (memref<*xindex>) -> ()
  %c32 = memref.get_global @c32 : memref<2xcomplex<f32>>
  %any_c32 = memref.cast %c32 : memref<2xcomplex<f32>> to memref<*xcomplex<f32>>
  call @printMemrefC32(%any_c32) : (memref<*xcomplex<f32>>) -> ()
  call @printMemrefShapeI32(%any_i32) : (memref<*xi32>) -> ()
  call @printMemref1dI8(%i8) : (memref<2xi8>) -> ()

  // A copy between layouts goes through memrefCopy.
  %turned = memref.transpose %i32 (i, j) -> (j, i) : memref<3x2xi32> to memref<2x3xi32, strided<[1, 2]>>
  %copy = memref.alloca() : memref<2x3xi32>
  memref.copy %turned, %copy : memref<2x3xi32, strided<[1, 2]>> to memref<2x3xi32>
  %any_copy = memref.cast %copy : memref<2x3xi32> to memref<*xi32>
  call @printMemrefI32(%any_copy) : (memref<*xi32>) -> ()

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tile = arith.constant dense<1.5> : vector<4x4xf32>
  %tiles = memref.alloca() : memref<1x2xvector<4x4xf32>>
  memref.store %tile, %tiles[%c0, %c0] : memref<1x2xvector<4x4xf32>>
  memref.store %tile, %tiles[%c0, %c1] : memref<1x2xvector<4x4xf32>>
  call @printMemrefVector4x4xf32(%tiles) : (memref<1x2xvector<4x4xf32>>) -> ()

  %mismatches = call @verifyMemRefF32(%any_f32, %any_near) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %mismatches : i64
  %flops = arith.constant 2.0e9 : f64
  call @printFlops(%flops) : (f64) -> ()
  return
}
