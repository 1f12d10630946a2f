// RUN: plumb opt %s --one-shot-bufferize --allow-unregistered-dialect --split-input-file --verify-diagnostics
// RUN: not plumb opt %s --one-shot-bufferize='bufferize-function-boundaries allow-unknown-ops' \
// RUN:   --allow-unregistered-dialect --split-input-file | FileCheck %s
// RUN: not plumb opt /dev/null --one-shot-bufferize=buffer-alignment=3 2>&1 | FileCheck %s --check-prefix=ALIGN
// ALIGN: error: buffer-alignment must be a power of two

// CHECK: %[[IN:.*]] = bufferization.to_tensor %arg0
// CHECK: %[[OUT:.*]] = "my.op"(%[[IN]])
// CHECK: bufferization.to_buffer %[[OUT]] read_only
func.func @unknown(%t: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{'my.op' op has tensors, and cannot be bufferized}}
  %r = "my.op"(%t) : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// -----

// expected-error @below {{no memref holds the elements of tensor<2x!llvm.struct<(i8)>>}}
func.func private @elements(tensor<2x!llvm.struct<(i8)>>)

// -----

func.func @negative_padding(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  // expected-error @below {{'tensor.pad' op has tensors, and cannot be bufferized}}
  %r = tensor.pad %t low[-1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<4xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}
