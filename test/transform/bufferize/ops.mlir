// Each op computes the right elements, in place or not, and nothing leaks.
// RUN: plumb run %s -e main -O0 --sanitize 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: plumb run %s -e main -O3 | FileCheck %s --match-full-lines
// RUN: plumb opt %s --one-shot-bufferize='bufferize-function-boundaries copy-before-write' \
// RUN:   | plumb run - -e main -O0 --sanitize 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: plumb opt %s --one-shot-bufferize | mlir-opt \
// RUN:   | plumb run - -e main -O0 --sanitize 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}}

// The file has every op of the tensor dialect, so it also shows that the syntax is MLIR's.
// RUN: plumb opt %s > %t && mlir-opt %s | diff %t -
// RUN: plumb opt %s --mlir-print-op-generic | mlir-opt | diff %t -

func.func @show(%t: tensor<*xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = tensor.rank %t : tensor<*xi32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%product = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xi32>
    %next = arith.muli %product, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %row = tensor.reshape %t(%shape) : (tensor<*xi32>, tensor<1xindex>) -> tensor<?xi32>
  %none = arith.constant -1 : i32
  %v = vector.transfer_read %row[%c0], %none : tensor<?xi32>, vector<6xi32>
  vector.print %v : vector<6xi32>
  return
}

