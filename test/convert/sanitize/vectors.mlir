// RUN: sh %S/Inputs/calls.sh %s > %t && FileCheck %s --implicit-check-not=error --implicit-check-not=warning < %t

// CALL: load 1 0 2
// CHECK: exit 0
// CALL: load 1 0 3
// CHECK: error: index [0, 6] is outside the shape 3x6
// CALL: load 1 2 0
// CHECK: error: index [3, 0] is outside the shape 3x6
func.func @load(%m: memref<3x6xf32>, %i: index, %j: index) -> vector<2x4xf32> {
  %v = vector.load %m[%i, %j] : memref<3x6xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// Only the lanes that are set count.
// CALL: masked 0 -1 [0,1,1,0]
// CHECK: exit 0
// CALL: masked 0 99 [0,0,0,0]
// CHECK: exit 0
// CALL: masked 0 -1 [1,1,0,0]
// CHECK: error: index [-1] is outside the shape 2
// CALL: masked 0 0 [1,0,1,0]
// CHECK: error: index [2] is outside the shape 2
func.func @masked(%m: memref<2xi32>, %i: index, %mask: vector<4xi1>) {
  %v = arith.constant dense<7> : vector<4xi32>
  vector.maskedstore %m[%i], %mask, %v : memref<2xi32>, vector<4xi1>, vector<4xi32>
  return
}

// The buffer's last element is uninitialised.
// CALL: gather [1,0,9] [1,1,0]
// CHECK: exit 0
// CALL: gather [1,2,0] [1,1,1]
// CHECK: warning: result 0 is poison in 1 of its 3 elements, from [1]
// CHECK: warning: result 1 is poison in 1 of its 3 elements, from [2]
// CALL: gather [1,3,0] [1,1,1]
// CHECK: error: index [3] is outside the shape 3
func.func @gather(%at: vector<3xi32>, %mask: vector<3xi1>) -> (vector<3xi32>, vector<3xi32>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant dense<[1, 0, 1]> : vector<3xi1>
  %m = memref.alloca() : memref<3xi32>
  vector.compressstore %m[%c0], %two, %at : memref<3xi32>, vector<3xi1>, vector<3xi32>
  %gathered = vector.gather %m[%c0][%at], %mask, %at
      : memref<3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %expanded = vector.expandload %m[%c0], %mask, %at
      : memref<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  return %gathered, %expanded : vector<3xi32>, vector<3xi32>
}

// Poison padding does no harm until it is used.
// CALL: padded 1:2x3 0:2x3
// CHECK: exit 0
// CALL: padded 1:2x3 0:2x4
// CHECK: warning: argument 1 is poison in 2 of its 8 elements, from [0, 3]
func.func @padded(%from: memref<?x?xf32>, %to: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %from[%c0, %c0], %pad : memref<?x?xf32>, vector<4x4xf32>
  %twice = arith.addf %v, %v : vector<4x4xf32>
  vector.transfer_write %twice, %to[%c0, %c0] : vector<4x4xf32>, memref<?x?xf32>
  return
}

// CALL: promised 1:4
// CHECK: exit 0
// CALL: promised 1:3
// CHECK: error: index [3] is outside the shape 3
func.func @promised(%m: memref<?xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0], %pad {in_bounds = [true]} : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// CALL: reduce [1,1,0]
// CHECK: exit 0
// CALL: reduce [1,0,1]
// CHECK: warning: result 0 is poison
func.func @reduce(%mask: vector<3xi1>) -> i32 {
  %c = arith.constant dense<5> : vector<2xi32>
  %v = vector.shuffle %c, %c [0, 1, -1] : vector<2xi32>, vector<2xi32>
  %r = vector.mask %mask { vector.reduction <add>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  return %r : i32
}
