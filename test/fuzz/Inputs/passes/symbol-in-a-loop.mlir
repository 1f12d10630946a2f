func.func @f(%A: memref<?xf32>, %n: index) {
affine.for %i = 0 to 4 {
%zero = arith.constant 0 : index
%B = memref.alloc(%zero) : memref<?xf32>
%size = memref.dim %B, %zero : memref<?xf32>
affine.for %j = 0 to %size {
}
}
return
}
