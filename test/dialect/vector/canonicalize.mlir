// RUN: plumb opt %s --canonicalize --cse -o %t
// RUN: FileCheck %s < %t
// RUN: plumb run -O0 %s | FileCheck %s --check-prefix=OUT --match-full-lines
// RUN: plumb run -O0 %t | FileCheck %s --check-prefix=OUT --match-full-lines

// CHECK-LABEL: @traced(
// CHECK-NEXT:    %[[X:.*]] = vector.extract %arg0[1, 2] : f32
// CHECK-NEXT:    return %[[X]]
func.func @traced(%a: vector<2x3xf32>, %x: f32) -> f32 {
  %c5 = arith.constant 5 : index
  %0 = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.shape_cast %0 : vector<3x2xf32> to vector<6xf32>
  %2 = vector.insert %x, %1[0] : f32 into vector<6xf32>
  %3 = vector.broadcast %2 : vector<6xf32> to vector<4x6xf32>
  %4 = vector.extract %3[3, %c5] : f32 from vector<4x6xf32>
  return %4 : f32
}

// A dynamic position may be the one that is read.
// CHECK-LABEL: @maybe_overwritten(
// CHECK-NEXT:    vector.insert
// CHECK-NEXT:    vector.extract
func.func @maybe_overwritten(%a: vector<2x3xf32>, %x: f32, %i: index) -> f32 {
  %0 = vector.insert %x, %a[%i, 0] : f32 into vector<2x3xf32>
  %1 = vector.extract %0[1, 0] : f32 from vector<2x3xf32>
  return %1 : f32
}

// CHECK-LABEL: @masked(
// CHECK-NEXT:    vector.reduction
// CHECK-NEXT:    vector.mask %{{.*}} { vector.reduction
// CHECK-NOT:     vector.mask
func.func @masked(%v: vector<2xf32>, %k: vector<2xi1>) -> vector<3xf32> {
  %c9 = arith.constant 9 : index
  %all = vector.create_mask %c9 : vector<2xi1>
  %0 = vector.reduction <add>, %v : vector<2xf32> into f32
  %1 = vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  %2 = vector.mask %all { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  %3 = vector.from_elements %0, %1, %2 : vector<3xf32>
  return %3 : vector<3xf32>
}

// CHECK-LABEL: @accesses(
// CHECK:         vector.transfer_read {{.*}} {in_bounds = [true]} : memref<4xf32>, vector<2xf32>
// CHECK-NEXT:    vector.store
// CHECK-NEXT:    vector.transfer_read %{{.*}}], %{{[a-z0-9]*}} : memref<4xf32>, vector<4xf32>
func.func @accesses(%m: memref<4xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %all = vector.constant_mask [2] : vector<2xi1>
  %none = vector.constant_mask [0] : vector<2xi1>
  %step = vector.step : vector<2xindex>
  %loose = memref.cast %m : memref<4xf32> to memref<?xf32>
  %0 = vector.transfer_read %loose[%c0], %x, %all : memref<?xf32>, vector<2xf32>
  vector.scatter %m[%c2] [%step], %all, %0 : memref<4xf32>, vector<2xindex>, vector<2xi1>, vector<2xf32>
  vector.maskedstore %m[%c2], %none, %0 : memref<4xf32>, vector<2xi1>, vector<2xf32>
  %1 = vector.transfer_read %loose[%c2], %x : memref<?xf32>, vector<4xf32>
  return %1 : vector<4xf32>
}

// On tensors, transfers are values. What a write may have clipped is read again.
// CHECK-LABEL: @tensors(
// CHECK:         %[[W:.*]] = vector.transfer_write %arg1, %arg0[%arg2] :
// CHECK-NEXT:    %[[R:.*]] = vector.transfer_read %[[W]]
// CHECK-NEXT:    return %arg1, %[[R]]
func.func @tensors(%t: tensor<?xf32>, %v: vector<2xf32>, %i: index, %x: f32) -> (vector<2xf32>, vector<2xf32>) {
  %0 = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<2xf32>, tensor<?xf32>
  %1 = vector.transfer_read %0[%i], %x {in_bounds = [true]} : tensor<?xf32>, vector<2xf32>
  %2 = vector.transfer_write %v, %t[%i] : vector<2xf32>, tensor<?xf32>
  %3 = vector.transfer_read %2[%i], %x : tensor<?xf32>, vector<2xf32>
  return %1, %3 : vector<2xf32>, vector<2xf32>
}

#dot = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
        iterator_types = ["reduction"]}

// Only integers may be summed in another order.
// CHECK-LABEL: @addends(
// CHECK:         vector.contract {{.*}} %arg0, %arg0, %arg1 :
// CHECK-NEXT:    vector.contract
// CHECK-NEXT:    arith.addf
func.func @addends(%n: vector<2xi32>, %i: i32, %v: vector<2xf32>, %x: f32) -> (i32, f32) {
  %none = arith.constant 0 : i32
  %zero = arith.constant 0.0 : f32
  %0 = vector.contract #dot %n, %n, %none : vector<2xi32>, vector<2xi32> into i32
  %1 = arith.addi %i, %0 : i32
  %2 = vector.contract #dot %v, %v, %zero : vector<2xf32>, vector<2xf32> into f32
  %3 = arith.addf %x, %2 : f32
  return %1, %3 : i32, f32
}

// CHECK-LABEL: @main(
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 9.0 : f32
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %v = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %k = arith.constant dense<[false, true]> : vector<2xi1>
  // OUT: 6
  %0 = call @traced(%a, %x) : (vector<2x3xf32>, f32) -> f32
  vector.print %0 : f32
  // OUT-NEXT: 9
  %1 = call @maybe_overwritten(%a, %x, %c1) : (vector<2x3xf32>, f32, index) -> f32
  vector.print %1 : f32
  // OUT-NEXT: ( 3, 2, 3 )
  %2 = call @masked(%v, %k) : (vector<2xf32>, vector<2xi1>) -> vector<3xf32>
  vector.print %2 : vector<3xf32>
  // OUT-NEXT: ( 1, 2, 9, 9 )
  %m = memref.alloca() : memref<4xf32>
  vector.store %v, %m[%c0] : memref<4xf32>, vector<2xf32>
  %3 = call @accesses(%m, %x) : (memref<4xf32>, f32) -> vector<4xf32>
  vector.print %3 : vector<4xf32>
  // OUT-NEXT: 32
  %n = arith.constant dense<[3, 4]> : vector<2xi32>
  %i = arith.constant 7 : i32
  %4:2 = call @addends(%n, %i, %v, %x) : (vector<2xi32>, i32, vector<2xf32>, f32) -> (i32, f32)
  vector.print %4#0 : i32
  return
}
