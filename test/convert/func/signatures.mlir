// RUN: plumb opt %s --convert-func-to-llvm -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null

// CHECK: llvm.func @scalars(i64, i8, i8, i4, !llvm.struct<(f32, f32)>, !llvm.ptr)
func.func private @scalars(index, ui8, f8E5M2, f4E2M1FN, complex<f32>, () -> ())

// CHECK: llvm.func @vectors(vector<1xf32>, vector<[4]xi64>, !llvm.array<2 x array<3 x vector<4xf16>>>)
func.func private @vectors(vector<f32>, vector<[4]xindex>, vector<2x3x4xf16>)

// CHECK: llvm.func @memrefs(!llvm.ptr<3>, !llvm.ptr<3>, i64, i64, !llvm.ptr)
// CHECK-SAME: -> !llvm.struct<(i1, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
func.func private @memrefs(memref<f32, 3>, memref<*xi8>) -> (i1, memref<?xf32>)

// CHECK: llvm.func @attributes(!llvm.ptr, !llvm.ptr {llvm.noalias}, i64, i64, i64,
// CHECK-SAME: !llvm.ptr {llvm.byval = i64}) -> (i8 {llvm.signext})
func.func private @attributes(memref<4xf32> {llvm.noalias}, !llvm.ptr {llvm.byval = index})
    -> (i8 {llvm.signext})

// CHECK: llvm.func extern_weak @weak(i32, ...) attributes {passthrough = ["cold"],
func.func private @weak(i32) attributes {
  func.varargs = true, llvm.linkage = #llvm.linkage<extern_weak>, passthrough = ["cold"]}

// CHECK: llvm.func @bare(%arg0: !llvm.ptr {llvm.noalias}) -> !llvm.ptr
// CHECK:   llvm.call @weak(%{{.*}}) vararg(!llvm.func<void (i32, ...)>)
// CHECK:   llvm.call @bare(%arg0)
// CHECK:   llvm.return %{{.*}} : !llvm.ptr
func.func @bare(%m: memref<4xf32> {llvm.noalias}) -> memref<4xf32> attributes {llvm.bareptr} {
  %c = arith.constant 1 : i32
  call @weak(%c) : (i32) -> ()
  %r = call @bare(%m) : (memref<4xf32>) -> memref<4xf32>
  return %r : memref<4xf32>
}

// CHECK: func.func @tensors(
// CHECK-NEXT: call @tensors
// CHECK-NEXT: {{^ *}}return
func.func @tensors(%t: tensor<4xf32>) {
  call @tensors(%t) : (tensor<4xf32>) -> ()
  return
}
