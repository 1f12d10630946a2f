func.func @get(%m: memref<3x4xi32>, %i: index, %j: index) -> i32 {
  %v = memref.load %m[%i, %j] : memref<3x4xi32>
  return %v : i32
}
