func.func @stencil(%a: memref<100x100xf32>) {
  affine.for %i = 1 to 100 {
    affine.for %j = 0 to 99 {
      %v = affine.load %a[%i - 1, %j + 1] : memref<100x100xf32>
      affine.store %v, %a[%i, %j] : memref<100x100xf32>
    }
  }
  return
}
