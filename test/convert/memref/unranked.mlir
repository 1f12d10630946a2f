// Reshapes, byte views, memory spaces and unranked memrefs, beside MLIR's own lowering.
// RUN: plumb run -O0 %s | FileCheck %s
// RUN: plumb opt %s --memref-expand --expand-strided-metadata -o %t
// RUN: FileCheck %s --check-prefix=EXPANDED < %t
// RUN: plumb run %t | FileCheck %s
// RUN: mlir-opt %s --memref-expand --convert-to-llvm --convert-vector-to-llvm --reconcile-unrealized-casts \
// RUN:   | %mlir-runner --entry-point-result=void | FileCheck %s
// RUN: plumb run %s -e narrow_shape "[3, 2]" | FileCheck %s --check-prefix=NARROW

memref.global "private" @numbers : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @shape : memref<2xindex> = dense<[3, 2]>
memref.global "private" @bytes : memref<12xi8> = dense<[0, 0, 0, 0, 1, 1, 0, 0, 2, 0, 0, 0]> {alignment = 4}

func.func private @printMemrefI32(memref<*xi32>)

// EXPANDED-LABEL: @main
// EXPANDED:         memref.reinterpret_cast {{.*}} to memref<?x2xi32>
// EXPANDED:         memref.reshape {{.*}} -> memref<*xi32>
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %shape = memref.get_global @shape : memref<2xindex>

  // CHECK: rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1]
  // CHECK: [5, 6]
  %ranked = memref.reshape %numbers(%shape) : (memref<2x3xi32>, memref<2xindex>) -> memref<?x2xi32>
  %0 = memref.cast %ranked : memref<?x2xi32> to memref<*xi32>
  call @printMemrefI32(%0) : (memref<*xi32>) -> ()

  // CHECK: rank = 2 offset = 0 sizes = [3, 2] strides = [2, 1]
  // CHECK: [5, 6]
  %any_shape = memref.cast %shape : memref<2xindex> to memref<?xindex>
  %1 = memref.reshape %0(%any_shape) : (memref<*xi32>, memref<?xindex>) -> memref<*xi32>
  %far = memref.memory_space_cast %1 : memref<*xi32> to memref<*xi32, 1>
  %far_ranked = memref.cast %far : memref<*xi32, 1> to memref<3x2xi32, 1>
  %near = memref.memory_space_cast %far_ranked : memref<3x2xi32, 1> to memref<3x2xi32>
  %2 = memref.cast %near : memref<3x2xi32> to memref<*xi32>
  call @printMemrefI32(%2) : (memref<*xi32>) -> ()

  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}3
  %rank = memref.rank %1 : memref<*xi32>
  %last = arith.subi %rank, %c1 : index
  %columns = memref.dim %1, %last : memref<*xi32>
  %old_columns = memref.dim %numbers, %last : memref<2x3xi32>
  vector.print %rank : index
  vector.print %columns : index
  vector.print %old_columns : index

  // CHECK: sizes = [2] strides = [1]
  // CHECK-NEXT: [257, 2]
  %bytes = memref.get_global @bytes : memref<12xi8>
  %words = memref.view %bytes[%c4][%c2] : memref<12xi8> to memref<?xi32>
  %3 = memref.cast %words : memref<?xi32> to memref<*xi32>
  call @printMemrefI32(%3) : (memref<*xi32>) -> ()
  return
}

// MLIR 22 reads these entries as 64 bits each.
// NARROW: sizes = [3, 2] strides = [2, 1]
func.func @narrow_shape(%shape: memref<?xi32>) {
  %numbers = memref.get_global @numbers : memref<2x3xi32>
  %0 = memref.reshape %numbers(%shape) : (memref<2x3xi32>, memref<?xi32>) -> memref<*xi32>
  call @printMemrefI32(%0) : (memref<*xi32>) -> ()
  return
}
