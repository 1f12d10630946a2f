// Large arrays reach LLVM as bytes, and hold the same numbers as small ones, which keep their type.
// RUN: plumb build %s -O0 --emit=ll -o - | cut -c 1-80 | FileCheck %s --check-prefix=IR
// RUN: plumb run %s -e main -O0 | FileCheck %s --match-full-lines
// RUN: plumb run %s -e main -O2 | FileCheck %s --match-full-lines

// IR: @even = {{.*}} [4 x [16384 x i8]]
// IR: @prime = {{.*}} [1 x [80044 x i8]]
// IR: @zeros = {{.*}} [2 x [16384 x i8]] zeroinitializer
// IR: @small = {{.*}} [4 x float]
memref.global constant @even : memref<64x128xf64> = dense<1.5>
memref.global @prime : memref<20011xi32> = dense<-7>
memref.global @zeros : memref<16384xi16> = dense<0>
memref.global @small : memref<4xf32> = dense<2.5>
llvm.mlir.global constant @sparse(sparse<[[1], [8191]], [3, 4]> : tensor<8192xi32>)
    : !llvm.array<8192 x i32>

func.func @main() {
  %even = memref.get_global @even : memref<64x128xf64>
  %prime = memref.get_global @prime : memref<20011xi32>
  %zeros = memref.get_global @zeros : memref<16384xi16>
  %sparse = llvm.mlir.addressof @sparse : !llvm.ptr
  %last = llvm.getelementptr %sparse[8191] : (!llvm.ptr) -> !llvm.ptr, i32
  %a = affine.load %even[63, 127] : memref<64x128xf64>
  %b = affine.load %prime[20010] : memref<20011xi32>
  %c = affine.load %zeros[9000] : memref<16384xi16>
  %d = llvm.load %last : !llvm.ptr -> i32
  // CHECK:      1.5
  // CHECK-NEXT: -7
  // CHECK-NEXT: 0
  // CHECK-NEXT: 4
  vector.print %a : f64
  vector.print %b : i32
  vector.print %c : i16
  vector.print %d : i32
  return
}
