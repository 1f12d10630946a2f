// RUN: plumb opt %s --sanitize --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot be sanitized: a module may hold only functions and globals}}
%m = memref.alloc() : memref<f32>

// -----

func.func @unknown(%m: memref<4xf32>) {
  %poison = ub.poison : f32
  // expected-error @+1 {{cannot be lowered}}
  "other.op"(%poison) : (f32) -> ()
  return
}

// -----

llvm.func @huge() {
  // expected-error @+1 {{cannot be sanitized: it has a value of over 65536 members}}
  %p = llvm.mlir.poison : !llvm.array<100000 x array<100000 x i8>>
  llvm.return
}
