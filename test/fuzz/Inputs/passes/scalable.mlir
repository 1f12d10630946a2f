func.func @f(%m: memref<?xvector<[2]xf64>>, %i: index, %n: index) {
  %fresh = memref.alloc(%n) : memref<?xvector<[2]xf64>>
  %x = memref.load %fresh[%i] : memref<?xvector<[2]xf64>>
  %y = arith.mulf %x, %x : vector<[2]xf64>
  memref.store %y, %m[%i] : memref<?xvector<[2]xf64>>
  return
}
