// RUN: plumb opt %s --convert-func-to-llvm=index-bitwidth=32 | FileCheck %s --check-prefix=NARROW
// RUN: plumb opt %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv \
// RUN:   | FileCheck %s --check-prefix=BARE
// RUN: plumb opt %s --llvm-request-c-wrappers --lower-to-llvm | FileCheck %s --check-prefix=WRAP
// RUN: not plumb opt %s --lower-to-llvm=use-bare-ptr-memref-call-conv 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// RUN: not plumb opt %s --lower-to-llvm=index-bitwidth=-1 2>&1 | FileCheck %s --check-prefix=WIDTH

// NARROW: llvm.func @static(!llvm.ptr, !llvm.ptr, i32, i32, i32, i32)
// BARE:   llvm.func @static(!llvm.ptr, i64)
// WRAP:   llvm.func @_mlir_ciface_static(!llvm.ptr, i64)
// WIDTH:  error: index-bitwidth must be from 0 to
func.func private @static(memref<4xf32>, index)

// BARE: func.func private @dynamic(memref<?xf32>)
// REFUSED: :[[@LINE+1]]:1: error: {{.*}} a bare pointer cannot stand for 'memref<?xf32>'
func.func private @dynamic(memref<?xf32>)
