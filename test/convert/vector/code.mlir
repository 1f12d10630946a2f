// RUN: plumb opt %s --lower-to-llvm | FileCheck %s --implicit-check-not=llvm.alloca \
// RUN:   --implicit-check-not=llvm.cond_br --implicit-check-not=llvm.intr.masked

// CHECK-LABEL: @tail(
// CHECK:         llvm.load %{{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<8xf32>
// CHECK:         llvm.intr.masked.store
func.func @tail(%m: memref<?xf32>, %i: index, %j: index, %x: f32) {
  %v = vector.transfer_read %m[%i], %x {in_bounds = [true]} : memref<?xf32>, vector<8xf32>
  vector.transfer_write %v, %m[%j] : vector<8xf32>, memref<?xf32>
  return
}

// CHECK-LABEL:   @matmul(
// CHECK-COUNT-6:   llvm.intr.fma({{.*}} -> vector<8xf32>
// CHECK-NOT:       llvm.intr.fma
func.func @matmul(%a: vector<2x3xf32>, %b: vector<3x8xf32>, %c: vector<2x8xf32>) -> vector<2x8xf32> {
  %d = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                     affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<2x3xf32>, vector<3x8xf32> into vector<2x8xf32>
  return %d : vector<2x8xf32>
}

// CHECK-LABEL:    @transpose(
// CHECK-COUNT-24:   llvm.shufflevector
// CHECK-NOT:        llvm.{{shufflevector|extractelement}}
func.func @transpose(%a: vector<8x8xf32>) -> vector<8x8xf32> {
  %b = vector.transpose %a, [1, 0] : vector<8x8xf32> to vector<8x8xf32>
  return %b : vector<8x8xf32>
}

// However many rows there are, no array of them reaches LLVM.
// CHECK-LABEL: @tall(
// CHECK-NOT:     !llvm.array<600
func.func @tall(%m: memref<600x4xf32>, %i: index) {
  %a = vector.load %m[%i, %i] : memref<600x4xf32>, vector<600x4xf32>
  %b = arith.addf %a, %a : vector<600x4xf32>
  vector.store %b, %m[%i, %i] : memref<600x4xf32>, vector<600x4xf32>
  return
}
