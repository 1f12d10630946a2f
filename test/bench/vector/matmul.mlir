// C += A * B, with an 8x32 tile of C held in registers.
// inputs: uniform uniform uniform
#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                   affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
func.func @kernel(%a: memref<1024x256xf32>, %b: memref<256x480xf32>, %c: memref<1024x480xf32>)
    attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  affine.for %j = 0 to 480 step 32 {
    affine.for %i = 0 to 1024 step 8 {
      %old = vector.transfer_read %c[%i, %j], %zero {in_bounds = [true, true]}
          : memref<1024x480xf32>, vector<8x32xf32>
      %new = affine.for %k = 0 to 256 step 4 iter_args(%acc = %old) -> vector<8x32xf32> {
        %x = vector.transfer_read %a[%i, %k], %zero {in_bounds = [true, true]}
            : memref<1024x256xf32>, vector<8x4xf32>
        %y = vector.transfer_read %b[%k, %j], %zero {in_bounds = [true, true]}
            : memref<256x480xf32>, vector<4x32xf32>
        %sum = vector.contract #matmul %x, %y, %acc
            : vector<8x4xf32>, vector<4x32xf32> into vector<8x32xf32>
        affine.yield %sum : vector<8x32xf32>
      }
      vector.transfer_write %new, %c[%i, %j] {in_bounds = [true, true]}
          : vector<8x32xf32>, memref<1024x480xf32>
    }
  }
  return
}
