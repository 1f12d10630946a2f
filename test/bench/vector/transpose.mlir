// Transposes a matrix that fits in the cache 200 times, in 16x16 tiles.
// inputs: uniform zero
func.func @kernel(%a: memref<240x240xf32>, %b: memref<240x240xf32>)
    attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  affine.for %turn = 0 to 200 {
    affine.for %i = 0 to 240 step 16 {
      affine.for %j = 0 to 240 step 16 {
        %tile = vector.transfer_read %a[%i, %j], %zero {in_bounds = [true, true]}
            : memref<240x240xf32>, vector<16x16xf32>
        %turned = vector.transpose %tile, [1, 0] : vector<16x16xf32> to vector<16x16xf32>
        vector.transfer_write %turned, %b[%j, %i] {in_bounds = [true, true]}
            : vector<16x16xf32>, memref<240x240xf32>
      }
    }
  }
  return
}
