// In a pipe, the result comes where mlir-runner's does: ahead of the text that is not yet flushed.
// RUN: plumb run -O0 %s | FileCheck %s --match-full-lines
// RUN: plumb opt %s --lower-to-llvm | %mlir-runner --entry-point-result=i32 \
// RUN:   | FileCheck %s --match-full-lines

// CHECK:      7
// CHECK-NEXT: Unranked Memref {{.*}}
// CHECK-NEXT: [7]
// CHECK-NEXT: 3
// CHECK-NEXT: 7
func.func private @printMemrefI32(memref<*xi32>)

func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  %three = arith.constant 3 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %seven, %cell[] : memref<i32>
  %any = memref.cast %cell : memref<i32> to memref<*xi32>
  vector.print %seven : i32
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  vector.print %seven : i32
  return %three : i32
}
