// RUN: plumb opt %s --optimise-loops="min-work=0 l1-bytes=1024 l2-bytes=8192" --assume-no-overlap --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t
// RUN: plumb opt %s --optimise-loops="min-work=0 l1-bytes=1024 l2-bytes=8192 parallel" --assume-no-overlap --remarks 2>&1 > /dev/null | FileCheck %s --check-prefix=THREADS
// RUN: plumb check -O0 --effort 0.1 %s --optimise-loops="min-work=0 l1-bytes=1024 l2-bytes=8192"
// RUN: plumb check -O0 --effort 0.1 %s --optimise-loops="min-work=0 l1-bytes=1024 l2-bytes=8192 parallel"

// CHECK-LABEL: func.func @steps(
// SAYS: remark: runs {{[0-9]+}} steps at a time on skewed tiles
// THREADS: remark: runs as a wavefront
func.func @steps(%A: memref<67x35xf32>, %B: memref<67x35xf32>) {
  affine.for %t = 0 to 19 {
    affine.for %i = 1 to 66 {
      affine.for %j = 0 to 35 {
        %above = affine.load %A[%i - 1, %j] : memref<67x35xf32>
        %below = affine.load %A[%i + 1, %j] : memref<67x35xf32>
        %new = arith.subf %above, %below : f32
        affine.store %new, %B[%i, %j] : memref<67x35xf32>
      }
    }
    affine.for %i = 1 to 66 {
      affine.for %j = 0 to 35 {
        %new = affine.load %B[%i, %j] : memref<67x35xf32>
        affine.store %new, %A[%i, %j] : memref<67x35xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @pipeline(
// CHECK:         memref.alloca() {{.*}} : memref<4x300xf32>
// SAYS: remark: fused with the nest before
// SAYS: remark: kept only 4 rows of a local buffer
func.func @pipeline(%in: memref<21x300xf32>, %out: memref<19x300xf32>) {
  %squares = memref.alloc() : memref<21x300xf32>
  affine.for %i = 0 to 21 {
    affine.for %j = 0 to 300 {
      %x = affine.load %in[%i, %j] : memref<21x300xf32>
      %square = arith.mulf %x, %x : f32
      affine.store %square, %squares[%i, %j] : memref<21x300xf32>
    }
  }
  affine.for %i = 0 to 19 {
    affine.for %j = 0 to 300 {
      %above = affine.load %squares[%i, %j] : memref<21x300xf32>
      %below = affine.load %squares[%i + 2, %j] : memref<21x300xf32>
      %slope = arith.subf %below, %above : f32
      affine.store %slope, %out[%i, %j] : memref<19x300xf32>
    }
  }
  memref.dealloc %squares : memref<21x300xf32>
  return
}

// The second nest begins with the last row of the first.
// SAYS-NOT: fused
func.func @upside_down(%A: memref<71x300xf32>, %out: memref<71x300xf32>) {
  affine.for %i = 0 to 71 {
    affine.for %j = 0 to 300 {
      %x = affine.load %A[%i, %j] : memref<71x300xf32>
      %square = arith.mulf %x, %x : f32
      affine.store %square, %A[%i, %j] : memref<71x300xf32>
    }
  }
  affine.for %i = 0 to 71 {
    affine.for %j = 0 to 300 {
      %x = affine.load %A[70 - %i, %j] : memref<71x300xf32>
      affine.store %x, %out[%i, %j] : memref<71x300xf32>
    }
  }
  return
}
