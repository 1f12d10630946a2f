// Sums the start of each row, whose length is known only at run time, 50 times.
// inputs: uniform int:0:250 zero
func.func @kernel(%a: memref<512x250xf32>, %lengths: memref<512xi32>, %sums: memref<512xf32>)
    attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  affine.for %turn = 0 to 50 {
    affine.for %i = 0 to 512 {
      %narrow = affine.load %lengths[%i] : memref<512xi32>
      %length = arith.index_cast %narrow : i32 to index
      %total = scf.for %j = %c0 to %length step %c16 iter_args(%acc = %zero) -> f32 {
        %left = arith.subi %length, %j : index
        %mask = vector.create_mask %left : vector<16xi1>
        %row = vector.transfer_read %a[%i, %j], %zero, %mask : memref<512x250xf32>, vector<16xf32>
        %sum = vector.mask %mask {
          vector.reduction <add>, %row, %acc : vector<16xf32> into f32
        } : vector<16xi1> -> f32
        scf.yield %sum : f32
      }
      affine.store %total, %sums[%i] : memref<512xf32>
    }
  }
  return
}
