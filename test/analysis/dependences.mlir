// RUN: plumb opt %s --print-dependences --verify-diagnostics -o /dev/null

func.func @uniform(%a: memref<?x?xf32>, %n: index) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n step 2 {
      // expected-remark @below {{read after write at 9:7, distance (1, -2)}}
      %x = affine.load %a[%i - 1, %j + 2] : memref<?x?xf32>
      %odd = affine.load %a[%i, %j + 1] : memref<?x?xf32>
      affine.store %x, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

func.func @symbolic_halves(%a: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i + symbol(%n)] : memref<?xf32>
    affine.store %x, %a[%i] : memref<?xf32>
  }
  return
}

func.func @remainders(%a: memref<?xf32>, %x: f32) {
  affine.for %i = 0 to 10 {
    // expected-remark @below {{distance (4..8)}}
    affine.store %x, %a[%i mod 4] : memref<?xf32>
    // expected-remark @below {{distance (1..2)}}
    affine.store %x, %a[%i floordiv 3 + 4] : memref<?xf32>
  }
  return
}

func.func @conditions(%a: memref<?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to 10 {
    affine.if affine_set<(i)[n] : (i - n == 0)>(%i)[%n] {
      affine.store %x, %a[%i] : memref<?xf32>
    } else {
      %y = affine.load %a[%i] : memref<?xf32>
    }
  }
  return
}

func.func @strided_from_a_maximum(%a: memref<?xf32>, %n: index) {
  affine.for %i = max affine_map<()[n] -> (n * 2, 4)>()[%n] to 100 step 2 {
    %x = affine.load %a[51] : memref<?xf32>
    affine.store %x, %a[%i] : memref<?xf32>
  }
  return
}

func.func @vectors(%a: memref<?xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to 100 step 4 {
    affine.vector_store %v, %a[%i] : memref<?xf32>, vector<4xf32>
  }
  affine.for %i = 0 to 100 step 3 {
    // expected-remark @below {{distance (3)}}
    affine.vector_store %v, %a[%i] : memref<?xf32>, vector<4xf32>
  }
  return
}

func.func @scf(%a: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c3 {
    %next = arith.addi %i, %c3 : index
    %x = memref.load %a[%next] : memref<?xf32>
    // expected-remark-re @below {{write after read at {{.*}}, distance (3)}}
    memref.store %x, %a[%i] : memref<?xf32>
  }
  return
}

func.func @indirect(%a: memref<?xf32> {llvm.noalias}, %at: memref<?xindex>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    %j = affine.load %at[%i] : memref<?xindex>
    // expected-remark @below {{distance (1..)}}
    memref.store %x, %a[%j] : memref<?xf32>
  }
  return
}

func.func @arguments(%a: memref<?xf32>, %b: memref<?xf32>) {
  affine.for %i = 0 to 1 {
    %x = affine.load %a[%i] : memref<?xf32>
    // expected-remark @below {{distance (0), if arguments overlap}}
    affine.store %x, %b[%i] : memref<?xf32>
  }
  return
}
