// RUN: plumb opt %s --affine-super-vectorize="virtual-vector-size=4 vectorize-reductions" -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-super-vectorize="virtual-vector-size=2,4" -o %t
// RUN: FileCheck %s --check-prefix=TWO < %t
// RUN: plumb check %s %t --effort 0.2
// RUN: plumb opt %s --affine-super-vectorize="virtual-vector-size=4 test-fastest-varying=1" | FileCheck %s --check-prefix=COLUMN
// RUN: plumb opt %s --affine-super-vectorize="virtual-vector-size=4" --remarks 2>&1 -o /dev/null | FileCheck %s --check-prefix=WHY
// RUN: not plumb opt %s --affine-super-vectorize="virtual-vector-size=0" 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: cannot vectorize: vector sizes must be positive

// CHECK-LABEL: @grid
// CHECK:       affine.for {{.*}} step 4
// CHECK:       vector.transfer_read {{.*}} vector<4xi32>
// CHECK:       arith.index_cast {{.*}} vector<4xindex> to vector<4xi32>
// CHECK:       vector.transfer_write
// CHECK:       affine.for
// CHECK:       affine.store
// TWO:         vector.transfer_write {{.*}} vector<2x4xi32>
// TWO:         vector.transfer_write {{.*}} vector<2x1xi32>
// TWO:         vector.transfer_write {{.*}} vector<1x4xi32>
// TWO:         affine.store
// COLUMN:      (d0, d1) -> (d0)>
func.func @grid(%A: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xi32>
  %n = memref.dim %A, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      %k = arith.index_cast %j : index to i32
      %s = arith.addi %a, %k : i32
      affine.store %s, %A[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// CHECK-LABEL: @sums
// CHECK:       affine.for {{.*}} -> (vector<4xi32>, f32)
// CHECK:       arith.addi %{{[^ ]*}}, %{{[^ ]*}} : vector<4xi32>
// CHECK:       vector.reduction <add>, {{.*}} vector<4xf32> into f32
// CHECK:       affine.yield
// CHECK:       vector.reduction <add>, {{.*}}, %arg2 : vector<4xi32> into i32
// WHY:         cannot vectorize: it carries values, and vectorize-reductions is off
func.func @sums(%A: memref<11xi32>, %F: memref<11xf32>, %x: i32, %y: f32) -> (i32, f32) {
  %r:2 = affine.for %i = 0 to 11 iter_args(%s = %x, %t = %y) -> (i32, f32) {
    %a = affine.load %A[%i] : memref<11xi32>
    %f = affine.load %F[%i] : memref<11xf32>
    %u = arith.addi %s, %a overflow<nsw> : i32
    %v = arith.addf %t, %f : f32
    affine.yield %u, %v : i32, f32
  }
  return %r#0, %r#1 : i32, f32
}

// CHECK-LABEL: @short
// CHECK:       vector.{{create|constant}}_mask
// CHECK:       arith.maxsi {{.*}} vector<4xi32>
func.func @short(%A: memref<8xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 3 iter_args(%s = %x) -> i32 {
    %a = affine.load %A[%i] : memref<8xi32>
    %u = arith.maxsi %s, %a : i32
    affine.store %x, %A[%i] : memref<8xi32>
    affine.yield %u : i32
  }
  return %r : i32
}

// CHECK-LABEL: @outer_loop
// CHECK:       affine.for {{.*}} step 4
// CHECK:       affine.for {{.*}} -> (vector<4xf32>)
func.func @outer_loop(%A: memref<6x9xf32>, %x: f32) {
  affine.for %j = 0 to 9 {
    %r = affine.for %i = 1 to 6 iter_args(%s = %x) -> f32 {
      %a = affine.load %A[%i, %j] : memref<6x9xf32>
      %t = arith.subf %s, %a : f32
      affine.yield %t : f32
    }
    affine.store %r, %A[0, %j] : memref<6x9xf32>
  }
  return
}

// CHECK-LABEL:   @lane_by_lane
// CHECK-COUNT-4: affine.load
// CHECK-NEXT:    vector.from_elements
// CHECK:         vector.transfer_write
func.func @lane_by_lane(%A: memref<2x12xi32>) {
  affine.for %i = 0 to 12 {
    %a = affine.load %A[0, (11 - %i) mod 6] : memref<2x12xi32>
    affine.store %a, %A[1, %i] : memref<2x12xi32>
  }
  return
}

// CHECK-LABEL: @reads_ahead_or_far_behind
// CHECK:       vector.transfer_write
func.func @reads_ahead_or_far_behind(%A: memref<14xi32>) {
  affine.for %i = 4 to 13 {
    %a = affine.load %A[%i + 1] : memref<14xi32>
    %b = affine.load %A[%i - 4] : memref<14xi32>
    %s = arith.addi %a, %b : i32
    affine.store %s, %A[%i] : memref<14xi32>
  }
  return
}

// CHECK-LABEL: @reads_close_behind
// CHECK-NOT:   vector
// WHY:         cannot vectorize: it would exchange two accesses
func.func @reads_close_behind(%A: memref<14xi32>) {
  affine.for %i = 3 to 14 {
    %a = affine.load %A[%i - 3] : memref<14xi32>
    affine.store %a, %A[%i] : memref<14xi32>
  }
  return
}

// Where the rest of a tile starts is no affine bound, so each vector tests that it is whole.
// CHECK-LABEL: @in_tiles
// CHECK:       affine.if
// CHECK:       arith.addi {{.*}} vector<4xi32>
// CHECK:       else
// CHECK:       arith.addi {{.*}} : i32
func.func @in_tiles(%A: memref<?xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  %r = affine.for %t = 0 to %n step 6 iter_args(%u = %x) -> i32 {
    %v = affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0)[s0] -> (d0 + 6, s0)>(%t)[%n] iter_args(%s = %u) -> i32 {
      %a = affine.load %A[%i] : memref<?xi32>
      %w = arith.addi %s, %a : i32
      affine.yield %w : i32
    }
    affine.yield %v : i32
  }
  return %r : i32
}

// A lane's sum may be infinite where the whole is not.
// CHECK-LABEL: @finite_sum
// CHECK:       arith.addf {{.*}} fastmath<reassoc> : vector<4xf32>
func.func @finite_sum(%A: memref<8xi8>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> f32 {
    %a = affine.load %A[%i] : memref<8xi8>
    %x = arith.sitofp %a : i8 to f32
    %t = arith.addf %s, %x fastmath<reassoc,ninf> : f32
    affine.yield %t : f32
  }
  return %r : f32
}
