// RUN: plumb opt %s --optimise-loops="steps=accumulations vector-bytes=32 registers=16 l1-bytes=1024 l2-bytes=4096" --assume-no-overlap --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SAYS < %t
// RUN: plumb check -O0 --effort 0.1 %s --optimise-loops="vector-bytes=32 registers=16 l1-bytes=1024 l2-bytes=4096"

// The scalar lives in C, alpha * A is computed as it is packed, and the sums stay in registers.
// CHECK-LABEL: func.func @product(
// CHECK:         scf.for {{.*}} iter_args({{.*}}) -> (vector<4xf64>, vector<4xf64>, vector<4xf64>,
// CHECK-NOT:       store
// CHECK:           arith.addf {{.*}} : vector<4xf64>
// CHECK-NOT:       store
// CHECK:           scf.yield
// SAYS: remark: accumulates in tiles of {{.*}}, in 2 levels of blocks, with 2 operands packed
func.func @product(%A: memref<23x41xf64>, %B: memref<59x41xf64>, %C: memref<23x59xf64>, %alpha: f64) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 23 {
    affine.for %j = 0 to 59 {
      %dot = affine.for %k = 0 to 41 iter_args(%sum = %zero) -> f64 {
        %a = affine.load %A[%i, %k] : memref<23x41xf64>
        %b = affine.load %B[%j, %k] : memref<59x41xf64>
        %scaled = arith.mulf %alpha, %a : f64
        %term = arith.mulf %scaled, %b : f64
        %next = arith.addf %sum, %term : f64
        affine.yield %next : f64
      }
      affine.store %dot, %C[%i, %j] : memref<23x59xf64>
    }
  }
  return
}

// A right-looking elimination becomes a left-looking one, tile by tile.
// CHECK-LABEL: func.func @eliminate(
// CHECK:         arith.subi {{.*}} : vector<8xi32>
// SAYS: remark: updates in place in tiles
func.func @eliminate(%A: memref<45x45xi32>) {
  affine.for %k = 0 to 45 {
    affine.for %i = affine_map<(k) -> (k + 1)>(%k) to 45 {
      affine.for %j = affine_map<(k) -> (k + 1)>(%k) to 45 {
        %left = affine.load %A[%i, %k] : memref<45x45xi32>
        %above = affine.load %A[%k, %j] : memref<45x45xi32>
        %old = affine.load %A[%i, %j] : memref<45x45xi32>
        %term = arith.muli %left, %above : i32
        %new = arith.subi %old, %term : i32
        affine.store %new, %A[%i, %j] : memref<45x45xi32>
      }
    }
  }
  return
}

// Each term needs elements on both sides of the target, in the state that the step before left.
// CHECK-LABEL: func.func @squares_itself(
// CHECK-NOT:     vector
// CHECK:         return
// SAYS: remark: 'affine.for' op left to LLVM: no other order is both legal and quicker
func.func @squares_itself(%A: memref<21x21xf32>) {
  affine.for %k = 0 to 21 {
    affine.for %i = 0 to 21 {
      affine.for %j = 0 to 21 {
        %left = affine.load %A[%i, %k] : memref<21x21xf32>
        %above = affine.load %A[%k, %j] : memref<21x21xf32>
        %old = affine.load %A[%i, %j] : memref<21x21xf32>
        %term = arith.mulf %left, %above : f32
        %new = arith.addf %old, %term : f32
        affine.store %new, %A[%i, %j] : memref<21x21xf32>
      }
    }
  }
  return
}

// A padded, strided convolution: the condition becomes masks, and nothing is read out of bounds.
// CHECK-LABEL: func.func @padded(
// CHECK:         arith.select {{.*}}vector<8xf32>
// SAYS: remark: accumulates in tiles
func.func @padded(%x: memref<9x37xf32>, %w: memref<13x9x3xf32>, %y: memref<13x19xf32>) {
  affine.for %f = 0 to 13 {
    affine.for %i = 0 to 19 {
      affine.for %c = 0 to 9 {
        affine.for %p = 0 to 3 {
          affine.if affine_set<(i, p) : (2 * i + p - 1 >= 0, 37 - 2 * i - p >= 0)>(%i, %p) {
            %in = affine.load %x[%c, 2 * %i + %p - 1] : memref<9x37xf32>
            %weight = affine.load %w[%f, %c, %p] : memref<13x9x3xf32>
            %old = affine.load %y[%f, %i] : memref<13x19xf32>
            %term = arith.mulf %in, %weight : f32
            %new = arith.addf %old, %term : f32
            affine.store %new, %y[%f, %i] : memref<13x19xf32>
          }
        }
      }
    }
  }
  return
}

// An element gets terms from several rows, whose order against the sum must stay.
// CHECK-LABEL: func.func @overlapping_rows(
// CHECK-NOT:     vector
func.func @overlapping_rows(%x: memref<7x9x24xf32>, %w: memref<7x3x5xf32>, %y: memref<5x11x24xf32>) {
  affine.for %c = 0 to 7 {
    affine.for %f = 0 to 5 {
      affine.for %i = 0 to 9 {
        affine.for %p = 0 to 3 {
          affine.for %j = 0 to 24 {
            %in = affine.load %x[%c, %i, %j] : memref<7x9x24xf32>
            %weight = affine.load %w[%c, %p, %f] : memref<7x3x5xf32>
            %old = affine.load %y[%f, %i + %p, %j] : memref<5x11x24xf32>
            %term = arith.mulf %in, %weight : f32
            %new = arith.addf %old, %term : f32
            affine.store %new, %y[%f, %i + %p, %j] : memref<5x11x24xf32>
          }
        }
      }
    }
  }
  return
}

// The scalar would be a matrix of all pairs, which may not fit in memory. A strip of it is kept.
// CHECK-LABEL: func.func @nearest(
// CHECK:         memref.alloc({{.*}}) {{.*}} : memref<288x?xi32>
func.func @nearest(%x: memref<?x5xi32>, %best: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?x5xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %dot = affine.for %k = 0 to 5 iter_args(%sum = %zero) -> i32 {
        %a = affine.load %x[%i, %k] : memref<?x5xi32>
        %b = affine.load %x[%j, %k] : memref<?x5xi32>
        %term = arith.muli %a, %b : i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
      }
      %old = affine.load %best[%i] : memref<?xi32>
      %new = arith.minsi %old, %dot : i32
      affine.store %new, %best[%i] : memref<?xi32>
    }
  }
  return
}

// The scalar becomes a matrix of unknown size, so rows go in strips. That suits both products,
// although the first sums over those rows.
// CHECK-LABEL: func.func @two_ways(
// CHECK:         memref.alloc({{.*}}) {{.*}} : memref<288x?xf32>
// SAYS-COUNT-2: remark: accumulates in tiles
func.func @two_ways(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %total = affine.for %k = 0 to affine_map<(i) -> (i)>(%i) iter_args(%sum = %zero) -> f32 {
        %a = affine.load %A[%i, %k] : memref<?x?xf32>
        %own = affine.load %B[%i, %j] : memref<?x?xf32>
        %other = affine.load %B[%k, %j] : memref<?x?xf32>
        %old = affine.load %C[%k, %j] : memref<?x?xf32>
        %up = arith.mulf %a, %own : f32
        %new = arith.addf %old, %up : f32
        affine.store %new, %C[%k, %j] : memref<?x?xf32>
        %down = arith.mulf %a, %other : f32
        %next = arith.addf %sum, %down : f32
        affine.yield %next : f32
      }
      %c = affine.load %C[%i, %j] : memref<?x?xf32>
      %last = arith.addf %c, %total : f32
      affine.store %last, %C[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