func.func @row(%t: tensor<?xi32>) {
  %any = tensor.cast %t : tensor<?xi32> to tensor<*xi32>
  call @show(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @iota(%n: index) -> tensor<?xi32> {
  %t = tensor.generate %n {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?xi32>
  return %t : tensor<?xi32>
}

func.func @joins(%t: tensor<?xi32>, %one: index) {
  // The region runs only where there is padding: elsewhere it would divide by zero.
  // CHECK: ( -12, 0, 1, 2, 4, 3 )
  %padded = tensor.pad %t nofold low[%one] high[2] {
  ^bb0(%i: index):
    %distance = arith.subi %i, %one : index
    %divisor = arith.index_cast %distance : index to i32
    %twelve = arith.constant 12 : i32
    %x = arith.divsi %twelve, %divisor : i32
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  call @row(%padded) : (tensor<?xi32>) -> ()

  // CHECK: ( 7, 0, 1, 2, 8, 9 )
  %seven = arith.constant 7 : i32
  %head = tensor.splat %seven[%one] : tensor<?xi32>
  %tail = arith.constant dense<[8, 9]> : tensor<2xi32>
  %nothing = tensor.from_elements : tensor<0xi32>
  %all = tensor.concat dim(0) %head, %t, %tail, %nothing
      : (tensor<?xi32>, tensor<?xi32>, tensor<2xi32>, tensor<0xi32>) -> tensor<6xi32>
  %loose = tensor.cast %all : tensor<6xi32> to tensor<?xi32>
  call @row(%loose) : (tensor<?xi32>) -> ()
  return
}

func.func @coordinates() {
  %table = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %rows = arith.constant dense<[[2], [0]]> : tensor<2x1xi64>
  // CHECK: ( 5, 6, 1, 2, -1, -1 )
  %picked = tensor.gather %table[%rows] gather_dims([0])
      : (tensor<3x2xi32>, tensor<2x1xi64>) -> tensor<2x1x2xi32>
  %a = tensor.cast %picked : tensor<2x1x2xi32> to tensor<*xi32>
  call @show(%a) : (tensor<*xi32>) -> ()

  // CHECK: ( 1, 2, 5, 6, 5, 6 )
  %flat = tensor.collapse_shape %picked [[0, 1], [2]] : tensor<2x1x2xi32> into tensor<2x2xi32>
  %to = arith.constant dense<[[1], [0]]> : tensor<2x1xindex>
  %put = tensor.scatter %flat into %table[%to] scatter_dims([0]) unique
      : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>
  %b = tensor.cast %put : tensor<3x2xi32> to tensor<*xi32>
  call @show(%b) : (tensor<*xi32>) -> ()

  // CHECK: ( 2, 4, 10, 12, 10, 12 )
  %twice = arith.addi %b, %b : tensor<*xi32>
  call @show(%twice) : (tensor<*xi32>) -> ()

  // CHECK: ( 1065353216, -1, -1, -1, -1, -1 )
  %real = arith.constant dense<-1.0> : tensor<f32>
  %size = math.absf %real : tensor<f32>
  %unsigned = tensor.bitcast %size : tensor<f32> to tensor<ui32>
  %bits = tensor.bitcast %unsigned : tensor<ui32> to tensor<i32>
  %c1 = arith.constant 1 : index
  %wide = tensor.expand_shape %bits [] output_shape [%c1] : tensor<i32> into tensor<?xi32>
  call @row(%wide) : (tensor<?xi32>) -> ()
  return
}

func.func @lanes(%t: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %offsets = arith.constant dense<[2, 1, 0]> : vector<3xi32>
  %nines = arith.constant dense<9> : vector<3xi32>
  // CHECK: ( 2, 9, 0 )
  %v = vector.gather %t[%c0] [%offsets], %mask, %nines
      : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %v : vector<3xi32>
  // CHECK: ( 2, 1, 0, -1, -1, -1 )
  %w = vector.mask %mask { vector.transfer_write %v, %t[%c0] : vector<3xi32>, tensor<?xi32> }
      : vector<3xi1> -> tensor<?xi32>
  call @row(%w) : (tensor<?xi32>) -> ()
  // CHECK: ( 9, 1, 9, -1, -1, -1 )
  %s = vector.scatter %w[%c0] [%offsets], %mask, %nines
      : tensor<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> -> tensor<?xi32>
  call @row(%s) : (tensor<?xi32>) -> ()
  return
}

func.func @doubled(%t: tensor<?xi32>, %times: index) -> tensor<?xi32> {
  %twice = arith.addi %t, %t : tensor<?xi32>
  %c1 = arith.constant 1 : index
  %result = scf.index_switch %times -> tensor<?xi32>
  case 0 { scf.yield %t : tensor<?xi32> }
  case 1 { scf.yield %twice : tensor<?xi32> }
  default {
    %left = arith.subi %times, %c1 : index
    %self = func.constant @doubled : (tensor<?xi32>, index) -> tensor<?xi32>
    %more = func.call_indirect %self(%twice, %left) : (tensor<?xi32>, index) -> tensor<?xi32>
    scf.yield %more : tensor<?xi32>
  }
  return %result : tensor<?xi32>
}

func.func @switched(%t: tensor<?xi32>, %flag: i32) -> tensor<?xi32> {
  %squares = arith.muli %t, %t : tensor<?xi32>
  cf.switch %flag : i32, [default: ^done(%t : tensor<?xi32>), 1: ^done(%squares : tensor<?xi32>), 2: ^sum]
^sum:
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %sum = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%t) -> tensor<?xi32> {
    scf.reduce(%squares : tensor<?xi32>) {
    ^bb0(%a: tensor<?xi32>, %b: tensor<?xi32>):
      %c = arith.addi %a, %b : tensor<?xi32>
      scf.reduce.return %c : tensor<?xi32>
    }
  }
  return %sum : tensor<?xi32>
^unreachable:
  cf.br ^done(%squares : tensor<?xi32>)
^done(%result: tensor<?xi32>):
  return %result : tensor<?xi32>
}

func.func @memrefs(%t: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  // Neither tensor sees the store.
  %buffer = bufferization.to_buffer %t : tensor<?xi32> to memref<?xi32>
  %earlier = bufferization.to_tensor %buffer : memref<?xi32> to tensor<?xi32>
  memref.store %five, %buffer[%c0] : memref<?xi32>
  // CHECK-COUNT-2: ( 0, 1, 2, -1, -1, -1 )
  call @row(%t) : (tensor<?xi32>) -> ()
  call @row(%earlier) : (tensor<?xi32>) -> ()

  // CHECK: 5
  %own = bufferization.alloc_tensor() copy(%t) : tensor<?xi32>
  %changed = tensor.insert %five into %own[%c0] : tensor<?xi32>
  %clone = bufferization.clone %buffer : memref<?xi32> to memref<?xi32>
  %squares = arith.muli %changed, %changed : tensor<?xi32>
  %first = memref.load %clone[%c0] : memref<?xi32>
  vector.print %first : i32
  // CHECK: 25
  bufferization.materialize_in_destination %squares in writable %clone
      : (tensor<?xi32>, memref<?xi32>) -> ()
  bufferization.dealloc_tensor %own : tensor<?xi32>
  %square = memref.load %clone[%c0] : memref<?xi32>
  vector.print %square : i32

  // CHECK: 1
  %true = arith.constant true
  %kept = bufferization.dealloc (%clone : memref<?xi32>) if (%true) retain (%clone : memref<?xi32>)
  vector.print %kept : i1
  bufferization.dealloc (%clone, %clone : memref<?xi32>, memref<?xi32>) if (%kept, %true)
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = call @iota(%c3) : (index) -> tensor<?xi32>
  call @joins(%t, %c1) : (tensor<?xi32>, index) -> ()
  call @coordinates() : () -> ()
  call @lanes(%t) : (tensor<?xi32>) -> ()
  call @memrefs(%t) : (tensor<?xi32>) -> ()

  // CHECK: ( 0, 8, 16, -1, -1, -1 )
  %eightfold = call @doubled(%t, %c3) : (tensor<?xi32>, index) -> tensor<?xi32>
  call @row(%eightfold) : (tensor<?xi32>) -> ()
  // CHECK: ( 0, 1, 2, -1, -1, -1 )
  // CHECK: ( 0, 1, 4, -1, -1, -1 )
  // CHECK: ( 0, 4, 14, -1, -1, -1 )
  affine.for %i = 0 to 3 {
    %flag = arith.index_cast %i : index to i32
    %chosen = func.call @switched(%t, %flag) : (tensor<?xi32>, i32) -> tensor<?xi32>
    func.call @row(%chosen) : (tensor<?xi32>) -> ()
  }
  return
}
