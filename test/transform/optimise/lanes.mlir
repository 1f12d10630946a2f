// RUN: plumb opt %s --optimise-loops="min-work=0 vector-bytes=16" --assume-no-overlap --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t
// RUN: plumb check -O0 --effort 0.1 %s --optimise-loops="min-work=0 vector-bytes=16"

// CHECK-LABEL: func.func @column_sums(
// CHECK:         arith.addf {{.*}} : vector<4xf32>
// SAYS: remark: moved this loop innermost
// SAYS: remark: runs 4 rows together, in vectors of 4
func.func @column_sums(%A: memref<301x37xf32>, %sums: memref<37xf32>) {
  affine.for %j = 0 to 37 {
    affine.for %i = 0 to 301 {
      %a = affine.load %A[%i, %j] : memref<301x37xf32>
      %old = affine.load %sums[%j] : memref<37xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %sums[%j] : memref<37xf32>
    }
  }
  return
}

// Each row is a filter that runs backwards and looks two elements back.
// CHECK-LABEL: func.func @row_filters(
// CHECK:         vector.shuffle
// CHECK:         arith.subf {{.*}} : vector<4xf32>
// SAYS: remark: runs the recurrences of 8 rows in the lanes of vectors
func.func @row_filters(%y: memref<19x39xf32>) {
  affine.for %i = 0 to 19 {
    affine.for %j = 0 to 37 {
      %near = affine.load %y[%i, 37 - %j] : memref<19x39xf32>
      %far = affine.load %y[%i, 38 - %j] : memref<19x39xf32>
      %own = affine.load %y[%i, 36 - %j] : memref<19x39xf32>
      %slope = arith.subf %near, %far : f32
      %new = arith.addf %own, %slope : f32
      affine.store %new, %y[%i, 36 - %j] : memref<19x39xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @wavefront(
// SAYS: remark: runs 8 rows together, each 2 behind the one before
func.func @wavefront(%T: memref<21x50xf64>) {
  affine.for %i = 1 to 21 {
    affine.for %j = 1 to 49 {
      %left = affine.load %T[%i, %j - 1] : memref<21x50xf64>
      %ahead = affine.load %T[%i - 1, %j + 1] : memref<21x50xf64>
      %new = arith.subf %left, %ahead : f64
      affine.store %new, %T[%i, %j] : memref<21x50xf64>
    }
  }
  return
}

// CHECK-LABEL: func.func @pivot(
// CHECK:         arith.addi {{.*}} : vector<4xi32>
// SAYS: remark: runs in vectors on both sides of the element that it reads throughout
func.func @pivot(%A: memref<75xi32>) {
  affine.for %k = 0 to 75 {
    affine.for %j = 0 to 75 {
      %pivot = affine.load %A[%k] : memref<75xi32>
      %old = affine.load %A[%j] : memref<75xi32>
      %new = arith.addi %old, %pivot : i32
      affine.store %new, %A[%j] : memref<75xi32>
    }
  }
  return
}

// One floating-point sum keeps its order, while the loop beside it is vectorised.
// CHECK-LABEL: func.func @one_sum(
// CHECK:         arith.mulf {{.*}} : vector<4xf32>
// CHECK:         arith.addf {{.*}} : f32
func.func @one_sum(%x: memref<99xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to 99 iter_args(%sum = %zero) -> f32 {
    %old = affine.load %x[%i] : memref<99xf32>
    %square = arith.mulf %old, %old : f32
    affine.store %square, %x[%i] : memref<99xf32>
    %next = arith.addf %sum, %square : f32
    affine.yield %next : f32
  }
  return %total : f32
}

// CHECK-LABEL: func.func @too_close(
// CHECK-NOT:     vector
// CHECK:         return
func.func @too_close(%x: memref<99xf32>) {
  affine.for %i = 3 to 99 {
    %old = affine.load %x[%i - 3] : memref<99xf32>
    %square = arith.mulf %old, %old : f32
    affine.store %square, %x[%i] : memref<99xf32>
  }
  return
}

// RUN: plumb check -O0 --effort 0.1 %s --optimise-loops="min-work=0 vector-bytes=16 parallel"
// On threads, the aligning turns need their own copy of the scalar too.
func.func @with_scalar(%x: memref<99xf32>, %y: memref<99xf32>) {
  affine.for %i = 0 to 99 {
    %a = affine.load %x[%i] : memref<99xf32>
    %b = affine.load %y[%i] : memref<99xf32>
    affine.store %b, %x[%i] : memref<99xf32>
    %old = affine.load %y[%i] : memref<99xf32>
    %new = arith.subf %old, %a : f32
    affine.store %new, %y[%i] : memref<99xf32>
  }
  return
}

// A window with a stride: the two taps of a row come from the same two vectors.
// CHECK-LABEL: func.func @pool(
// CHECK:         vector.shuffle {{.*}} [0, 1, 4, 6]
// CHECK:         arith.maxsi {{.*}} : vector<4xi32>
// CHECK-NOT:     vector.load %arg0
// CHECK:         vector.shuffle {{.*}} [0, 1, 5, 7]
func.func @pool(%x: memref<5x14xi32>, %y: memref<5x7xi32>) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 7 {
      affine.for %q = 0 to 2 {
        %in = affine.load %x[%i, 2 * %j + %q] : memref<5x14xi32>
        %old = affine.load %y[%i, %j] : memref<5x7xi32>
        %new = arith.maxsi %old, %in : i32
        affine.store %new, %y[%i, %j] : memref<5x7xi32>
      }
    }
  }
  return
}

// Only one row of the strip runs, so nothing conflicts, but the sum has no lanes to be in.
func.func @one_row_runs(%A: memref<9x40xf32>, %sum: memref<f32>, %marks: memref<9xf32>, %mark: f32) {
  affine.for %i = 0 to 9 {
    affine.store %mark, %marks[%i] : memref<9xf32>
    affine.if affine_set<(i) : (i - 7 >= 0)>(%i) {
      affine.for %j = 0 to 40 {
        %a = affine.load %A[%i, %j] : memref<9x40xf32>
        %old = affine.load %sum[] : memref<f32>
        %new = arith.subf %old, %a : f32
        affine.store %new, %sum[] : memref<f32>
      }
    }
  }
  return
}
