// Where buffers are allocated, copied and freed.
// RUN: plumb opt %s --one-shot-bufferize=bufferize-function-boundaries -o %t
// RUN: FileCheck %s < %t --implicit-check-not=memref.alloc --implicit-check-not=memref.copy \
// RUN:   --implicit-check-not=memref.dealloc --implicit-check-not=iter_args
// RUN: mlir-opt %t -o /dev/null
// RUN: plumb opt %s --one-shot-bufferize='bufferize-function-boundaries copy-before-write' -o %t.copies
// RUN: plumb check %t.copies %t --effort 0.05 --assume-no-overlap

// CHECK-LABEL: @callers_tensor
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[NEW]]
// CHECK-COUNT-2: memref.store %arg1, %[[NEW]]
// CHECK: return %[[NEW]]
func.func @callers_tensor(%t: tensor<2xf32>, %x: f32) -> (tensor<2xf32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.insert %x into %t[%c0] : tensor<2xf32>
  %b = tensor.insert %x into %a[%c1] : tensor<2xf32>
  %size = tensor.dim %a, %c0 : tensor<2xf32>
  return %b, %size : tensor<2xf32>, index
}

// CHECK-LABEL: @read_later
// CHECK: %[[OLD:.*]] = memref.alloc
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: memref.copy %[[OLD]], %[[NEW]]
// CHECK: memref.load %[[OLD]]
// CHECK-NEXT: memref.dealloc %[[OLD]]
func.func @read_later(%x: f32, %y: f32) -> (tensor<2xf32>, f32) {
  %c0 = arith.constant 0 : index
  %old = tensor.splat %x : tensor<2xf32>
  %new = tensor.insert %y into %old[%c0] : tensor<2xf32>
  %was = tensor.extract %old[%c0] : tensor<2xf32>
  return %new, %was : tensor<2xf32>, f32
}

// CHECK-LABEL: @elementwise_chain
// CHECK: memref.alloc
func.func @elementwise_chain(%t: tensor<?xf32>) -> tensor<?xf32> {
  %a = arith.mulf %t, %t : tensor<?xf32>
  %b = math.absf %a : tensor<?xf32>
  %c = arith.addf %b, %b : tensor<?xf32>
  return %c : tensor<?xf32>
}

// CHECK-LABEL: @conditional_update
// CHECK: memref.alloc
// CHECK: scf.if %{{.*}} {
func.func @conditional_update(%x: f32, %y: f32, %flag: i1) -> tensor<4xf32> {
  %t = tensor.splat %x : tensor<4xf32>
  %r = affine.for %i = 0 to 4 iter_args(%a = %t) -> tensor<4xf32> {
    %b = scf.if %flag -> tensor<4xf32> {
      %c = tensor.insert %y into %a[%i] : tensor<4xf32>
      scf.yield %c : tensor<4xf32>
    } else {
      scf.yield %a : tensor<4xf32>
    }
    affine.yield %b : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @tiles
// CHECK: memref.alloc
func.func @tiles(%x: f32) -> tensor<4x4xf32> {
  %empty = tensor.empty() : tensor<4x4xf32>
  %r = scf.forall (%i) in (4) shared_outs(%whole = %empty) -> tensor<4x4xf32> {
    %row = tensor.extract_slice %whole[%i, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<4xf32>
    %done = affine.for %j = 0 to 4 step 2 iter_args(%a = %row) -> tensor<4xf32> {
      %pair = tensor.extract_slice %a[%j] [2] [1] : tensor<4xf32> to tensor<2xf32>
      %filled = linalg.fill ins(%x : f32) outs(%pair : tensor<2xf32>) -> tensor<2xf32>
      %b = tensor.insert_slice %filled into %a[%j] [2] [1] : tensor<2xf32> into tensor<4xf32>
      affine.yield %b : tensor<4xf32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %done into %whole[%i, 0] [1, 4] [1, 1]
          : tensor<4xf32> into tensor<4x4xf32>
    }
  }
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: @freed_on_each_path
// CHECK: %[[T:.*]] = memref.alloc
// CHECK: scf.if
// CHECK: memref.dealloc %[[T]]
// CHECK: } else {
// CHECK-NEXT: memref.dealloc %[[T]]
func.func @freed_on_each_path(%x: f32, %flag: i1, %out: memref<f32>) {
  %t = tensor.splat %x : tensor<f32>
  scf.if %flag {
    %y = tensor.extract %t[] : tensor<f32>
    memref.store %y, %out[] : memref<f32>
  }
  return
}
