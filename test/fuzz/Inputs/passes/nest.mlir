func.func @f(%m: memref<?x4xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 4 {
      affine.store %x, %m[%i, %j] : memref<?x4xf32>
    }
  }
  return
}
