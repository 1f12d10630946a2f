// --assume-no-overlap covers the functions that only outside code calls.
// RUN: plumb build %s -O0 -o - --emit=ll --assume-no-overlap | FileCheck %s
// RUN: plumb build %s -O0 -o - --emit=ll | not grep noalias
// RUN: plumb build %s -O2 -o - --emit=ll --assume-no-overlap | FileCheck %s --check-prefix=WRAPPER

// CHECK:     define {{.*}} @inner(
// CHECK-NOT:   noalias
// CHECK-SAME:  {
func.func @inner(%a: memref<f32>, %b: memref<f32>) {
  %x = memref.load %a[] : memref<f32>
  memref.store %x, %b[] : memref<f32>
  return
}

// CHECK: define {{.*}} @outer(ptr %0, ptr noalias %1, i64 %2, ptr %3, ptr noalias %4, i64 %5)
// WRAPPER:      define {{.*}} @_mlir_ciface_outer(
// WRAPPER:        call void @outer(
func.func @outer(%a: memref<f32>, %b: memref<f32>) attributes {llvm.emit_c_interface} {
  call @inner(%a, %a) : (memref<f32>, memref<f32>) -> ()
  call @inner(%a, %b) : (memref<f32>, memref<f32>) -> ()
  return
}
