// RUN: plumb opt %s --inline --optimise-loops | FileCheck %s

// Each product packs 32 KiB. Those of a whole network must not add up on the stack.
// CHECK-LABEL:   func.func @layers(
// CHECK-COUNT-9:   memref.alloca()
// CHECK-NOT:       memref.alloca()
// CHECK:           %[[HEAP:.*]] = memref.alloc()
// CHECK:           memref.dealloc %[[HEAP]]
!a = memref<64x64xf32>
!b = memref<64x112xf32>
func.func @layers(%A: !a {llvm.noalias}, %B: !b {llvm.noalias}, %C: !b {llvm.noalias}) {
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  call @layer(%A, %B, %C) : (!a, !b, !b) -> ()
  return
}

func.func private @layer(%A: !a, %B: !b, %C: !b) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 112 {
      affine.for %k = 0 to 64 {
        %a = affine.load %A[%i, %k] : !a
        %b = affine.load %B[%k, %j] : !b
        %c = affine.load %C[%i, %j] : !b
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : !b
      }
    }
  }
  return
}
