func.func @kernel(%A: memref<10xi32>, %T: memref<10xi32>) {
  affine.for %i = 1 to 9 {
    %l = affine.load %A[%i - 1] : memref<10xi32>
    %r = affine.load %A[%i + 1] : memref<10xi32>
    %s = arith.addi %l, %r : i32
    affine.store %s, %T[%i] : memref<10xi32>
  }
  affine.for %i = 1 to 9 {
    %t = affine.load %T[%i] : memref<10xi32>
    affine.store %t, %A[%i] : memref<10xi32>
  }
  return
}
