func.func @f() {
%0 = memref.alloc() : memref<4xf32, strided<[4611686018427387904], offset: 4611686018427387904>>
return
}
