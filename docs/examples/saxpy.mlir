// y = a * x + y, with a repeated load and a needless multiplication to clean up.
func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %one = arith.constant 1.0 : f32
    %unused = affine.load %x[%i] : memref<?xf32>
    %xi = affine.load %x[%i] : memref<?xf32>
    %yi = affine.load %y[%i] : memref<?xf32>
    %scale = arith.mulf %a, %one : f32
    %product = arith.mulf %scale, %xi : f32
    %sum = arith.addf %product, %yi : f32
    affine.store %sum, %y[%i] : memref<?xf32>
  }
  return
}
