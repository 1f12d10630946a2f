// Floating point is exact unless a flag says otherwise.
// RUN: plumb build %s --cpu=x86-64-v4 --target=x86_64 -o - --emit=s | FileCheck %s --check-prefix=EXACT --implicit-check-not=vfmadd --implicit-check-not=_ZGV
// RUN: plumb build %s --cpu=x86-64-v4 --target=x86_64 -o - --emit=s --fp-contract=fast | FileCheck %s --check-prefix=FUSED
// RUN: plumb build %s --cpu=x86-64-v4 --target=x86_64 -o - --emit=s --fast-math | FileCheck %s --check-prefix=FAST
// RUN: plumb build %s --cpu=x86-64-v4 --target=x86_64 -o - --emit=s --veclib=libmvec | FileCheck %s --check-prefix=WIDE
// RUN: plumb build %s --cpu=haswell --target=x86_64 -o - --emit=s --veclib=libmvec | FileCheck %s --check-prefix=NARROW --implicit-check-not=_ZGVe
// RUN: plumb build %s --cpu=znver4 --target=x86_64 -o - --emit=s | FileCheck %s --check-prefix=SUBNORMAL --implicit-check-not=vcvtneps2bf16

// FUSED-LABEL: multiply_add:
// FUSED:         vfmadd{{.*}}ss
func.func @multiply_add(%a: f32, %b: f32, %c: f32) -> f32 {
  %product = arith.mulf %a, %b : f32
  %sum = arith.addf %product, %c : f32
  return %sum : f32
}

// A running sum is quicker unfused.
// EXACT-LABEL: dot:
// EXACT-NOT:     vaddps
// FUSED-LABEL: dot:
// FUSED-NOT:     vfmadd
// FUSED:         vaddss
// FAST-LABEL:  dot:
// FAST:          vfmadd{{.*}}ps {{.*}}zmm
func.func @dot(%a: memref<4096xf32>, %b: memref<4096xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to 4096 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<4096xf32>
    %y = affine.load %b[%i] : memref<4096xf32>
    %product = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %product : f32
    affine.yield %next : f32
  }
  return %total : f32
}

// EXACT-LABEL: exponentials:
// EXACT:         call{{.*}} expf
// WIDE:          call{{.*}} _ZGVeN16v_expf
// NARROW:        call{{.*}} _ZGVdN8v_expf
func.func @exponentials(%a: memref<4096xf32>) {
  affine.for %i = 0 to 4096 {
    %x = affine.load %a[%i] : memref<4096xf32>
    %y = math.exp %x : f32
    affine.store %y, %a[%i] : memref<4096xf32>
  }
  return
}

// LLVM would make this exp10, which rounds differently.
// EXACT-LABEL: power_of_ten:
// EXACT:         {{call|jmp}}{{.*}} pow
func.func @power_of_ten(%x: f64) -> f64 {
  %ten = arith.constant 10.0 : f64
  %y = math.powf %ten, %x : f64
  return %y : f64
}

// The instruction for this flushes subnormal numbers to zero.
// SUBNORMAL: __truncsfbf2
func.func @narrow(%x: f32) -> bf16 {
  %y = arith.truncf %x : f32 to bf16
  return %y : bf16
}
